//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock/paddock/internal/testkit"
)

func TestPwshREPLBackgroundAndSessions(t *testing.T) {
	testkit.Need(t, "pwsh")
	p := newPaddock(t)
	p.env = append(p.env, "PWSH_MCP_TIMEOUT_DEFAULT=0.3")
	a := p.agent("--tools", "pwsh-repl")
	pwsh := func(script string, more ...any) reply {
		t.Helper()
		return a.pwsh(script, append(more, "timeoutSeconds", long)...)
	}
	a.call("list_sessions", nil).says("No active sessions")
	a.call("pwsh_output", args{"name": "talk"}).isRefused("Background process 'talk' not found.\nActive processes: (none)")
	p.write("inner/file", "")
	pwsh("Set-Location inner; $n = 1; $env:SHADE = 'teal'")

	talk := "$env:SHADE; & " + singleQuoted(testkit.Helper("pwd", "ask", "name? ", "warn", "too late", "ask", "age? ", "cat", "seq", "30000", "exit", "5")) + "; exit $LASTEXITCODE"
	if r := a.pwsh(talk, "runInBackground", true, "name", "talk"); !regexp.MustCompile(`PID [1-9]`).MatchString(r.text) {
		r.fail("want a pid")
	}
	a.pwsh("1", "runInBackground", true, "name", "talk").isRefused("still running")
	a.gather(args{"name": "talk"}, "name? ").has("[RUNNING]\n\n=== Output ===\nteal", filepath.Base(p.folder)).lacks("inner")
	a.call("pwsh_output", args{"name": "talk", "sessionId": "other"}).isRefused("not found")
	a.call("pwsh_output", args{"name": "talk", "filter": "("}).isRefused("regular expression")
	a.call("stdio", args{"name": "talk", "data": "An", "readOutput": false}).says("Wrote 2 chars to 'talk' stdin")
	a.call("stdio", args{"name": "talk", "data": "n\n", "readOutput": false}).lacks("===")
	a.gather(args{"name": "talk"}, "age? ").has("=== Output ===\ngot Ann", "=== Errors ===\ntoo late")
	a.call("stdio", args{"name": "talk", "data": "7\n", "close": true, "readOutput": false})
	a.gather(args{"name": "talk", "filter": "^1500[01]$"}, "[COMPLETED] Process 'talk' finished (exit code 5)").
		has("15000\n15001", "\nErrors: 1\nWarnings: 0\n\nTop Errors:\n  too late").lacks("15002")
	a.call("stdio", args{"name": "talk"}).lacks("===")
	a.call("stdio", args{"name": "talk", "data": "late\n"}).has("is not running", "[exit code 5]")
	a.call("stdio", args{"name": "talk", "close": true}).says("Closed 'talk' stdin (EOF)\n[exit code 5]")
	pwsh("Get-BackgroundData talk Error; (Get-BackgroundData talk)[-1]; $DevRunCache.talk.ExitCode; $env:talk_stderr; $env:talk_stdout.Length -lt 20000").
		says("too late\n30000\n5\ntoo late\nTrue")

	// A mode in the background, with the module, until it is stopped.
	child := testkit.NewChild(t, "child")
	a.pwsh("", "mode", "Invoke-Expression", "runInBackground", true, "name", "held",
		"kwargs", args{"Command": "'a', 'a' | Format-Count; 'noise'; & " + singleQuoted(child.Argv())})
	testkit.Eventually(t, "the child runs", child.Started)
	a.gather(args{"name": "held", "filter": "^(?!noise)"}, "2x: a").lacks("noise")
	a.call("stdio", args{"name": "held", "stop": true}).has("Stopped background process 'held' (output cached", "=== final stdout ===", "2x: a\nnoise")
	if child.Alive() {
		t.Error("stop left the child")
	}
	pwsh("Get-BackgroundData held").has("2x: a")

	// A filter that only .NET can match sees all of a flood. No call reads any until it has ended.
	a.pwsh("'first'; [Console]::Write((('x' * 99) + \"`n\") * 30000); 'last'", "runInBackground", true, "name", "flood")
	testkit.Eventually(t, "the flood has ended", func() bool {
		return strings.Contains(a.call("stdio", args{"name": "flood", "readOutput": false}).text, "stopped")
	})
	a.call("pwsh_output", args{"name": "flood", "filter": "^(?!x)"}).has("=== Output ===\nfirst\nlast")

	a.pwsh("Start-Sleep 100").has("timeout after 0.3 seconds")

	// A named session keeps the environment that it started in.
	venv := filepath.Dir(p.write("venv/pyvenv.cfg", ""))
	p.write("venv/bin/python", "")
	pwsh("$null -eq $n", "sessionId", "doomed", "environment", venv).says("True")
	pwsh("$env:VIRTUAL_ENV", "sessionId", "doomed").says(venv)
	pwsh("[Environment]::Exit(2)", "sessionId", "doomed").has("has ended (exit code 2)")
	a.call("list_sessions", args{"getSessionHealth": true}).
		has("Sessions: 2 (1 healthy, 1 unhealthy)\n\n[OK] default\n    Runspace: Opened\n    Invocation: Completed\n    Errors: 1\n[UNHEALTHY] doomed")
	a.call("list_sessions", args{"killUnhealthy": true}).says("Killed 1 unhealthy session(s)\n\ndefault")

	pwsh("1", "autodispose", "soon").isRefused("autodispose")
	pwsh("$null -eq $n", "initialSessionState", "create", "autodispose", true).says("True")
	a.call("list_sessions", nil).says("default")
	pwsh("$n", "autodispose", 0.01).says("1")
	testkit.Eventually(t, "the session has expired", func() bool { return a.call("list_sessions", nil).text == "No active sessions" })
	a.pwsh("Start-Sleep 100", "runInBackground", true, "autodispose", true).has("Background process 'bg_1' started")
	a.call("list_sessions", args{"killAllSessions": true}).says("Killed 1 session(s)")
	if live := p.liveSessions(); live != nil {
		t.Errorf("still live: %v", live)
	}
}

func TestPwshREPLJobsEndAsPwshDoes(t *testing.T) {
	testkit.Need(t, "pwsh")
	p := newPaddock(t)
	p.env = append(p.env, "PWSH_MCP_MODULES="+p.writeModules()+";"+p.writeBrokenModule())
	a := p.agent("--tools", "pwsh-repl")
	a.pwsh("1").has("chatter", "unfit") // Only the session's first reply has what the modules say.

	// The codes are those of pwsh -Command.
	for i, c := range []struct {
		script string
		code   int
		want   string
	}{
		{"sh -c 'exit 7' # comment", 1, ""},
		{"sh -c 'exit 7' # " + strings.Repeat("long ", 30_000), 1, ""},
		{"throw 'broken'", 1, "broken"},
		{"exit 4", 4, ""},
		{"using namespace System.IO\nparam($a) if (-not $a) { Write-Error last; return }; 1", 1, "last"},
		{"if ($true) {", 1, "Missing closing '}'"},
		{"sh -c 'exit 7'; Write-Error one; Get-Teal", 0, "=== Output ===\nteal"},
		{"$input | ForEach-Object { \"got $_\" }; break", 0, "\nErrors: 1\n"},
	} {
		name := fmt.Sprint("job", i)
		a.pwsh(c.script, "runInBackground", true, "name", name)
		a.call("stdio", args{"name": name, "data": "fig\n", "close": true, "readOutput": false})
		all := a.gather(args{"name": name}, "[COMPLETED]")
		all.has(fmt.Sprintf("finished (exit code %d)", c.code), c.want, "from PWSH_MCP_MODULES: unfit").lacks("chatter").lacks("$Call")
		if strings.Contains(c.script, "$input") {
			all.has("got fig")
		}
	}
}

// writeBrokenModule makes a module that talks and then throws, and returns its path.
func (p *paddock) writeBrokenModule() string {
	return p.write("Broken.psm1", "Write-Host chatter; throw 'unfit'")
}

func TestPwshREPLHasLoraxMod(t *testing.T) {
	testkit.Need(t, "pwsh")
	p := newPaddock(t)
	p.needSyntaxProgram()
	p.write("pots.py", "def glaze(pot):\n    return pot\n")
	a := p.agent("--tools", "pwsh-repl")
	kwargs := args{"Language": "python", "FilePath": "pots.py"}
	a.pwsh("", "mode", "Find-LoraxFunction", "kwargs", kwargs, "name", "found").has("function_definition")
	a.pwsh("$DevRunCache.found.Output[0].Identity").says("glaze")
	a.pwsh("'import clay'", "mode", "Get-IncludeDependencies", "kwargs", args{"Language": "python"}).has("import_statement")

	a.pwsh("(Find-LoraxFunction python -FilePath pots.py).Identity", "runInBackground", true, "name", "script")
	a.gather(args{"name": "script"}, "[COMPLETED]").has("exit code 0", "=== Output ===\nglaze")
	a.pwsh("", "mode", "Find-LoraxFunction", "kwargs", kwargs, "runInBackground", true, "name", "mode")
	a.gather(args{"name": "mode"}, "[COMPLETED]").has("exit code 0", "function_definition", "glaze")
}

func TestPwshREPLResources(t *testing.T) {
	testkit.Need(t, "pwsh")
	p := newPaddock(t)
	p.env = append(p.env, "PWSH_MCP_MODULES="+p.writeModules()+";"+p.writeBrokenModule())
	a := p.agent("--tools", "pwsh-repl")
	var listed []string
	for resource, err := range a.Resources(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		listed = append(listed, resource.URI)
	}
	if got := strings.Join(listed, " "); got != "pwsh_mcp://mode-callback pwsh_mcp://modules pwsh_mcp://workflows" {
		t.Errorf("the resources are %s", got)
	}
	for page, wants := range map[string][]string{
		"modules":        {"## AgentBlocks v", "## LoraxMod v", "## Teal v1.2\n\nColours\n\n**Functions:** 1", "pwsh_mcp://functions/teal"},
		"modules/teal":   {"- **Get-Teal** - Names a colour."},
		"functions/TEAL": {"Get-Teal [[-Shade] <int>]", "- **-Shade** <Int32> How dark it is."},
		"examples/teal":  {"```powershell\nGet-Teal -Shade 2\n```"},
		"modules/it%27s": {"# Module Not Found: it's"},
		"mode-callback":  {"kwargs"},
		"workflows":      {"Group-BuildErrors"},
	} {
		result, err := a.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "pwsh_mcp://" + page})
		if err != nil {
			t.Fatal(page, err)
		}
		for _, want := range wants {
			if text := result.Contents[0].Text; !strings.HasPrefix(text, "# ") || !strings.Contains(text, want) {
				t.Errorf("%s lacks %q:\n%s", page, want, text)
			}
		}
	}
}
