package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/syntax"
)

func TestCommands(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("PADDOCK_SYNTAX_CACHE", filepath.Join(dir, "cache"))
	for name, text := range map[string]string{
		"a.py":        "\uFEFFimport é\r\ndef f(): '<😀>'\r\n",
		"schema.json": "\uFEFF" + `[{"type": "function_definition", "named": true, "fields": {"body": {}}}]`,
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const roles = `"roles":["identifier","callable","value","target","condition","body","parameters","operator","type"]}`
	for _, c := range []struct {
		args, stdin string
		status      int
		want        string // part of standard output, or after a failure, of standard error
	}{
		{"functions python a.py", "", 0, `{"language":"python","has_errors":false,"nodes":[{"node_type":"function_definition",` +
			`"start_line":2,"start_column":0,"end_line":2,"end_column":15,` +
			`"extractions":{"identifier":"f","body":"'<😀>'","parameters":"()"},"text":"def f(): '<😀>'"}]}` + "\n"},
		{"functions python a.py --schema schema.json", "", 0, `"extractions":{"body":"'<😀>'"}`},
		{"functions python", "x", 0, `"nodes":[]}`},
		{"dependencies PYTHON a.py", "", 0, `"extractions":{"identifier":"é"},"text":"import é"`},
		{"parse python -", "x = (", 0, `"has_errors":true`},
		{"parse python --recurse", "-x", 0, `"extractions":{"operator":"-"},"children":[{"node_type":"identifier",` +
			`"start_line":1,"start_column":1,"end_line":1,"end_column":2,"field":"argument","extractions":{},"text":"x"}]}]}]}]}`},
		{"parse python --recurse --table", "é\né=1", 0, `"types":["module","expression_statement","identifier","assignment","integer"],` + roles +
			"\n7\n0 0 0 5 1 0 2 3\n1 1 0 1 1 0 1 1\n2 2 0 1 1 0 1 1\n1 1 2 5 2 0 2 3\n2 3 2 5 2 0 2 3 3 2 3\n3 2 2 3 2 0 2 1\n3 4 4 5 2 2 2 3\né\né=1"},
		{"find python integer,call --table", "f(1)", 0, "\n2\n0 0 0 4 1 0 1 4 1 0 1 6 1 4\n0 1 2 3 1 2 1 3\nf(1)"},
		{"find python --type , --table", "a,b", 0, "\n1\n0 0 1 2 1 1 1 2\na,b"},
		{"schema json --type pair", "", 0, `{"name":"value","types":["_value"],"multiple":false,"required":true}],"children":[],` +
			`"plan":{"identifier":null,"callable":null,"value":"value","target":null,`},
		{"schema json", "", 0, `{"type":"document","fields":[],"children":["_value"],`},
		{"schema json --raw --schema schema.json", "", 0, `"fields": {"body": {}}`},
		{"languages", "", 0, `"functions":["function_item"],"dependencies":["use_declaration"]`},

		{"parse cobol", "", 1, `unknown language "cobol"`},
		{"parse python absent.py", "", 1, "open absent.py: "},
		{"parse python --schema a.py", "", 1, "a.py: not a node-types.json"},
		{"parse python", strings.Repeat(" ", syntax.MaxSize+1), 1, "too large: the limit is 16 MiB"},
		{"parse python", strings.Repeat("-", syntax.MaxDepth) + "1", 1, "nested too deeply"},
		{"schema json --type absent", "", 1, `no named type "absent"`},
		{"parse", "", 2, "the form is parse LANGUAGE [FILE] (see paddock-syntax parse --help)"},
		{"parse python --absent", "", 2, "unknown flag"},
		{"pars", "", 2, "unknown command"},
		{"find python", "", 2, "give the types"},
		{"find python call a.py --type call", "", 2, "give the types"},
		{"functions json", "", 3, "functions in json"},
		{"dependencies bash", "", 3, "dependencies in bash"},
	} {
		var stdout, stderr strings.Builder
		status := execute(strings.Fields(c.args), strings.NewReader(c.stdin), &stdout, &stderr)
		got, other := stdout.String(), stderr.String()
		if c.status != 0 {
			got, other = other, got
		}
		if status != c.status || !strings.Contains(got, c.want) || other != "" {
			t.Errorf("%s: status %d, want %d and %s\nstdout: %s\nstderr: %s", c.args, status, c.status, c.want, &stdout, &stderr)
		}
		if status == 0 && !strings.Contains(c.args, "--table") && !json.Valid([]byte(got)) {
			t.Errorf("%s: the output is not JSON: %s", c.args, got)
		}
		if status != 0 && strings.Count(got, "\n") != 1 {
			t.Errorf("%s: the error is not one line: %s", c.args, got)
		}
	}

	var stdout, stderr strings.Builder
	status := execute([]string{"find", "python", "cal,expression,call,ERROR,def", "a.py"}, nil, &stdout, &stderr)
	if got := stderr.String(); status != 0 || strings.Count(got, "warning") != 2 || !strings.Contains(got, `"cal"`) || !strings.Contains(got, `"expression"`) {
		t.Errorf("unknown types give the status %d and %s", status, got)
	}
}
