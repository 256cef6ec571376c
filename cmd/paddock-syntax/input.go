package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/syntax"
)

// grammarFlags are the flags of every command that takes a language.
type grammarFlags struct{ schemaPath string }

func (g *grammarFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&g.schemaPath, "schema", "", "a node-types.json `file` to use instead of the grammar's own")
}

func (g *grammarFlags) load(name string) (*syntax.Language, *syntax.Schema, error) {
	language, err := syntax.Lookup(name)
	if err != nil {
		return nil, nil, err
	}
	if g.schemaPath == "" {
		schema, err := language.Schema()
		return language, schema, err
	}
	schema, err := readFile(g.schemaPath, syntax.ReadSchema)
	return language, schema, err
}

// readSource reads a file, or standard input if the path is "-".
func readSource(cmd *cobra.Command, path string) (string, error) {
	if path != "-" {
		return readFile(path, syntax.ReadSource)
	}
	source, err := syntax.ReadSource(cmd.InOrStdin())
	return source, inSource(path, err)
}

func readFile[T any](path string, read func(io.Reader) (T, error)) (T, error) {
	file, err := os.Open(path)
	if err != nil {
		var none T
		return none, err
	}
	defer file.Close()
	value, err := read(file)
	return value, inSource(path, err)
}

// inSource makes an error say which input it is about.
func inSource(path string, err error) error {
	if _, namesPath := errors.AsType[*fs.PathError](err); err == nil || namesPath {
		return err
	}
	if path == "-" {
		path = "the source"
	}
	return fmt.Errorf("%s: %w", path, err)
}

func newParser(cmd *cobra.Command, language *syntax.Language) (*syntax.Parser, error) {
	return syntax.NewParser(cmd.Context(), language, cacheDir())
}

// cacheDir returns "" for a user who has no place for caches.
func cacheDir() string {
	if dir := os.Getenv("PADDOCK_SYNTAX_CACHE"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "paddock-syntax")
}
