package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/syntax"
	"github.com/paddock/paddock/internal/syntax/diff"
)

// A request is one question to a server. After an upgrade, the LoraxMod module in a running
// session talks to the new program, so requests and replies may only gain members.
type request struct {
	Command   string   `json:"command"`
	Language  string   `json:"language"`
	Schema    *string  `json:"schema"`
	Source    string   `json:"source"`
	NewSource string   `json:"new_source"`
	Types     []string `json:"types"`
	Recurse   bool     `json:"recurse"`
	FullText  bool     `json:"full_text"`
}

// A server keeps what is slow to load from one request to the next.
type server struct {
	parsers   map[string]*syntax.Parser // by language, as requests spell it
	schemas   map[string]*syntax.Schema // likewise
	ownSchema *syntax.Schema            // the last that a request brought
}

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Answer many requests from standard input, loading each grammar once",
		Long: `Serve answers requests from standard input until that ends.

A request is a JSON object with "command" and the members that the command takes:

  parse      language, source, recurse                Replies as parse --table does
  find       language, source, types                  Replies as find --table does
  diff       language, source, new_source, full_text  Replies as diff does
  schema     language                                 Replies with roles and node_types
  languages                                           Replies as languages does

The member "schema" is the text of a node-types.json to use instead of the grammar's own.
A reply is the line "ok N" or "error N", and then N bytes: the output or the message.`,
		Example: `  echo '{"command":"parse","language":"python","source":"x = 1"}' | paddock-syntax serve`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s := server{parsers: map[string]*syntax.Parser{}, schemas: map[string]*syntax.Schema{}}
			defer s.close(cmd.Context())
			return s.serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}

func (s *server) close(ctx context.Context) {
	for _, parser := range s.parsers {
		_ = parser.Close(ctx)
	}
}

func (s *server) serve(ctx context.Context, in io.Reader, out io.Writer) error {
	for requests := json.NewDecoder(in); ; {
		var r request
		if err := requests.Decode(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot read a request: %w", err)
		}
		status := "ok"
		body, err := s.answer(ctx, r)
		if err != nil {
			status, body = "error", []byte(err.Error())
		}
		if _, err := fmt.Fprintf(out, "%s %d\n%s", status, len(body), body); err != nil {
			return err
		}
	}
}

func (s *server) answer(ctx context.Context, r request) ([]byte, error) {
	switch r.Command {
	case "parse", "find":
		return s.table(ctx, r)
	case "diff":
		return s.diff(ctx, r)
	case "schema":
		return s.describeSchema(r)
	case "languages":
		return json.Marshal(syntax.Languages())
	}
	return nil, fmt.Errorf("unknown command %q (see paddock-syntax serve --help)", r.Command)
}

func (s *server) table(ctx context.Context, r request) ([]byte, error) {
	schema, err := s.schema(r)
	if err != nil {
		return nil, err
	}
	tree, err := s.parse(ctx, r.Language, r.Source, "the source")
	if err != nil {
		return nil, err
	}
	nodes := slices.Values([]syntax.Node{tree.Root()})
	if r.Command == "find" {
		nodes = tree.Root().Find(r.Types...)
	}
	var table bytes.Buffer
	out := bufio.NewWriter(&table)
	listing{language: r.Language, tree: tree, schema: schema, nodes: nodes, recurse: r.Recurse}.writeTable(out)
	err = out.Flush()
	return table.Bytes(), err
}

func (s *server) diff(ctx context.Context, r request) ([]byte, error) {
	schema, err := s.schema(r)
	if err != nil {
		return nil, err
	}
	before, err := s.parse(ctx, r.Language, r.Source, "the old source")
	if err != nil {
		return nil, err
	}
	after, err := s.parse(ctx, r.Language, r.NewSource, "the new source")
	if err != nil {
		return nil, err
	}
	return json.Marshal(diff.Compare(schema, before, after, diff.Options{FullText: r.FullText}))
}

func (s *server) describeSchema(r request) ([]byte, error) {
	schema, err := s.schema(r)
	if err != nil {
		return nil, err
	}
	var roles []string
	for _, role := range syntax.Roles {
		roles = append(roles, role.Name)
	}
	return json.Marshal(map[string]any{"roles": roles, "node_types": schema.Types})
}

func (s *server) schema(r request) (*syntax.Schema, error) {
	if r.Schema != nil {
		if s.ownSchema != nil && s.ownSchema.Raw == *r.Schema {
			return s.ownSchema, nil
		}
		schema, err := syntax.ReadSchema(strings.NewReader(*r.Schema))
		s.ownSchema = schema
		return schema, inSource("the schema", err)
	}
	return cached(s.schemas, r.Language, (*syntax.Language).Schema)
}

// parse names the source as subject in its errors.
func (s *server) parse(ctx context.Context, language, source, subject string) (*syntax.Tree, error) {
	if len(source) > syntax.MaxSize {
		return nil, inSource(subject, syntax.ErrTooLarge)
	}
	parser, err := cached(s.parsers, language, func(l *syntax.Language) (*syntax.Parser, error) {
		return syntax.NewParser(ctx, l, cacheDir())
	})
	if err != nil {
		return nil, err
	}
	tree, err := parser.Parse(ctx, source)
	return tree, inSource(subject, err)
}

// cached returns the entry for the language of that name, which it loads if it is missing.
func cached[T any](entries map[string]*T, name string, load func(*syntax.Language) (*T, error)) (*T, error) {
	if entry, ok := entries[name]; ok {
		return entry, nil
	}
	language, err := syntax.Lookup(name)
	if err != nil {
		return nil, err
	}
	entry, err := load(language)
	if err == nil {
		entries[name] = entry
	}
	return entry, err
}
