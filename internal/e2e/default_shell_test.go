package e2e

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"
)

func TestHelpNamesThisSystemsShell(t *testing.T) {
	shell := "bash"
	if runtime.GOOS == "windows" {
		shell = "pwsh"
	}
	p := newPaddock(t)
	a := p.agent()
	listed, err := a.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	schema, err := json.Marshal(listed.Tools)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ text, want string }{
		{string(schema), "Shell for command (default " + shell + ", else "},
		{string(schema), "Default " + shell + "."},
		{a.InitializeResult().Instructions, "(" + shell + ", python"},
		{p.cli("run", "--help").stdout, "(default " + shell + ", else "},
	} {
		if !strings.Contains(c.text, c.want) {
			t.Errorf("%q is missing from %s", c.want, c.text)
		}
	}
}
