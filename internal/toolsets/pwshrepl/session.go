package pwshrepl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

// glueWait is how long a call waits for the REPL to do the toolset's own work.
const glueWait = 30 * time.Second

// A session is a REPL and the background processes that belong with it.
type session struct {
	name  string
	stdin stdinQueue
	// disposal is the pending end that autodispose has asked for. The toolset's mu guards it.
	disposal *time.Timer

	// lock guards the rest, and is not held while a script runs.
	lock  adapter.Lock
	id    string // It is "" until the REPL is needed.
	calls int    // These are the scripts that had no name.
	jobs  map[string]*job
	// environment is what its scripts run in if they name none.
	environment string
	// variables are its scripts' changes to the environment, as last seen.
	variables []string
	// published names the jobs whose output is in environment variables, oldest first.
	published []string
}

// sessionName returns the name of the session that a call means.
func sessionName(a mcptool.Arguments) string {
	name := cmp.Or(a.Text("sessionId"), defaultSession)
	// A background process goes by the sessionId alone, because no other tool has this argument.
	if state := cmp.Or(a.Text("initialSessionState"), "default"); state != "default" && !a.Flag("runInBackground") {
		name += ":iss=" + state
	}
	return name
}

// lockSession returns the session that a call means, with its lock held. Without create,
// an unknown name gives an empty session that is not kept.
func (t *toolset) lockSession(ctx context.Context, a mcptool.Arguments, create bool) (*session, error) {
	name := sessionName(a)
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
	s.id, err = t.Open(ctx, "pwsh", api.Start{Env: []string{modulesVariable + "=" + strings.Join(configuredModules(), ";")}}, api.Forever)
	if err != nil {
		return "", err
	}
	reply, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: s.id}}, nil)
	return adapter.Output(reply), err
}

// atPrompt reports whether the session's REPL would run code at once.
func (t *toolset) atPrompt(ctx context.Context, id string) bool {
	if id == "" {
		return false
	}
	info, err := t.Describe(ctx, id)
	return err == nil && info.Live && info.AtPrompt
}

// ask has the glue carry out an action in a REPL, and returns its answer and what it printed. The
// answer comes in a file, which keeps it whole and out of the log.
func (t *toolset) ask(ctx context.Context, id, action, title string) (answer, printed string, err error) {
	file, err := os.CreateTemp("", "paddock-answer-")
	if err != nil {
		return "", "", err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := file.Close(); err != nil {
		return "", "", err
	}
	reply, err := t.runGlue(ctx, id, title, fields{"Action": action, "AnswerFile": file.Name()})
	if err != nil {
		return "", "", err
	}
	data, err := os.ReadFile(file.Name())
	return string(data), adapter.Output(reply), err
}

// runGlue has a REPL do some of the toolset's own work. It is an error if that fails.
func (t *toolset) runGlue(ctx context.Context, id, title string, values fields) (api.Reply, error) {
	reply, err := t.Eval(ctx, api.EvalRequest{
		Start: api.Start{Timeout: new(time.Minute)}, Waiting: api.Waiting{Wait: glueWait},
		Session: id, Code: glueCall(values), Title: "# " + title,
	}, nil)
	if err == nil && adapter.Failed(reply.Status) {
		err = fmt.Errorf("%s %s", reply.State, reply.Output)
	}
	return reply, err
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
