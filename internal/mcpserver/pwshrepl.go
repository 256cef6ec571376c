package mcpserver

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
	"github.com/paddock/paddock/internal/render"
)

const defaultPwshSession = "default"

// pwshREPL is the tools of pwsh-repl for one client.
type pwshREPL struct {
	adapter
	timeout  float64 // seconds
	auditLog string
	modules  []string

	mu       sync.Mutex
	sessions map[string]*pwshSession
}

// A pwshSession is a REPL and the background processes that belong with it.
type pwshSession struct {
	name  string
	stdin pwshStdin
	// turn guards the rest, and is not held while a script runs.
	turn  turn
	id    string // "" until the REPL is needed
	calls int
	jobs  map[string]*pwshJob
}

func pwshREPLTools(c *client.Client) (toolset, error) {
	t := &pwshREPL{adapter: adapter{c}, timeout: 60, auditLog: os.Getenv("PWSH_MCP_AUDIT_LOG"), sessions: map[string]*pwshSession{}}
	if text := os.Getenv("PWSH_MCP_TIMEOUT_DEFAULT"); text != "" {
		var err error
		if t.timeout, err = strconv.ParseFloat(strings.TrimSpace(text), 64); err != nil || !(t.timeout >= 0 && t.timeout <= config.MaxSeconds) {
			return toolset{}, fmt.Errorf("PWSH_MCP_TIMEOUT_DEFAULT must be a number of seconds, not %q", text)
		}
	}
	for module := range strings.SplitSeq(os.Getenv("PWSH_MCP_MODULES"), ";") {
		if module = strings.TrimSpace(module); module != "" {
			t.modules = append(t.modules, module)
		}
	}
	session := param{name: "sessionId", help: "Sessions keep their variables apart (default: default)"}
	return toolset{instructions: "Run PowerShell with pwsh; a session keeps its variables. Every result is cached in $global:DevRunCache, so search it " +
		"rather than run it again. The AgentBlocks module reduces long output: see Get-Command -Module AgentBlocks.", tools: []tool{
		{name: "pwsh", call: inOrder(anyTool, api.Forever, t.pwsh), description: "Run a PowerShell script or function in a persistent session, or as a background process. " +
			"For a build, mode=Invoke-DevRun gives a summary; then query it, as in Get-StreamData NAME Error | Group-Similar | Format-Count.", params: []param{
			{name: "script"},
			{name: "mode", help: "A function to call, with kwargs, and with script and name as -Script and -Name"},
			{name: "name", help: "The result's key in $global:DevRunCache, or the background process's name"},
			{name: "kwargs", kind: object, help: "Parameters for mode"},
			session,
			{name: "environment", help: "A venv folder or conda name, for this call"},
			{name: "timeoutSeconds", kind: number, help: fmt.Sprintf("Ends the script and all that it started (default %v)", t.timeout)},
			{name: "runInBackground", kind: flag, help: "Start a process, for pwsh_output and stdio"},
			{name: "initialSessionState", help: "Has no effect"},
			{name: "autodispose", kind: flag, help: "Has no effect"},
		}},
		{name: "pwsh_output", call: inOrder(anyTool, minTurn, t.output), description: "Give a background process's state and new output. Once it has ended, its output is cached.", params: []param{
			{name: "name", required: true}, {name: "filter", help: "Regex: only the lines that match"}, session,
		}},
		{name: "stdio", call: inOrder(anyTool, minTurn, inOrder(sameTool, api.Forever, t.stdio)), description: "Write to, read from or stop a background process. Without name, write to the session's own stdin.", params: []param{
			{name: "name"},
			{name: "data", help: "Sent as is: end a line with a newline"},
			{name: "close", kind: flag, help: "Then close stdin"},
			{name: "stop", kind: flag, help: "End the process's tree and cache its output"},
			{name: "readOutput", kind: flag, help: "Return new output (default true)"},
			session,
		}},
		{name: "list_sessions", call: t.list, description: "List the sessions, check them or end them.", params: []param{
			{name: "getSessionHealth", kind: flag, help: "Add each one's state and error count"},
			{name: "killAllSessions", kind: flag},
			{name: "killUnhealthy", kind: flag, help: "Remove those whose PowerShell has ended"},
		}},
	}}, nil
}

// session returns the session that a call means, with its turn taken.
func (t *pwshREPL) session(ctx context.Context, a arguments, create bool) (*pwshSession, error) {
	name := cmp.Or(a.text("sessionId"), defaultPwshSession)
	for {
		t.mu.Lock()
		s := t.sessions[name]
		if s == nil {
			if s = (&pwshSession{name: name, turn: newTurn(), jobs: map[string]*pwshJob{}}); create {
				t.sessions[name] = s
			}
		}
		t.mu.Unlock()
		if err := s.turn.take(ctx); err != nil || !create || t.lists(s) {
			return s, err
		}
		s.turn.release() // it was killed meanwhile
	}
}

func (t *pwshREPL) lists(s *pwshSession) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sessions[s.name] == s
}

// start starts the REPL on first use, and returns what it said then, such as that
// a module failed to load.
func (t *pwshREPL) start(ctx context.Context, s *pwshSession) (said string, err error) {
	if s.id != "" {
		if _, err = t.describe(ctx, s.id); !isKind(err, api.NoSession) {
			return "", err
		}
	}
	if s.id, err = t.open(ctx, "pwsh", api.Start{}, api.Forever); err != nil {
		return "", err
	}
	reply, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: s.id}}, nil)
	return outputOf(reply, byCommandLine), err
}

// audit refuses a call that it cannot record.
func (t *pwshREPL) audit(s *pwshSession, content string) error {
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

func (t *pwshREPL) list(ctx context.Context, a arguments) (string, error) {
	t.mu.Lock()
	sessions := slices.SortedFunc(maps.Values(t.sessions), func(a, b *pwshSession) int { return cmp.Compare(a.name, b.name) })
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
		return firstLines(fmt.Sprintf("%s (%d):\n", title, len(lines))+strings.Join(lines, ""), maxText/2)
	}
	var text string
	if a.flag("killAllSessions") || a.flag("killUnhealthy") {
		text = section("Killed sessions", killed)
	}
	if kept == nil {
		return joinLines(text, "No active sessions."), nil
	}
	return joinLines(text, section("Active sessions", kept)), nil
}

// review describes a session in a line, and ends it if the arguments ask for that.
func (t *pwshREPL) review(ctx context.Context, s *pwshSession, a arguments) (line string, gone bool, err error) {
	if err := s.turn.take(ctx); err != nil {
		return "", false, err
	}
	defer s.turn.release()
	health, state, failures := "healthy", "not started", 0
	if s.id != "" {
		info, err := t.describe(ctx, s.id)
		if err != nil && !isKind(err, api.NoSession) {
			return "", false, err
		}
		if state = cmp.Or(info.State, api.Lost); !info.Live {
			health = "unhealthy"
		}
		for _, command := range info.History {
			if command.State != api.Running && failed(command.Status) {
				failures++
			}
		}
	}
	if line = "  " + render.OneLine(s.name, maxLabel); a.flag("getSessionHealth") {
		line += fmt.Sprintf(": %s, state: %s, errors: %d", health, state, failures)
	}
	if gone = a.flag("killAllSessions") || (a.flag("killUnhealthy") && health != "healthy"); gone {
		err = t.kill(ctx, s)
	}
	return line + "\n", gone, err
}

func (t *pwshREPL) kill(ctx context.Context, s *pwshSession) error {
	ids := []string{s.id}
	for _, job := range s.jobs {
		ids = append(ids, job.id)
	}
	var stopping sync.WaitGroup
	errs := make([]error, len(ids))
	for i, id := range ids {
		if id != "" {
			stopping.Go(func() { _, errs[i] = t.end(ctx, id) })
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
