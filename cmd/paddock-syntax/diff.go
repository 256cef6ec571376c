package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/syntax"
	"github.com/paddock/paddock/internal/syntax/diff"
)

func diffCommand() *cobra.Command {
	var grammar grammarFlags
	var options diff.Options
	cmd := &cobra.Command{
		Use:     "diff LANGUAGE OLD NEW",
		Short:   "Print the declarations that were added, removed, modified, moved or renamed",
		Example: "  git show HEAD:app.py | paddock-syntax diff python - app.py",
		Args:    takes(3, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[1] == "-" && args[2] == "-" {
				return usageError{errors.New("only one of the versions can be standard input")}
			}
			language, schema, err := grammar.load(args[0])
			if err != nil {
				return err
			}
			parser, err := newParser(cmd, language)
			if err != nil {
				return err
			}
			defer parser.Close(cmd.Context())
			var trees []*syntax.Tree
			for _, path := range args[1:] {
				source, err := readSource(cmd, path)
				if err != nil {
					return err
				}
				tree, err := parser.Parse(cmd.Context(), source)
				if err != nil {
					return inSource(path, err)
				}
				trees = append(trees, tree)
			}
			return printJSON(cmd, diff.Compare(schema, trees[0], trees[1], options))
		},
	}
	grammar.register(cmd)
	cmd.Flags().BoolVar(&options.FullText, "full-text", false, "do not cut old_value and new_value at 100 characters")
	return cmd
}
