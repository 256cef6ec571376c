package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock/paddock/internal/testkit"
)

// toolCases hold over every transport, and on every OS.
var toolCases = map[string]func(*testing.T, *paddock, *agent){
	"schema": func(t *testing.T, _ *paddock, a *agent) {
		listed, err := a.ListTools(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, tool := range listed.Tools {
			names = append(names, tool.Name)
			hints, reads := tool.Annotations, tool.Name == "read" || tool.Name == "list"
			destructive := hints.DestructiveHint != nil && *hints.DestructiveHint
			if hints.Title == "" || hints.ReadOnlyHint != reads || destructive == reads || hints.IdempotentHint != (tool.Name == "stop") {
				t.Errorf("%s has the annotations %+v", tool.Name, hints)
			}
		}
		if got := strings.Join(names, " "); got != "eval list manage read run send signal stop up" {
			t.Errorf("tools: %s", got)
		}
		schema, _ := json.Marshal(listed.Tools)
		text := string(schema)
		if len(text) > 9000 || strings.Contains(text, `"type":[`) || strings.Contains(text, "oneOf") || strings.Count(text, `"array"`) != strings.Count(text, `"items"`) {
			t.Errorf("the schema is large or not flat (%d bytes): %s", len(text), text)
		}
	},
	"status and streams": func(_ *testing.T, _ *paddock, a *agent) {
		r := a.call("run", args{"argv": testkit.Helper("print", "out", "warn", "err", "exit", "6")}).is("state=done exit=6").has("out", "err")
		a.call("read", args{"id": r.id}).is("state=done exit=6").prints("")
		a.call("read", args{"id": r.id, "from": 1, "stream": "stderr"}).prints("err")
	},
	"stdin, env and cwd": func(_ *testing.T, p *paddock, a *agent) {
		dir := filepath.Dir(p.write("a folder/file", ""))
		a.call("run", args{"argv": testkit.Helper("cat", "env", "FRUIT", "env", "PAGER", "pwd"), "stdin": "in\n", "env": args{"FRUIT": "fig"}, "cwd": "a folder"}).
			prints("in\nfig\ncat\n" + dir)
	},
	"background, send and stop": func(_ *testing.T, _ *paddock, a *agent) {
		a.call("run", args{"argv": testkit.Helper("print", "up", "ask", "Name? ", "sleep"), "name": "job", "background": true, "until": `Name\?`}).is("matched=true")
		a.call("run", args{"argv": testkit.Helper("sleep"), "name": "job"}).isRefused("job", "in use")
		a.call("send", args{"id": "job", "text": "ada", "until": "got ada", "wait_s": long}).is("matched=true").prints("got ada")
		a.call("list", nil).has("job", "presets:")
		a.call("stop", args{"id": "job"}).is("state=stopped killed=1")
		a.call("send", args{"id": "job", "text": "late"}).isRefused("no process")
		a.call("read", args{"id": "job", "from": 1}).prints("up\nName? got ada")
	},
	"signal": func(_ *testing.T, _ *paddock, a *agent) {
		r := a.call("run", args{"argv": testkit.Helper("catch", "print", "up", "sleep"), "background": true, "until": "up"})
		a.call("signal", args{"id": r.id, "signal": "sigint"}).is("state=running")
		a.call("read", args{"id": r.id, "until": "caught", "wait_s": long}).is("matched=true").prints("caught")
	},
	"timeout": func(_ *testing.T, _ *paddock, a *agent) {
		a.call("run", args{"argv": testkit.Helper("sleep"), "timeout_s": 0.1, "wait_s": long}).is("state=timeout killed=1 exit=")
	},
	"progress and cancelling": func(t *testing.T, p *paddock, a *agent) {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			defer cancel()
			// On a slow machine, progress can come before the session has started.
			for range a.progress {
				if !a.call("list", args{"id": "slow"}).refused {
					return
				}
			}
		}()
		params := &mcp.CallToolParams{Name: "run", Arguments: args{
			"argv": testkit.Helper("print", "first", "await", filepath.Join(p.folder, "cue")), "name": "slow", "wait_s": long,
		}}
		params.SetProgressToken("token")
		if result, err := a.CallTool(ctx, params); err == nil {
			t.Fatalf("no progress came before the result %v", result.Content[0])
		}
		a.call("read", args{"id": "slow", "until": "first", "wait_s": long}).is("state=running").prints("first")
	},
	"many waiting calls": func(_ *testing.T, p *paddock, a *agent) {
		r := a.call("run", args{"argv": testkit.Helper("await", filepath.Join(p.folder, "cue"), "exit", "3"), "background": true})
		replies := make([]reply, 120)
		var waiting sync.WaitGroup
		for i := range replies {
			waiting.Go(func() { replies[i] = a.call("read", args{"id": r.id, "until": "never", "wait_s": long}) })
		}
		a.call("list", nil).has(r.id)
		p.write("cue", "")
		waiting.Wait()
		for _, r := range replies {
			r.is("state=done exit=3")
		}
	},
	"bad calls": func(_ *testing.T, _ *paddock, a *agent) {
		ok := testkit.Helper("exit", "0")
		id := a.call("run", args{"argv": ok}).id
		for _, c := range []struct {
			tool      string
			arguments args
			words     string
		}{
			{"run", args{}, "command"},
			{"run", args{"argv": ok, "command": "x"}, "both"},
			{"run", args{"argv": ok, "timeout": 5}, `"timeout" timeout_s`},
			{"run", args{"argv": ok, "timeout_s": -1}, "timeout_s"},
			{"run", args{"argv": ok, "wait_s": 1e30}, "wait_s"},
			{"run", args{"argv": ok, "until_port": 70000}, "until_port 65535"},
			{"run", args{"argv": ok, "until": "("}, "until"},
			{"run", args{"argv": ok, "cwd": "absent"}, "absent"},
			{"run", args{"argv": ok, "env": args{"A=B": "c"}}, "env"},
			{"run", args{"argv": ok, "name": "two\nlines"}, "name"},
			{"run", args{"argv": ok, "restart": "often"}, "on-failure"},
			{"run", args{"argv": ok, "environment": "absent"}, "absent venv"},
			{"run", args{"argv": []string{"no-such-program"}}, "no-such-program"},
			{"run", args{"argv": ok, "stdin": strings.Repeat("x", 8<<20+1)}, "stdin 8 MiB"},
			{"eval", args{"preset": "pyton", "code": "1"}, "pyton python"},
			{"eval", args{"session": "new", "code": "1"}, "preset"},
			{"eval", args{"preset": "python"}, "code"},
			{"read", args{"id": "nosuch"}, "nosuch"},
			{"read", args{"id": id, "from": 0}, "from"},
			{"read", args{"id": id, "tail": 1.5}, "tail"},
			{"read", args{"id": id, "grep": "["}, "grep"},
			{"send", args{"id": id}, "text keys"},
			{"send", args{"id": id, "keys": []string{"Hyper"}}, "Hyper Enter"},
			{"signal", args{"id": id, "signal": "BOOM"}, "BOOM INT"},
			{"manage", args{"id": id, "action": "resize", "value": "wide"}, "100x30"},
		} {
			a.call(c.tool, c.arguments).isRefused(strings.Fields(c.words)...)
		}
	},
}

func TestToolsOverStdio(t *testing.T) {
	t.Parallel()
	for name, test := range toolCases {
		t.Run(name, func(t *testing.T) {
			p := newPaddock(t)
			test(t, p, p.agent())
		})
	}
}

func TestOversizedMessage(t *testing.T) {
	p := newPaddock(t)
	call := `{"method":"tools/call","params":{"name":"run","arguments":{"id":"decoy","stdin":"%s"}},"jsonrpc":"2.0","id":7}` + "\n"
	r := p.pipe(fmt.Sprintf(call, strings.Repeat(`x\"}`, 5<<20))+"not json\n"+`{"jsonrpc":"2.0","id":8,"method":"ping"}`+"\n", "mcp")
	lines := strings.Split(strings.TrimSpace(r.stdout), "\n")
	if len(lines) != 3 || !strings.Contains(lines[0], `"id":7`) || !strings.Contains(lines[0], "16 MiB") || !strings.Contains(lines[2], `"id":8`) {
		t.Errorf("%+v", r)
	}
}
