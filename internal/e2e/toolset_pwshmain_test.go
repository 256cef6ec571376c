package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func (a *agent) pwsh(script string, more ...any) reply {
	a.t.Helper()
	return a.call("pwsh", with(args{"script": script}, more))
}

// writeModules makes a folder of modules, and returns its path.
func (p *paddock) writeModules() string {
	p.write("modules/Teal/Teal.psd1", "@{ ModuleVersion = '1.2'; RootModule = 'Teal.psm1'; Description = 'Colours' }")
	p.write("modules/Teal/Teal.psm1", `
function Get-Teal {
    <#
    .SYNOPSIS
    Names a colour.
    .PARAMETER Shade
    How dark it is.
    .EXAMPLE
    Get-Teal -Shade 2
    #>
    param([int] $Shade)
    'teal'
}`)
	return filepath.Join(p.folder, "modules")
}

// gather returns all that pwsh_output says until it has said this.
func (a *agent) gather(arguments args, want string) (all reply) {
	a.t.Helper()
	testkit.Eventually(a.t, "it says "+want, func() bool {
		seen := all.text
		all = a.call("pwsh_output", arguments).is("")
		all.text = seen + "\n" + all.text
		return strings.Contains(all.text, want)
	})
	return all
}

// singleQuoted is a command line of words that hold no quote, for bash and PowerShell.
func singleQuoted(argv []string) string { return "'" + strings.Join(argv, "' '") + "'" }

// Most of pwsh-repl's users are on Windows, so its main path needs nothing of Unix.
func TestPwshREPLMainPath(t *testing.T) {
	testkit.Need(t, "pwsh")
	p := newPaddock(t)
	p.env = append(p.env, "PWSH_MCP_TIMEOUT_DEFAULT=0", "PWSH_MCP_MODULES="+p.writeModules())
	a := p.agent("--tools", "pwsh-repl")
	a.pwsh("$n = 41; Get-Teal; Write-Warning careful").has("teal", "Warnings:", "careful")
	a.pwsh("[pscustomobject]@{ Next = $n + 1 }").has("@{Next=42}")
	a.pwsh("& " + singleQuoted(testkit.Helper("exit", "3"))).has("[exit code 3]")

	job := "Get-Teal; 'it''s \"quoted\" & 100%'; & " + singleQuoted(testkit.Helper("warn", "too late", "exit", "3"))
	a.pwsh(job, "runInBackground", true, "name", "job").is("")
	a.gather(args{"name": "job"}, "[COMPLETED]").has("teal", `it's "quoted" & 100%`, "too late", "(exit code 1)")
	a.pwsh("Get-BackgroundData job Error").has("too late")
}
