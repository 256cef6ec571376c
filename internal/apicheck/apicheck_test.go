package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// sample is a module's files, each after a line with its name.
const sample = `-- go.mod
module example.com/m
go 1.26
-- internal/old/old.go
package old
type Pos struct{ Offset int64 }
func (Pos) Before() bool { return false }
-- lib/lib.go
package lib
import inner "example.com/m/internal/old"
const Limit = 10
var Default Options
type Kind int
type Options struct { Name string; embedded }
type embedded struct{ Depth int }
type Sink interface{ Put(text string) }
func Open(name string, rest ...int) (*Options, error) { return nil, nil }
func (Options) End() inner.Pos { return inner.Pos{} }
-- lib/lib_windows.go
package lib
func Console() {}
`

// sampleAPI loads the sample after replacing each old text by the new one that follows it.
func sampleAPI(t *testing.T, oldNew ...string) api {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("these tests were built elsewhere, and there is no go command here")
	}
	dir := t.TempDir()
	for _, file := range strings.Split(strings.NewReplacer(oldNew...).Replace(sample), "-- ")[1:] {
		name, text, _ := strings.Cut(file, "\n")
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	loaded, err := loadAPI(dir, []string{"lib"})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestBreakingChangesAreReported(t *testing.T) {
	release := parseListing(sampleAPI(t).listing())
	for _, c := range []struct{ old, new, want string }{
		{"func Open", "func open", "lib: func Open(string, []int...) (*lib.Options, error)\n"},
		{"...int", "[]int", "func Open"},
		{"Limit = 10", "Limit = 11", "const Limit untyped int = 10"},
		{"Limit = 10", "Limit Kind = 10", "const Limit"},
		{"Default Options", "Default *Options", "var Default"},
		{"Kind int", "Kind string", "type Kind int"},
		{"Name string;", "Name any;", "field Options.Name string"},
		{"Name string;", "Name string; List []int;", "type Options is comparable"},
		{"Depth int", "depth int", "field Options.Depth int"},
		{"(Options) End", "(*Options) End", "method (Options) End() (internal.Pos)"},
		{"Put(text string)", "Put(text []byte)", "method (Sink) Put(string)"},
		{"Put(text string)", "Put(text string); Flush()", "type Sink interface{Put(string)}"},
		{"Offset int64", "Offset int", "internal: field Pos.Offset int64"},
		{"Before()", "After()", "internal: method (Pos) Before() (bool)"},
		{"lib_windows", "lib_linux", "func Console()\twindows\n"},
	} {
		if got := release.without(sampleAPI(t, c.old, c.new)).lines(); !strings.Contains(got, c.want) {
			t.Errorf("%s became %s: got %q, want %q in it", c.old, c.new, got, c.want)
		}
	}
}

func TestCompatibleChangesAreAccepted(t *testing.T) {
	release := parseListing(sampleAPI(t).listing())
	for name, oldNew := range map[string][]string{
		"additions":          {"Name string;", "Name, More string;", "const Limit", "func New() {}\nconst Limit"},
		"a deprecation":      {"func Open", "// Deprecated: Use New.\nfunc Open"},
		"a parameter's name": {"name string", "path string", "text string", "line string"},
		"a field that moved": {"; embedded }", "; Depth int }"},
		"more systems":       {"lib_windows", "console"},
		"a type that moved and got a public alias": {
			"internal/old", "internal/new", "End() inner.Pos", "End() Pos", "const Limit", "type Pos = inner.Pos\nconst Limit",
		},
	} {
		if missing := release.without(sampleAPI(t, oldNew...)); len(missing) > 0 {
			t.Errorf("%s: reported\n%s", name, missing.lines())
		}
	}
}

func TestReleaseListingCoversEveryPublicPackage(t *testing.T) {
	for _, name := range publicPackages {
		if !strings.Contains(releaseListing, "\n"+name+": ") {
			t.Errorf("release.txt has nothing of %s", name)
		}
	}
}
