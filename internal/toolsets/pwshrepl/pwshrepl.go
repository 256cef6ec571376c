// Package pwshrepl offers the tools of pwsh-repl: PowerShell sessions (session.go, list.go) that
// run scripts (script.go) and background processes (job.go), and cache their results (glue.ps1).
// Its resources (resources.go) describe the modules that a session has (modules.go).
package pwshrepl

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

const defaultSession = "default"

// fields are the members of a PowerShell hashtable.
type fields = map[string]any

// A toolset is the state of one client's tools.
type toolset struct {
	adapter.Client
	timeout  float64 // It is in seconds.
	auditLog string
	// unnamedJobs numbers the background processes that were given no name.
	unnamedJobs atomic.Int64

	mu       sync.Mutex
	sessions map[string]*session
}

// New returns the tools for one MCP client, whose calls go through c.
func New(c *client.Client) (mcptool.Set, error) {
	t := &toolset{Client: adapter.Client{Client: c}, timeout: 60, auditLog: os.Getenv("PWSH_MCP_AUDIT_LOG"), sessions: map[string]*session{}}
	if text := os.Getenv("PWSH_MCP_TIMEOUT_DEFAULT"); text != "" {
		var err error
		t.timeout, err = strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || !(t.timeout >= 0 && t.timeout <= config.MaxSeconds) {
			return mcptool.Set{}, fmt.Errorf("PWSH_MCP_TIMEOUT_DEFAULT must be a number of seconds, not %q", text)
		}
	}
	t.startAudit()
	sessionID := mcptool.Param{Name: "sessionId", Help: "Sessions keep their variables apart (default: default)"}
	set := mcptool.Set{DefaultSession: defaultSession, Resources: t.resources(), Close: t.cancelDisposals, Instructions: "Run PowerShell with pwsh; a session keeps its variables. Every result is cached in $global:DevRunCache, so search it " +
		"rather than run it again. The AgentBlocks module reduces long output: see Get-Command -Module AgentBlocks. " +
		"LoraxMod parses source code. The resource pwsh_mcp://modules leads to their help.", Tools: []mcptool.Tool{
		{Name: "pwsh", Refusal: refusal, Call: mcptool.InOrder(mcptool.AnyTool, api.Forever, t.pwsh), Description: "Run a PowerShell script or function in a persistent session, or as a background process. " +
			"For a build, mode=Invoke-DevRun gives a summary; then query it, as in Get-StreamData NAME Error | Group-Similar | Format-Count.", Params: []mcptool.Param{
			{Name: "script"},
			{Name: "mode", Help: "A function to call, with kwargs, and with script and name as -Script and -Name"},
			{Name: "name", Help: "The result's key in $global:DevRunCache, or the background process's name"},
			{Name: "kwargs", Kind: mcptool.Object, Help: "Parameters for mode"},
			sessionID,
			{Name: "environment", Help: "A venv folder or conda name, for this call. A named session keeps that of its first call"},
			{Name: "timeoutSeconds", Kind: mcptool.Number, Help: fmt.Sprintf("Ends the script and all that it started (default %v)", t.timeout)},
			{Name: "runInBackground", Kind: mcptool.Flag, Help: "Start a process, for pwsh_output and stdio"},
			{Name: "initialSessionState", Help: "Any value but default means a separate session with the same sessionId"},
			{Name: "autodispose", Kind: mcptool.Scalar, Help: "true ends the session after this call, and a number after so many seconds without another"},
		}},
		{Name: "pwsh_output", Refusal: outputRefusal, Call: mcptool.InOrder(mcptool.AnyTool, mcptool.MinPatience, t.output), Description: "Give a background process's state and new output. Once it has ended, its output is cached.", Params: []mcptool.Param{
			{Name: "name", Required: true}, {Name: "filter", Help: "Regex: only the lines that match"}, sessionID,
		}},
		{Name: "stdio", Refusal: refusal, Call: mcptool.InOrder(mcptool.AnyTool, mcptool.MinPatience, mcptool.InOrder(mcptool.SameTool, api.Forever, t.stdio)), Description: "Write to, read from or stop a background process. Without name, write to the session's own stdin.", Params: []mcptool.Param{
			{Name: "name"},
			{Name: "data", Help: "Sent as is: end a line with a newline"},
			{Name: "close", Kind: mcptool.Flag, Help: "Then close stdin"},
			{Name: "stop", Kind: mcptool.Flag, Help: "End the process's tree and cache its output"},
			{Name: "readOutput", Kind: mcptool.Flag, Help: "Return new output (default true)"},
			sessionID,
		}},
		{Name: "list_sessions", Refusal: refusal, Call: t.list, Description: "List the sessions, check them or end them.", Params: []mcptool.Param{
			{Name: "getSessionHealth", Kind: mcptool.Flag, Help: "Add each one's state and error count"},
			{Name: "killAllSessions", Kind: mcptool.Flag},
			{Name: "killUnhealthy", Kind: mcptool.Flag, Help: "Remove those whose PowerShell has ended"},
		}},
	}}
	adapter.IgnoreUnknownArguments(set.Tools)
	return set, nil
}

// refusal words an error as pwsh-repl does, whose clients know one by its first word.
func refusal(err error, _ mcptool.Arguments, _ time.Duration) string { return "Error: " + err.Error() }
