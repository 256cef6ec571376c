package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/syntax"
)

func schemaCommand() *cobra.Command {
	var grammar grammarFlags
	var typeName string
	var raw bool
	cmd := &cobra.Command{
		Use:   "schema LANGUAGE",
		Short: "Print the named types of node, with their fields and roles",
		Args:  takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if raw && typeName != "" {
				return usageError{errors.New("give either --raw or --type")}
			}
			language, schema, err := grammar.load(args[0])
			if err != nil {
				return err
			}
			if raw {
				_, err := io.WriteString(cmd.OutOrStdout(), schema.Raw)
				return err
			}
			if typeName == "" {
				return printJSON(cmd, map[string]any{"language": language.Name, "node_types": schema.Types})
			}
			nodeType, ok := schema.Type(typeName)
			if !ok {
				return fmt.Errorf("the schema for %s has no named type %q", language.Name, typeName)
			}
			return printJSON(cmd, nodeType)
		},
	}
	grammar.register(cmd)
	cmd.Flags().StringVar(&typeName, "type", "", "print only this `type`")
	cmd.Flags().BoolVar(&raw, "raw", false, "print the node-types.json itself")
	return cmd
}

func languagesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "languages",
		Short: "Print the languages, their grammars' versions and the types that are searched for",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return printJSON(cmd, syntax.Languages()) },
	}
}
