//go:build unix

package e2e

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock/paddock/internal/testkit"
)

// awkward would end, or be altered by, any way of quoting in PowerShell.
const awkward = "it's \"a\" ‘b’ “c” $(exit 9) `n '@\r\n\"@ #> é"

func TestPwshREPLScripts(t *testing.T) {
	testkit.Need(t, "pwsh")
	p := newPaddock(t)
	audit := filepath.Join(p.folder, "logs", "audit.log")
	module := p.write("my modules/Extra.psm1", `
function Show-Call([string] $Script, [string] $Name, [object] $Value, [switch] $Loud) {
    [ordered]@{ Script = $Script; Name = $Name; Value = $Value; Loud = [bool] $Loud } | ConvertTo-Json -Compress -Depth 5 | Set-Content call.json
    'called'
}`)
	p.env = append(p.env, "PWSH_MCP_AUDIT_LOG="+audit, "PWSH_MCP_MODULES=/no/such/Module.psm1;"+module+";"+p.writeModules())
	a := p.agent("--tools", "pwsh-repl")

	a.call("pwsh", nil).isRefused("Error: ", "'script' or 'mode'")
	a.pwsh("$n = 41\n\"one\"", "initialSessionState", "default", "autodispose", false).has("cannot import /no/such/Module.psm1", "\none")
	a.pwsh("$n + 1").says("42")
	a.pwsh("Get-StreamData pwsh_2").says("42")
	log, _ := os.ReadFile(audit)
	if !regexp.MustCompile(`^.* SESSION_MANAGER_START .*\n\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}\] EXECUTE session=default content="\$n = 41\\n"one""\n.*\$n \+ 1"\n`).Match(log) {
		t.Errorf("the audit log:\n%s", log)
	}
	if history := p.cli("info", p.liveSessions()[0]).stdout; !strings.Contains(history, "$n + 1") || strings.Contains(history, "psmoduleinfo]::new($true)) {") {
		t.Errorf("a person should see the scripts:\n%s", history)
	}

	a.pwsh("Get-Teal; (Get-Module AgentBlocks, LoraxMod).Count; $DevRunCacheCounter").says("teal\n2\n4")
	a.pwsh("$was = 0; $DevRunCache.TryAdd('k', 7); $DevRunCache.TryRemove('k', [ref] $was); $was; $DevRunCache.TryRemove('k', [ref] $null)").says("True\nTrue\n7\nFalse")

	// The forms of a reply.
	wide := strings.Repeat("w", 300)
	for script, want := range map[string]string{
		"Get-Item /no/such -ErrorAction SilentlyContinue": "",
		"$quiet = 1":                       "",
		"1; break; 2":                      "1",
		"1; continue":                      "1",
		"sh -c 'exit 3'; return 'handled'": "handled",
		"return sh -c 'exit 3'":            "[exit code 3]",
		`'{"a": {"z": {"c": 1, "d": [2]}, "b": [3]}, "e": [{"f": 4}]}' | ConvertFrom-Json`:         "@{a=@{z=@{c=1; d=...}; b={3}}; e={@{f=4}}}",
		"$o = [pscustomobject]@{ me = 0 }; $o.me = $o; $o":                                         "@{me=@{me=@{me=...}}}",
		"[pscustomobject]@{ a = 1 } | Add-Member ScriptMethod ToString { 'own' } -Force -PassThru": "own",
		"[pscustomobject]@{ a = 'w' * 300; b = 2 }; [pscustomobject]@{ c = 1, 2 }":                 "@{a=" + wide + "; b=2}\n@{c={1, 2}}",
		"[version] '1.2'; 1.5; Get-Item /":                                                         "1.2\n1.5\n/",
		"[pscustomobject]@{ a = 1 } | Format-List":                                                 "\na : 1",
		"Write-Verbose v -Verbose; Write-Warning w; Write-Error e; 'out'":                          "out\n\nErrors:\n  e\n\nWarnings:\n  w\n\nVerbose:\n  v\n[exit code 1]",
		"sh -c 'echo e >&2'; 'out'":                                                                "out\n\nErrors:\n  e",
		"sh -c 'echo e >&2' 2>&1; 'out'":                                                           "e\nout",
		"try { throw 'caught' } catch { $_ }":                                                      "caught",
		"Write-Host first; 'second'":                                                               "first\nsecond",
		"sh -c 'exit 3'":                                                                           "[exit code 3]",
		"sh -c 'exit 3'; $LASTEXITCODE":                                                            "3",
		"using namespace System.IO\nparam($f = 'a.b') [Path]::GetExtension($f) # c":                ".b",
	} {
		a.pwsh(script).says(want)
	}
	a.pwsh("@{ key = 'value' }").has("key", "value")

	// Errors, exit and the streams.
	a.pwsh("No-Such; Write-Warning careful; 'after'", "name", awkward).has("not recognized", "after\n\nErrors:", "Warnings:\n  careful", "[exit code 1]")
	a.pwsh("", "mode", "Get-StreamData", "name", awkward, "kwargs", args{"Stream": "Warning"}).says("careful")
	a.pwsh("", "mode", "Get-StreamData", "name", awkward).says("after")
	a.pwsh("'before'; Write-Warning w; throw 'broken'; 'never'", "name", "thrown").has("Error: RuntimeException: broken\nbefore", "Warnings:\n  w").lacks("never")
	a.pwsh("Get-StreamData thrown Error; $DevRunCache.thrown.ExitCode").says("broken\n1")
	a.pwsh("Write-Error fatal -ErrorAction Stop").has("Error: WriteErrorException: fatal")
	a.pwsh("Write-Warning w; 1..3 | ForEach-Object { $_; break }").has("1\n\nWarnings:\n  w")
	a.pwsh("'a'; exit 3; 'b'").says("a\n[exit code 3]")
	a.pwsh("if (").has("Error: ParserError")
	a.pwsh("$n").says("41")
	a.pwsh("1..400 | ForEach-Object { 'x' * 100 }").isBounded().has("paddock logs")

	// A mode's arguments are data.
	value := args{awkward: []any{[]any{1.0, 2.5}, "2024-01-02T03:04:05Z", nil, true}}
	a.pwsh(awkward, "mode", "Show-Call", "name", "it's "+awkward, "kwargs", args{"Value": value, "Loud": true}).says("called")
	assertJSONFile(t, filepath.Join(p.folder, "call.json"), args{"Script": awkward, "Name": "it's " + awkward, "Value": value, "Loud": true})
	a.pwsh("", "mode", "Show-*; exit").has("is no function")
	a.pwsh("1", "timeout", 5).says("1\n[These arguments are unknown, and were ignored: timeout]")
	a.pwsh("1", "kwargs", args{"A": 1}).has("1\n[kwargs was not used")
	a.pwsh("1..30; $kept = 7", "mode", "Invoke-DevRun", "name", "build").has("Output 30")
	a.pwsh("(Get-StreamData build).Count; $kept").says("30\n7")
	a.pwsh("(Get-StreamData build).Count", "name", "build").says("30")
	a.pwsh("Get-StreamData build").says("30")
	a.pwsh("", "mode", "Invoke-WithTimeout").has("give ScriptBlock in kwargs", "[exit code 1]")
	a.pwsh("6 * 7", "mode", "Invoke-Command").says("42")
	a.pwsh("'b', 'a'", "mode", "Sort-Object").says("a\nb")
	a.pwsh("", "mode", "Join-Path a", "kwargs", args{"ChildPath": "b"}).says("a/b")
	a.pwsh("", "mode", "echo", "kwargs", args{"Input": "abridged"}).says("abridged")

	for _, kwargs := range []any{args{"InputObject": int64(1<<53 + 1)}, `{"InputObject": 9007199254740993}`} {
		a.pwsh("", "mode", "Write-Output", "kwargs", kwargs).says("9007199254740993")
	}
	for _, text := range []string{"it's `n $(exit 9) \"a\"\n'@\n#> ", "", "\ttab"} {
		a.pwsh("", "mode", "Show-Call", "kwargs", args{"Value": text}).says("called")
		assertJSONFile(t, filepath.Join(p.folder, "call.json"), args{"Script": "", "Name": "", "Value": text, "Loud": false})
	}

	// An environment lasts for one call, even one that is cut short.
	venv := filepath.Dir(p.write("my venv/pyvenv.cfg", ""))
	p.write("my venv/bin/only-here", "#!/bin/sh\necho \"in $VIRTUAL_ENV\"\n")
	a.pwsh("only-here; throw 'out'", "environment", "my venv").has("in " + venv)
	a.pwsh("[bool] (Get-Command only-here -ErrorAction Ignore); [bool] $env:VIRTUAL_ENV").says("False\nFalse")
	a.pwsh("1", "environment", "nowhere").isRefused("nowhere", "not a venv")

	// A program's stdin is empty until the client writes to the session's.
	if runtime.GOOS == "linux" { // Elsewhere it is a guess that a program reads.
		a.pwsh("wc -l; 'after'").has("0\nafter").lacks("waits")
	}

	// The session's own stdin. A line that nothing reads is never run.
	a.pwsh("'hello ' + (Read-Host who)").has("who:", "waits for input")
	a.pwsh("1").isRefused("stdio")
	a.call("stdio", args{"data": "Ann\n$n = 0\n"}).has("=== stdout ===", "hello Ann")
	a.pwsh("'read ' + [Console]::In.ReadLine(); $n").has("read $n = 0\n41")
	a.call("stdio", args{"data": "fig\n", "close": true, "readOutput": false}).has("4 bytes")
	a.pwsh("tr a-z A-Z").has("FIG").lacks("waits")
	a.call("stdio", args{"stop": true}).isRefused("name")

	// Cancelling ends a script, also once it has been given input.
	fed := testkit.NewChild(t, "fed")
	a.call("stdio", args{"data": "go\n"})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = a.CallTool(ctx, &mcp.CallToolParams{Name: "pwsh", Arguments: args{"script": "Read-Host; & " + singleQuoted(fed.Argv()), "timeoutSeconds": 0}})
	}()
	testkit.Eventually(t, "the child runs", fed.Started)
	cancel()
	testkit.Eventually(t, "the child has ended", func() bool { return !fed.Alive() })

	// The timeout is as long as it takes to start the child.
	child := testkit.NewChild(t, "child")
	for seconds := 0.5; !child.Started() && seconds < long; seconds *= 2 {
		a.pwsh("$n = 41; & "+singleQuoted(child.Argv()), "timeoutSeconds", seconds).has("Error: Script execution timeout after")
	}
	if !child.Started() || child.Alive() {
		t.Error("the timeout should have ended the child")
	}
	a.pwsh("$n").says("41")
}

func TestPwshREPLRunsNothingUnaudited(t *testing.T) {
	p := newPaddock(t)
	p.env = append(p.env, "PWSH_MCP_AUDIT_LOG="+p.folder)
	p.agent("--tools", "pwsh-repl").pwsh("1").isRefused("nothing was run", "PWSH_MCP_AUDIT_LOG")
}

func assertJSONFile(t *testing.T, path string, want any) {
	t.Helper()
	var got any
	data, _ := os.ReadFile(path)
	if err := json.Unmarshal(data, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s has %s (%v), want %q", path, data, err, want)
	}
}
