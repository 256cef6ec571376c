package agentrepl

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

// A session is one of the client's named Julias. Its REPL starts on first use.
type session struct {
	client  adapter.Client
	name    string
	created time.Time
	// window shows the REPL in tmux, once it has been attached.
	window tmuxWindow
	// opening keeps two calls from each starting a REPL.
	opening adapter.Lock
	// preparing keeps two calls from each preparing a process.
	preparing adapter.Lock
	// calls are those that run code in the REPL.
	calls queue

	mu    sync.Mutex
	state sessionState
}

type sessionState struct {
	// id is that of the Paddock session, or empty before first use.
	id string
	// project is the folder that the activate tool has chosen, which each new process gets.
	project string
	// destroyed means that the session must start no REPL any more.
	destroyed bool
	// pid is the process that has worker.jl loaded. The fields below are about that process.
	pid       int
	hasRevise bool
	evals     int
}

func newSession(c adapter.Client, name string) *session {
	return &session{client: c, name: name, created: time.Now(), opening: adapter.NewLock(), preparing: adapter.NewLock()}
}

func (s *session) snapshot() sessionState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

func (s *session) update(change func(*sessionState)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.state)
}

// checkNotDestroyed stops a call that a destroy has overtaken, which would start the REPL again.
func (s *session) checkNotDestroyed() error {
	if s.snapshot().destroyed {
		return refusal("Error: Session '" + s.name + "' has been destroyed.")
	}
	return nil
}

// open returns the id of the REPL, which it starts if there is none.
func (s *session) open(ctx context.Context) (string, error) {
	if err := s.opening.Acquire(ctx); err != nil {
		return "", err
	}
	defer s.opening.Release()
	if id := s.snapshot().id; id != "" {
		if _, err := s.client.Describe(ctx, id); !adapter.IsKind(err, api.NoSession) {
			return id, err
		}
	}
	// A start that is slow goes on, and the code waits for it.
	id, err := s.client.OpenNamed(ctx, replName(s.name), "julia", api.Start{Environment: os.Getenv("JULIA_REPL_PROJECT")}, api.Forever)
	s.update(func(state *sessionState) { state.id = id })
	if adapter.IsKind(err, api.Busy) {
		err = nil
	}
	return id, err
}

// replName is what a person sees in Paddock's list. Its random end keeps apart the sessions
// that several clients in one workspace have given the same name.
func replName(session string) string {
	return "julia-" + render.OneLine(session, maxName) + "-" + strings.ToLower(rand.Text()[:6])
}

// A sessionSummary is what is known of a session without asking Julia.
type sessionSummary struct {
	// pid is 0 if no process runs.
	pid int
	// project is empty for the default one.
	project string
	// isPrepared means that the process has worker.jl loaded.
	isPrepared, hasRevise bool
}

func (s *session) summary(ctx context.Context) (sessionSummary, error) {
	state := s.snapshot()
	summary := sessionSummary{project: cmp.Or(state.project, os.Getenv("JULIA_REPL_PROJECT"))}
	if state.id == "" {
		return summary, nil
	}
	described, err := s.client.Describe(ctx, state.id)
	if adapter.IsKind(err, api.NoSession) {
		return summary, nil
	}
	summary.project = cmp.Or(state.project, described.Environment)
	if described.Live {
		summary.pid = described.PID
		summary.isPrepared = state.pid != 0 && state.pid == described.PID
		summary.hasRevise = summary.isPrepared && state.hasRevise
	}
	return summary, err
}

// prepare sees to it that a process runs, with worker.jl, its packages and the session's
// project. It reports whether one that had ended was started again.
func (s *session) prepare(ctx context.Context) (restarted bool, err error) {
	if err := s.preparing.Acquire(ctx); err != nil {
		return false, err
	}
	defer s.preparing.Release()
	if err := s.checkNotDestroyed(); err != nil {
		return false, err
	}
	if summary, err := s.summary(ctx); err != nil || summary.isPrepared {
		return false, err
	}
	id, err := s.open(ctx)
	if err != nil {
		return false, err
	}
	result, err := perform(ctx, s.client, id, operation{
		setUp:    "isdefined(Main, :__AgentREPL) || Base.include_string(Main, " + juliaString(workerSource) + ", \"worker.jl\")\n",
		function: "prepare", arguments: []string{juliaString(s.snapshot().project)}, title: "[paddock prepare]", maxOutput: defaultMaxOutput,
	})
	err = cmp.Or(err, result.err())
	if err != nil {
		return false, fmt.Errorf("cannot prepare Julia: %w", err)
	}
	described, err := s.client.Describe(ctx, id)
	s.update(func(state *sessionState) {
		state.pid, state.hasRevise, state.evals = described.PID, result.hasRevise(), 0
	})
	return result.Restarted, err
}

func (o outcome) hasRevise() bool { return o.fields.first("revise") == "true" }

// perform runs an operation. Its timeout does not count the time that Julia takes to start.
func (s *session) perform(ctx context.Context, op operation) (outcome, error) {
	restarted, err := s.prepare(ctx)
	if err != nil {
		return outcome{}, err
	}
	op.maxOutput = cmp.Or(op.maxOutput, defaultMaxOutput)
	result, err := perform(ctx, s.client, s.snapshot().id, op)
	result.Restarted = result.Restarted || restarted
	if result.fields != nil {
		s.update(func(state *sessionState) { state.hasRevise = result.hasRevise() })
	}
	return result, err
}

// restart replaces the process, whatever it is doing.
func (s *session) restart(ctx context.Context) error {
	if s.snapshot().id != "" {
		id, err := s.open(ctx)
		if err != nil {
			return err
		}
		if _, err := s.client.Manage(ctx, api.ManageRequest{Target: api.Target{ID: id}, Waiting: untilTheEnd(), Action: "reset"}, nil); err != nil {
			return err
		}
		s.update(func(state *sessionState) { state.pid = 0 }) // The new process may get the same number.
	}
	_, err := s.prepare(ctx)
	return err
}

// link returns the address of the REPL's browser terminal.
func (s *session) link(ctx context.Context) (string, error) {
	id, err := s.open(ctx)
	if err != nil {
		return "", err
	}
	reply, err := s.client.Manage(ctx, api.ManageRequest{Target: api.Target{ID: id}, Action: "url"}, nil)
	return reply.URL, err
}

// end stops the REPL and all that it has started.
func (s *session) end(ctx context.Context) error {
	s.window.close()
	id := s.snapshot().id
	if id == "" {
		return nil
	}
	_, err := s.client.End(ctx, id)
	return err
}
