// Package pwshrepl offers the tools of pwsh-repl: PowerShell sessions that run scripts
// (script.go) and background processes (job.go), and cache their results (glue.ps1).
package pwshrepl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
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
	modules  []string

	mu       sync.Mutex
	sessions map[string]*session
}

// A session is a REPL and the background processes that belong with it.
type session struct {
	name  string
	stdin stdinQueue
	// lock guards the rest, and is not held while a script runs.
	lock  adapter.Lock
	id    string // It is "" until the REPL is needed.
	calls int
	jobs  map[string]*job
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
	for module := range strings.SplitSeq(os.Getenv("PWSH_MCP_MODULES"), ";") {
		module = strings.TrimSpace(module)
		if module != "" {
			t.modules = append(t.modules, module)
		}
	}
	sessionID := mcptool.Param{Name: "sessionId", Help: "Sessions keep their variables apart (default: default)"}
	return mcptool.Set{DefaultSession: defaultSession, Instructions: "Run PowerShell with pwsh; a session keeps its variables. Every result is cached in $global:DevRunCache, so search it " +
		"rather than run it again. The AgentBlocks module reduces long output: see Get-Command -Module AgentBlocks.", Tools: []mcptool.Tool{
		{Name: "pwsh", Call: mcptool.InOrder(mcptool.AnyTool, api.Forever, t.pwsh), Description: "Run a PowerShell script or function in a persistent session, or as a background process. " +
			"For a build, mode=Invoke-DevRun gives a summary; then query it, as in Get-StreamData NAME Error | Group-Similar | Format-Count.", Params: []mcptool.Param{
			{Name: "script"},
			{Name: "mode", Help: "A function to call, with kwargs, and with script and name as -Script and -Name"},
			{Name: "name", Help: "The result's key in $global:DevRunCache, or the background process's name"},
			{Name: "kwargs", Kind: mcptool.Object, Help: "Parameters for mode"},
			sessionID,
			{Name: "environment", Help: "A venv folder or conda name, for this call"},
			{Name: "timeoutSeconds", Kind: mcptool.Number, Help: fmt.Sprintf("Ends the script and all that it started (default %v)", t.timeout)},
			{Name: "runInBackground", Kind: mcptool.Flag, Help: "Start a process, for pwsh_output and stdio"},
			{Name: "initialSessionState", Help: "Has no effect"},
			{Name: "autodispose", Kind: mcptool.Flag, Help: "Has no effect"},
		}},
		{Name: "pwsh_output", Call: mcptool.InOrder(mcptool.AnyTool, mcptool.MinPatience, t.output), Description: "Give a background process's state and new output. Once it has ended, its output is cached.", Params: []mcptool.Param{
			{Name: "name", Required: true}, {Name: "filter", Help: "Regex: only the lines that match"}, sessionID,
		}},
		{Name: "stdio", Call: mcptool.InOrder(mcptool.AnyTool, mcptool.MinPatience, mcptool.InOrder(mcptool.SameTool, api.Forever, t.stdio)), Description: "Write to, read from or stop a background process. Without name, write to the session's own stdin.", Params: []mcptool.Param{
			{Name: "name"},
			{Name: "data", Help: "Sent as is: end a line with a newline"},
			{Name: "close", Kind: mcptool.Flag, Help: "Then close stdin"},
			{Name: "stop", Kind: mcptool.Flag, Help: "End the process's tree and cache its output"},
			{Name: "readOutput", Kind: mcptool.Flag, Help: "Return new output (default true)"},
			sessionID,
		}},
		{Name: "list_sessions", Call: t.list, Description: "List the sessions, check them or end them.", Params: []mcptool.Param{
			{Name: "getSessionHealth", Kind: mcptool.Flag, Help: "Add each one's state and error count"},
			{Name: "killAllSessions", Kind: mcptool.Flag},
			{Name: "killUnhealthy", Kind: mcptool.Flag, Help: "Remove those whose PowerShell has ended"},
		}},
	}}, nil
}

// lockSession returns the session that a call means, with its lock held. Without create,
// an unknown name gives an empty session that is not kept.
func (t *toolset) lockSession(ctx context.Context, a mcptool.Arguments, create bool) (*session, error) {
	name := cmp.Or(a.Text("sessionId"), defaultSession)
	for {
		t.mu.Lock()
		s := t.sessions[name]
		if s == nil {
			s = &session{name: name, lock: adapter.NewLock(), jobs: map[string]*job{}}
			if create {
				t.sessions[name] = s
			}
		}
		t.mu.Unlock()
		if err := s.lock.Acquire(ctx); err != nil || !create || t.isCurrent(s) {
			return s, err
		}
		s.lock.Release() // It was killed meanwhile.
	}
}

// isCurrent reports whether s is still the session of its name.
func (t *toolset) isCurrent(s *session) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sessions[s.name] == s
}

// start starts the REPL on first use, and returns what it said then, such as that
// a module failed to load.
func (t *toolset) start(ctx context.Context, s *session) (said string, err error) {
	if s.id != "" {
		if _, err := t.Describe(ctx, s.id); !adapter.IsKind(err, api.NoSession) {
			return "", err
		}
	}
	s.id, err = t.Open(ctx, "pwsh", api.Start{}, api.Forever)
	if err != nil {
		return "", err
	}
	reply, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: s.id}}, nil)
	return adapter.Output(reply), err
}

// audit records a script in the audit log, if there is one. After an error the script
// must not be run.
func (t *toolset) audit(s *session, content string) error {
	if t.auditLog == "" {
		return nil
	}
	name := s.name
	if quoted := strconv.Quote(name); strings.ContainsAny(quoted, ` \`) {
		name = quoted
	}
	file, err := os.OpenFile(t.auditLog, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err == nil {
		_, err = fmt.Fprintf(file, "[%s] EXECUTE session=%s content=%q\n", time.Now().Format("2006-01-02 15:04:05.000"), name, content)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("nothing was run, because PWSH_MCP_AUDIT_LOG cannot be written: %w", err)
	}
	return nil
}

func (t *toolset) list(ctx context.Context, a mcptool.Arguments) (string, error) {
	t.mu.Lock()
	sessions := slices.SortedFunc(maps.Values(t.sessions), func(a, b *session) int { return cmp.Compare(a.name, b.name) })
	t.mu.Unlock()
	var kept, killed []string
	for _, s := range sessions {
		line, gone, err := t.review(ctx, s, a)
		if err != nil {
			return "", err
		}
		if gone {
			killed = append(killed, line)
		} else {
			kept = append(kept, line)
		}
	}
	section := func(title string, lines []string) string {
		return mcptool.FirstLines(fmt.Sprintf("%s (%d):\n", title, len(lines))+strings.Join(lines, ""), maxText/2)
	}
	var text string
	if a.Flag("killAllSessions") || a.Flag("killUnhealthy") {
		text = section("Killed sessions", killed)
	}
	if kept == nil {
		return adapter.JoinLines(text, "No active sessions."), nil
	}
	return adapter.JoinLines(text, section("Active sessions", kept)), nil
}

// review describes a session in a line, and ends it if the arguments ask for that.
func (t *toolset) review(ctx context.Context, s *session, a mcptool.Arguments) (line string, gone bool, err error) {
	if err := s.lock.Acquire(ctx); err != nil {
		return "", false, err
	}
	defer s.lock.Release()
	health, state, failures := "healthy", "not started", 0
	if s.id != "" {
		info, err := t.Describe(ctx, s.id)
		if err != nil && !adapter.IsKind(err, api.NoSession) {
			return "", false, err
		}
		state = cmp.Or(info.State, api.Lost)
		if !info.Live {
			health = "unhealthy"
		}
		for _, command := range info.History {
			if command.State != api.Running && adapter.Failed(command.Status) {
				failures++
			}
		}
	}
	line = "  " + render.OneLine(s.name, adapter.MaxLabel)
	if a.Flag("getSessionHealth") {
		line += fmt.Sprintf(": %s, state: %s, errors: %d", health, state, failures)
	}
	gone = a.Flag("killAllSessions") || (a.Flag("killUnhealthy") && health != "healthy")
	if gone {
		err = t.kill(ctx, s)
	}
	return line + "\n", gone, err
}

// kill ends a session's REPL and background processes, and forgets it. The caller holds its lock.
func (t *toolset) kill(ctx context.Context, s *session) error {
	ids := []string{s.id}
	for _, job := range s.jobs {
		ids = append(ids, job.id)
	}
	var stopping sync.WaitGroup
	errs := make([]error, len(ids))
	for i, id := range ids {
		if id != "" {
			stopping.Go(func() { _, errs[i] = t.End(ctx, id) })
		}
	}
	stopping.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}
	s.id, s.jobs = "", nil
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sessions[s.name] == s {
		delete(t.sessions, s.name)
	}
	return nil
}
