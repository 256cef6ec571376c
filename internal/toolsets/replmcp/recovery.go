package replmcp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

func (t *toolset) signal(ctx context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
	signal := a.Text("signal")
	if _, err := t.resume(ctx, s); err != nil {
		return nil, err
	}
	info, err := t.live(ctx, s)
	if err != nil {
		return nil, err
	}
	if signal == "SIGINT" && info.Unfinished {
		_, err = t.abandon(ctx, s)
	} else {
		_, err = t.Signal(ctx, api.SignalRequest{Target: api.Target{ID: s.id}, Signal: signal})
	}
	if err != nil {
		return nil, err
	}
	t.locked(func() {
		s.suspended = s.suspended || signal == "SIGTSTP"
		s.midLine = s.midLine && signal != "SIGINT"
	})
	t.log(s, "got %s", signal)
	status, err := t.status(ctx, s)
	key := map[string]string{"SIGINT": "Ctrl+C", "SIGTSTP": "Ctrl+Z", "SIGQUIT": `Ctrl+\`}[signal]
	return fields{"message": fmt.Sprintf("%s sent as %s character to session %s", signal, key, s.name), "status": status}, err
}

// resume wakes a REPL that SIGTSTP has suspended, and reports whether it was. It has no
// shell above it to do so, and these tools have no SIGCONT.
func (t *toolset) resume(ctx context.Context, s *replSession) (bool, error) {
	var suspended bool
	t.locked(func() { suspended = s.suspended })
	if !suspended {
		return false, nil
	}
	target := api.Target{ID: s.id}
	listing, err := t.List(ctx, api.ListRequest{Target: target})
	if err != nil {
		return false, err
	}
	info := listing.Sessions[0]
	if !slices.ContainsFunc(info.Processes, func(p api.Process) bool { return p.PID == info.PID && p.Suspended }) {
		return false, nil
	}
	_, err = t.Signal(ctx, api.SignalRequest{Target: target, Signal: "CONT"})
	return true, err
}

func (t *toolset) teach(ctx context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
	pattern := a.Text("pattern")
	info, err := t.live(ctx, s)
	if err == nil && strings.TrimSpace(pattern) != "" {
		_, err = t.Manage(ctx, api.ManageRequest{Target: api.Target{ID: s.id}, Action: "prompt", Value: pattern}, nil)
		if err == nil {
			info, err = t.Describe(ctx, s.id)
		}
	}
	if err != nil {
		return nil, err
	}
	t.locked(func() { s.declared = statusReady })
	t.log(s, "learnt the prompt %s", pattern)
	reply := fields{"message": fmt.Sprintf("Session %s marked as ready with pattern: %s", s.name, adapter.Clip(pattern)), "status": statusReady}
	if !info.AtPrompt {
		warn(reply, "the session does not wait at such a prompt now: get_clean_text shows its line")
	}
	return reply, nil
}

// wait takes all of its time, as a pause does, unless it has the end of a command to tell of.
func (t *toolset) wait(ctx context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
	start, limit := time.Now(), a.Seconds("seconds", 0)
	var awaited bool
	t.locked(func() { awaited = s.awaited })
	if !awaited {
		select {
		case <-time.After(limit):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	reply, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: s.id}, Waiting: api.Waiting{Wait: max(0, limit-time.Since(start))}}, nil)
	if err != nil {
		return nil, err
	}
	t.locked(func() { s.awaited = reply.State == api.Running })
	status, err := t.status(ctx, s)
	answer := result(reply, status)
	answer["message"] = fmt.Sprintf("Waited %g seconds for session %s", min(limit, time.Since(start).Round(time.Millisecond)).Seconds(), s.name)
	return answer, err
}

func (t *toolset) markFailed(_ context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
	reason := render.OneLine(a.Text("reason"), adapter.MaxLabel)
	t.locked(func() { s.declared, s.lastError = statusError, reason })
	t.log(s, "was marked as failed")
	return fields{"message": fmt.Sprintf("Session %s marked as failed: %s", s.name, reason)}, nil
}
