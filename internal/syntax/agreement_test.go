package syntax_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/paddock/paddock/internal/syntax"
	"github.com/paddock/paddock/internal/testkit"
)

// Compiling takes seconds under the race detector, so the tests share the results.
var compiledParsers sync.Map

func compiledParser(name string) *syntax.Parser {
	compile, _ := compiledParsers.LoadOrStore(name, sync.OnceValue(func() *syntax.Parser {
		return must(syntax.NewParser(context.Background(), must(syntax.Lookup(name)), ""))
	}))
	return compile.(func() *syntax.Parser)()
}

// checkFunctions compares a file's functions with want, which has "NAME LINE:COLUMN" for each.
func checkFunctions(t *testing.T, name, path string, want []string) {
	language := must(syntax.Lookup(name))
	schema := must(language.Schema())
	source := must(syntax.ReadSource(bytes.NewReader(must(os.ReadFile(path)))))
	tree := must(compiledParser(name).Parse(t.Context(), source))
	var got []string
	for function := range tree.Root().Find(language.Functions...) {
		identity, _ := schema.Identity(function)
		got = append(got, fmt.Sprintf("%s %d:%d", identity, function.Start().Line, function.Start().Column))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s has\n%q, and the language's own parser finds\n%q", path, got, want)
	}
}

func TestGoFunctionsAgreeWithGoParser(t *testing.T) {
	t.Parallel()
	total := 0
	for _, path := range must(filepath.Glob("../../supervisor/s*.go")) {
		files := token.NewFileSet()
		var want []string
		for _, declaration := range must(parser.ParseFile(files, path, nil, 0)).Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				start := files.Position(function.Pos())
				want = append(want, fmt.Sprintf("%s %d:%d", function.Name, start.Line, start.Column-1))
			}
		}
		checkFunctions(t, "go", path, want)
		total += len(want)
	}
	if total < 50 {
		t.Errorf("only %d functions were compared", total)
	}
}

const listPythonFunctions = `
import argparse, ast, asyncio.tasks, dataclasses, json
found = {}
for module in argparse, asyncio.tasks, dataclasses:
    with open(module.__file__, "rb") as file:
        nodes = [n for n in ast.walk(ast.parse(file.read())) if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef))]
    found[module.__file__] = [f"{n.name} {n.lineno}:{n.col_offset}" for n in sorted(nodes, key=lambda n: n.lineno)]
print(json.dumps(found))
`

func TestPythonFunctionsAgreeWithAst(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "python3")
	python := "python3"
	if runtime.GOOS == "windows" {
		python = "python"
	}
	var found map[string][]string
	if err := json.Unmarshal(must(exec.Command(python, "-I", "-c", listPythonFunctions).Output()), &found); err != nil {
		t.Fatal(err)
	}
	total := 0
	for path, want := range found {
		checkFunctions(t, "python", path, want)
		total += len(want)
	}
	if total < 150 {
		t.Errorf("only %d functions were compared", total)
	}
}
