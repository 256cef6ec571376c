package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestServeGoesOnAfterAFailure(t *testing.T) {
	t.Setenv("PADDOCK_SYNTAX_CACHE", t.TempDir())
	exchanges := []struct{ request, status, part string }{
		{`{"command":"parse","language":"cobol"}`, "error", `"cobol"`},
		{`{"command":"bake"}`, "error", `unknown command "bake"`},
		{`{"command":"schema","schema":"{}"}`, "error", "the schema: not a node-types.json"},
		{`{"command":"find","language":"json","source":"[7]","types":["number"],"unknown":1}`, "ok", "\n1\n0 0 1 2 1 1 1 2\n[7]"},
		{`{"command":"diff","language":"json","source":"1","new_source":"2"}`, "ok", `{"changes":[],"summary":{}}`},
	}
	var in, out, stderr bytes.Buffer
	for _, e := range exchanges {
		fmt.Fprintln(&in, e.request)
	}
	if status := execute([]string{"serve"}, &in, &out, &stderr); status != 0 {
		t.Fatalf("exit %d: %s", status, &stderr)
	}
	replies := bufio.NewReader(&out)
	for _, e := range exchanges {
		var status string
		var length int64
		_, err := fmt.Fscanln(replies, &status, &length)
		body, _ := io.ReadAll(io.LimitReader(replies, length))
		if err != nil || status != e.status || !strings.Contains(string(body), e.part) {
			t.Errorf("%s: got %s %q (%v)", e.request, status, body, err)
		}
	}
	if status := execute([]string{"serve"}, strings.NewReader("{oops"), &out, &stderr); status != exitFailure {
		t.Errorf("a request that is not JSON gave exit %d", status)
	}
}

func TestDiffOfStandardInputAndAFile(t *testing.T) {
	t.Setenv("PADDOCK_SYNTAX_CACHE", t.TempDir())
	file := filepath.Join(t.TempDir(), "new.go")
	if err := os.WriteFile(file, []byte("\uFEFFpackage p\nfunc b() {}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	status := execute([]string{"diff", "go", "-", file}, strings.NewReader("package p\nfunc a() {}\n"), &out, &out)
	const want = `{"changes":[{"type":"rename","node_type":"function_declaration","path":"function_declaration:a","old_identity":"a",` +
		`"new_identity":"b","old_location":{"line":2,"column":0},"new_location":{"line":2,"column":0}}],"summary":{"rename":1}}` + "\n"
	if status != 0 || out.String() != want {
		t.Errorf("exit %d: %s", status, &out)
	}
	if status := execute([]string{"diff", "go", "-", "-"}, strings.NewReader(""), &out, &out); status != exitUsage {
		t.Errorf("two standard inputs gave exit %d", status)
	}
}
