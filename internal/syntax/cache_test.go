package syntax_test

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/paddock/paddock/internal/syntax"
)

func TestCache(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	parse := func(cacheDir string) {
		parser := must(syntax.NewParser(t.Context(), must(syntax.Lookup("json")), cacheDir))
		defer parser.Close(t.Context())
		if got := texts(must(parser.Parse(t.Context(), "[1, 2]")).Root().Find("number")); !slices.Equal(got, []string{"1", "2"}) {
			t.Errorf("the numbers are %q", got)
		}
	}
	entry := func() string {
		entries := must(filepath.Glob(filepath.Join(dir, "*", "wazero-*", "*")))
		if len(entries) != 1 {
			t.Fatalf("the cache holds %q", entries)
		}
		return entries[0]
	}

	var runs sync.WaitGroup
	runs.Go(func() { parse(dir) })
	runs.Go(func() { parse(dir) })
	runs.Wait()
	parse(dir) // The two may have undone each other's work.
	filled := must(os.Stat(entry()))
	parse(dir)
	if !must(os.Stat(entry())).ModTime().Equal(filled.ModTime()) {
		t.Error("an intact cache was written again")
	}

	// These bytes are functions' addresses, which wazero does not check.
	damaged := must(os.ReadFile(entry()))
	clear(damaged[32:400])
	if err := os.WriteFile(entry(), damaged, 0o600); err != nil {
		t.Fatal(err)
	}
	parse(dir)
	if slices.Equal(must(os.ReadFile(entry())), damaged) {
		t.Error("a damaged cache was kept")
	}

	parse(filepath.Join(entry(), "below a file"))
}
