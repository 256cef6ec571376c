package agentrepl

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

const (
	defaultSession = "default"
	// maxName is how many bytes a session's name may have, which is part of a file's name.
	maxName = 64
)

// A registry has a client's sessions, and knows which one a call means if it names none.
type registry struct {
	client adapter.Client

	mu      sync.Mutex
	byName  map[string]*session
	current *session // It is nil only if there are none.
}

// find returns the session of this name, or for "" the current one.
func (r *registry) find(name string) (*session, error) {
	if name == "" {
		return r.currentOrDefault(), nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.byName[name]; s != nil {
		return s, nil
	}
	return nil, refusal(fmt.Sprintf("Error: Session '%s' does not exist. Available sessions: %s",
		adapter.Clip(name), cmp.Or(strings.Join(slices.Sorted(maps.Keys(r.byName)), ", "), "(none)")))
}

func (r *registry) currentOrDefault() *session {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current == nil {
		r.current = newSession(r.client, defaultSession)
		r.byName[defaultSession] = r.current
	}
	return r.current
}

// choose makes the session of this name the current one, and creates it if need be.
func (r *registry) choose(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byName[name] == nil {
		r.byName[name] = newSession(r.client, name)
	}
	r.current = r.byName[name]
}

// remove forgets a session. If it was the current one, the first by name takes its place.
func (r *registry) remove(s *session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.byName, s.name)
	if r.current != s {
		return
	}
	r.current = nil
	if len(r.byName) > 0 {
		r.current = r.byName[slices.Min(slices.Collect(maps.Keys(r.byName)))]
	}
}

// list returns the sessions in the order of their names.
func (r *registry) list() (all []*session, current *session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.byName), func(a, b *session) int { return strings.Compare(a.name, b.name) }), r.current
}

func (t *toolset) session(ctx context.Context, a mcptool.Arguments) (string, error) {
	action, err := chosen(a, "action", "create", "switch", "list", "destroy", "attach")
	if err != nil {
		return "", err
	}
	name := strings.TrimSpace(a.Text("name"))
	switch {
	case action == "list":
		mcptool.AnyTool.Await(ctx, mcptool.MinPatience) // It shows what quick calls before it have done.
		return t.listSessions(ctx)
	case name == "" && action != "attach":
		return "", errRequired("name", action)
	case action == "create" && len(name) > maxName:
		return "", fmt.Errorf("'name' may have at most %d bytes", maxName)
	case action == "create":
		t.sessions.choose(name)
		return "Session '" + name + "' created and set as current.\nWorker will spawn on first eval.", nil
	}
	s, err := t.sessions.find(name)
	if err != nil {
		return "", err
	}
	switch action {
	case "switch":
		return t.switchTo(ctx, s)
	case "destroy":
		return t.destroy(ctx, s)
	}
	return t.attach(ctx, s)
}

func (t *toolset) switchTo(ctx context.Context, s *session) (string, error) {
	t.sessions.choose(s.name)
	summary, err := s.summary(ctx)
	return fmt.Sprintf("Switched to session '%s'.\nWorker pid: %s\nProject: %s\nRevise.jl: %s", s.name,
		either(summary.pid != 0, strconv.Itoa(summary.pid), "not yet spawned"),
		cmp.Or(summary.project, "default"), either(summary.hasRevise, "loaded", "not loaded")), err
}

func (t *toolset) listSessions(ctx context.Context) (string, error) {
	all, current := t.sessions.list()
	if len(all) == 0 {
		return `No sessions. The first eval makes 'default', and session(action="create", name=...) makes another.`, nil
	}
	lines := []string{"Sessions:"}
	for _, s := range all {
		summary, err := s.summary(ctx)
		if err != nil {
			return "", err
		}
		lines = append(lines, fmt.Sprintf(" %s %s — %s, %s, %s (%.1fmin)", either(s == current, "*", " "), s.name,
			either(summary.pid != 0, "pid "+strconv.Itoa(summary.pid), "not spawned"), cmp.Or(summary.project, "default env"),
			either(summary.hasRevise, "Revise", "no Revise"), time.Since(s.created).Minutes()))
	}
	return strings.Join(lines, "\n"), nil
}

// destroy lets the session's earlier calls finish. It admits no call meanwhile, because
// which session the next one means depends on it.
func (t *toolset) destroy(ctx context.Context, s *session) (string, error) {
	turn, leave := s.calls.join()
	defer leave()
	if err := await(ctx, turn); err != nil {
		return "", err
	}
	s.update(func(state *sessionState) { state.destroyed = true })
	if err := s.end(ctx); err != nil {
		s.update(func(state *sessionState) { state.destroyed = false })
		return "", err
	}
	t.sessions.remove(s)
	text := "Session '" + s.name + "' destroyed."
	if _, current := t.sessions.list(); current != nil {
		text += "\nCurrent session: " + current.name
	}
	return text, nil
}

// attach lets a person type in the session's own REPL. It takes no turn, since a call may be waiting for that person.
func (t *toolset) attach(ctx context.Context, s *session) (string, error) {
	mcptool.Admit(ctx)
	if _, err := s.prepare(ctx); err != nil {
		return "", err
	}
	id := s.snapshot().id
	const shared = "\n\nA person there and the agent share all variables."
	heading := "Interactive REPL opened for session '" + s.name + "'.\n"
	if !hasTmux() {
		return heading + "Attach with: paddock attach " + id + shared, nil
	}
	paddock, err := os.Executable()
	if err != nil {
		return "", err
	}
	// A tmux server that is running already has an environment of its own.
	command := []string{"env"}
	for _, variable := range []string{"PADDOCK_HOME", "HOME"} {
		command = append(command, variable+"="+os.Getenv(variable))
	}
	name := tmuxName(s.name)
	if err := s.window.open(name, append(command, paddock, "attach", id)...); err != nil {
		return "", fmt.Errorf("cannot open it in tmux: %w; use paddock attach %s", err, id)
	}
	return heading + "tmux session: " + name + "\nAttach with: tmux attach -t " + name + "\nOr with: paddock attach " + id + shared, nil
}
