// Package syntaxtest parses short sources for tests. It interprets the grammars, because
// compiling one takes seconds under the race detector.
package syntaxtest

import (
	"sync"
	"testing"

	"github.com/paddock/paddock/internal/syntax"
)

var parsers sync.Map // from a language's name to its *syntax.Parser

// Parser returns a parser that the tests share.
func Parser(t testing.TB, name string) *syntax.Parser {
	t.Helper()
	if parser, ok := parsers.Load(name); ok {
		return parser.(*syntax.Parser)
	}
	language, err := syntax.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	parser, err := syntax.NewInterpretedParser(t.Context(), language)
	if err != nil {
		t.Fatal(err)
	}
	parsers.Store(name, parser)
	return parser
}

// Parse returns the source's tree, or ends the test.
func Parse(t testing.TB, language, source string) *syntax.Tree {
	t.Helper()
	tree, err := Parser(t, language).Parse(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}
