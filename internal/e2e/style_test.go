package e2e

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

// hiddenStatements returns the statements that an if, switch or for runs before its
// condition, other than declarations of variables that belong to it. A reader who
// skims the condition misses them.
func hiddenStatements(file *ast.File) (hidden []ast.Stmt) {
	for node := range ast.Preorder(file) {
		var first ast.Stmt
		switch node := node.(type) {
		case *ast.IfStmt:
			first = node.Init
		case *ast.SwitchStmt:
			first = node.Init
		case *ast.TypeSwitchStmt:
			first = node.Init
		case *ast.ForStmt:
			first = node.Init
		}
		assignment, isAssignment := first.(*ast.AssignStmt)
		declares := isAssignment && assignment.Tok == token.DEFINE
		if first != nil && !declares {
			hidden = append(hidden, first)
		}
	}
	return hidden
}

func TestNoStatementHidesInACondition(t *testing.T) {
	t.Parallel()
	root := os.DirFS(strings.TrimSpace(goList(t, "linux", "-m", "-f", "{{.Dir}}")))
	files, checked := token.NewFileSet(), 0
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == "testdata" {
			return fs.SkipDir
		}
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		source, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		checked++
		for _, statement := range hiddenStatements(file) {
			t.Errorf("%s: give this statement a line of its own, before the condition", files.Position(statement.Pos()))
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}

func TestHiddenStatementsAreFound(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]int{
		"if x = f(); x {}":                   1,
		"if f(); x {}":                       1,
		"if n--; n == 0 {}":                  1,
		"if a {} else if n += 2; b {}":       1,
		"switch x = f(); {}":                 1,
		"switch f(); x.(type) {}":            1,
		"for x = f(); ; {}":                  1,
		"if err := f(); err != nil {}":       0,
		"switch v, ok := f(); {}":            0,
		"for i := 0; i < n; i++ { x = f() }": 0,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", fmt.Sprintf("package p; func _() { %s }", code), 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(hiddenStatements(file)); got != want {
			t.Errorf("%s: found %d, want %d", code, got, want)
		}
	}
}
