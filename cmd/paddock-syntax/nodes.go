package main

import (
	"bufio"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/syntax"
)

// A nodeQuery is a command that parses one source and prints some of its nodes.
type nodeQuery struct {
	grammar        grammarFlags
	table, recurse bool
	types          []string // those that the user named
}

func (q *nodeQuery) register(cmd *cobra.Command) *cobra.Command {
	q.grammar.register(cmd)
	cmd.Flags().BoolVar(&q.table, "table", false, "print rows of numbers and the source once, for programs")
	return cmd
}

// run prints the nodes that choose picks from the file, which is the only one of files if any.
func (q *nodeQuery) run(cmd *cobra.Command, name string, files []string, choose func(syntax.Node) iter.Seq[syntax.Node]) error {
	language, schema, err := q.grammar.load(name)
	if err != nil {
		return err
	}
	path := "-"
	if len(files) > 0 {
		path = files[0]
	}
	source, err := readSource(cmd, path)
	if err != nil {
		return err
	}
	parser, err := newParser(cmd, language)
	if err != nil {
		return err
	}
	defer parser.Close(cmd.Context())
	tree, err := parser.Parse(cmd.Context(), source)
	if err != nil {
		return inSource(path, err)
	}
	if err := q.warnOfUnknownTypes(cmd, tree); err != nil {
		return err
	}
	l := listing{language: language.Name, tree: tree, schema: schema, nodes: choose(tree.Root()), recurse: q.recurse}
	out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
	if q.table {
		l.writeTable(out)
	} else {
		l.writeJSON(out)
	}
	return out.Flush()
}

// warnOfUnknownTypes tells a misspelt type from one that the source lacks. It is no error,
// because some grammars' schemas leave out types that do occur, such as comments.
func (q *nodeQuery) warnOfUnknownTypes(cmd *cobra.Command, tree *syntax.Tree) error {
	if len(q.types) == 0 {
		return nil
	}
	schema, err := tree.Language().Schema()
	if err != nil {
		return err
	}
	for _, nodeType := range q.types {
		if !schema.CanOccur(nodeType) && len(slices.Collect(tree.Root().Find(nodeType))) == 0 {
			cmd.PrintErrf("paddock-syntax: warning: no node in %[1]s has the type %[2]q (see paddock-syntax schema %[1]s)\n", tree.Language().Name, nodeType)
		}
	}
	return nil
}

func ofTypes(types []string) func(syntax.Node) iter.Seq[syntax.Node] {
	return func(root syntax.Node) iter.Seq[syntax.Node] { return root.Find(types...) }
}

func parseCommand() *cobra.Command {
	var q nodeQuery
	cmd := &cobra.Command{
		Use:   "parse LANGUAGE [FILE]",
		Short: "Print the root of the syntax tree, or all of it",
		Args:  takes(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return q.run(cmd, args[0], args[1:], func(root syntax.Node) iter.Seq[syntax.Node] {
				return slices.Values([]syntax.Node{root})
			})
		},
	}
	cmd.Flags().BoolVarP(&q.recurse, "recurse", "r", false, "print the named nodes all the way down, with the text of leaves only")
	return q.register(cmd)
}

func findCommand() *cobra.Command {
	var q nodeQuery
	cmd := &cobra.Command{
		Use:     "find LANGUAGE TYPE[,TYPE...] [FILE]",
		Short:   "Print the nodes of some types, nested ones too, in the source's order",
		Example: "  paddock-syntax find python class_definition,ERROR app.py\n  paddock-syntax find json --type , --type : data.json",
		Args:    takes(1, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			files := args[1:]
			if len(q.types) == 0 && len(files) > 0 {
				q.types, files = strings.Split(files[0], ","), files[1:]
			}
			if len(q.types) == 0 || len(files) > 1 {
				return usageError{errors.New("give the types either after the language or with --type")}
			}
			return q.run(cmd, args[0], files, ofTypes(q.types))
		},
	}
	cmd.Flags().StringArrayVar(&q.types, "type", nil, "one `type`, which may hold a comma, instead of the list; may be repeated")
	return q.register(cmd)
}

func functionsCommand() *cobra.Command {
	return listedTypesCommand("functions", "Print the definitions of functions and methods",
		func(l *syntax.Language) []string { return l.Functions })
}

func dependenciesCommand() *cobra.Command {
	return listedTypesCommand("dependencies", "Print the imports and includes, without resolving them",
		func(l *syntax.Language) []string { return l.Dependencies })
}

// listedTypesCommand makes a command that finds the types which the language lists.
func listedTypesCommand(name, short string, listed func(*syntax.Language) []string) *cobra.Command {
	var q nodeQuery
	return q.register(&cobra.Command{
		Use:   name + " LANGUAGE [FILE]",
		Short: short,
		Args:  takes(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			language, err := syntax.Lookup(args[0])
			if err != nil {
				return err
			}
			types := listed(language)
			if len(types) == 0 {
				return noTypesError{fmt.Errorf("no types of node are listed for %s in %s (use find, with types from schema)", name, language.Name)}
			}
			return q.run(cmd, args[0], args[1:], ofTypes(types))
		},
	})
}
