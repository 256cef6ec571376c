package mcpserver

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
)

const (
	// glance is the wait of a call that asks for none. It shows whether a line has
	// started a command.
	glance = 200 * time.Millisecond
	// byFullOutput is a way for outputOf.
	byFullOutput = "get_full_output"
)

func (t *replMCP) send(ctx context.Context, s *replSession, a arguments) (fields, error) {
	// Keys such as Ctrl-C may be meant for the input ahead.
	if !hasControlKey(a.text("input")) && !sameTool.await(ctx, api.Forever) {
		return nil, ctx.Err()
	}
	var refusal error
	t.locked(func() {
		if s.failed {
			refusal = fmt.Errorf("session %s was marked as failed (%s): destroy it, or call set_session_ready to go on", s.id, s.lastError)
		}
	})
	if refusal != nil {
		return nil, refusal
	}
	options := get[arguments](a, "options", nil)
	waits, newline := options.flag("wait_for_prompt"), get(options, "add_newline", true)
	var waiting api.Waiting
	if waits {
		waiting.Wait = options.milliseconds("timeout")
	}
	if err := t.resume(ctx, s); err != nil {
		return nil, err
	}
	reply, err := t.enter(ctx, s, a.text("input"), newline, waiting)
	if err != nil {
		return nil, err
	}
	t.log("session %s took %d bytes of input: %s", s.id, len(a.text("input")), reply.State)
	status, err := t.status(ctx, s)
	if err != nil {
		return nil, err
	}
	if waits && (reply.State == api.Running || (reply.State == api.Input && status != "ready")) {
		return question("timeout_analysis", reply), nil
	}
	return result(reply, status), nil
}

// enter evaluates whole code at a prompt, and types anything else: an answer, keys,
// or a line that more may follow.
func (t *replMCP) enter(ctx context.Context, s *replSession, input string, newline bool, waiting api.Waiting) (api.Reply, error) {
	info, err := t.live(ctx, s)
	if err != nil {
		return api.Reply{}, err
	}
	var typing bool
	t.locked(func() { typing = s.typing })
	keys := strings.TrimSpace(input) == "" || hasControlKey(input)
	// A caller that does not wait may be sending a block line by line.
	partial := waiting.Wait == 0 && info.State == api.Idle && !strings.Contains(input, "\n")
	ended := newline || strings.HasSuffix(input, "\n") || strings.HasSuffix(input, "\r")
	if waiting.Wait == 0 {
		waiting.Wait = glance
	}
	if info.AtPrompt && ended && !typing && !keys && !partial {
		return t.Eval(ctx, api.EvalRequest{Start: api.Start{Timeout: new(time.Duration)}, Waiting: waiting, Session: s.id, Code: input}, nil)
	}
	reply, err := t.Send(ctx, api.SendRequest{Target: api.Target{ID: s.id}, Waiting: waiting, Text: []byte(input), Enter: newline}, nil)
	if err == nil {
		t.locked(func() { s.typing = reply.State == api.Idle && !strings.HasSuffix(input, "\x03") })
	}
	return reply, err
}

func hasControlKey(input string) bool {
	return strings.ContainsFunc(input, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\r\n", r) })
}

// resume wakes a REPL that SIGTSTP has suspended. It has no shell above it to do
// so, and these tools have no SIGCONT.
func (t *replMCP) resume(ctx context.Context, s *replSession) error {
	var suspended bool
	if t.locked(func() { suspended = s.suspended }); !suspended {
		return nil
	}
	target := api.Target{ID: s.id}
	listing, err := t.List(ctx, api.ListRequest{Target: target})
	if err != nil {
		return err
	}
	info := listing.Sessions[0]
	if slices.ContainsFunc(info.Processes, func(p api.Process) bool { return p.PID == info.PID && p.Suspended }) {
		_, err = t.Signal(ctx, api.SignalRequest{Target: target, Signal: "CONT"})
	}
	return err
}

// live refuses a session that has ended, which eval would start again.
func (t *replMCP) live(ctx context.Context, s *replSession) (api.Session, error) {
	info, err := t.describe(ctx, s.id)
	if err == nil && !info.Live {
		err = fmt.Errorf("session %s is terminated (%s): create another", s.id, outcome(info.Status))
	}
	return info, err
}

func result(reply api.Reply, status string) fields {
	result := fields{"rawOutput": outputOf(reply, byFullOutput), "status": status}
	if reply.Exit != nil {
		result["exitCode"] = *reply.Exit
	}
	if reply.Warning != "" {
		result["warning"] = reply.Warning
	}
	return result
}

// question is the reply when no prompt has come.
func question(kind string, reply api.Reply) fields {
	problem := "Timeout: no prompt came in time, and the command is still running"
	if reply.State == api.Input {
		problem = "Timeout: the session waits for input, but not at a known prompt"
	}
	return fields{
		"success": false, "error": problem, "questionType": kind, "canContinue": true,
		"context": fields{"sessionId": reply.ID, "rawOutput": outputOf(reply, byFullOutput)},
		"question": problem + ". Look at context.rawOutput. What should happen next? " +
			"If it ends in a prompt, teach that with set_session_ready. If it asks something, answer with send_input_to_session. " +
			"If it is at work, call wait_for_session. If it is stuck, use send_signal_to_session, or give up with mark_session_failed.",
	}
}

func (t *replMCP) signal(ctx context.Context, s *replSession, a arguments) (fields, error) {
	if err := t.resume(ctx, s); err != nil {
		return nil, err
	}
	if _, err := t.Signal(ctx, api.SignalRequest{Target: api.Target{ID: s.id}, Signal: a.text("signal")}); err != nil {
		return nil, err
	}
	t.locked(func() { s.typing, s.suspended = false, s.suspended || a.text("signal") == "SIGTSTP" })
	t.log("session %s got %s", s.id, a.text("signal"))
	status, err := t.status(ctx, s)
	return fields{"message": fmt.Sprintf("Sent %s to session %s", a.text("signal"), s.id), "status": status}, err
}

func (t *replMCP) teach(ctx context.Context, s *replSession, a arguments) (fields, error) {
	if _, err := t.live(ctx, s); err != nil {
		return nil, err
	}
	reply, err := t.Manage(ctx, api.ManageRequest{Target: api.Target{ID: s.id}, Action: "prompt", Value: a.text("pattern")}, nil)
	if err != nil {
		return nil, err
	}
	t.locked(func() { s.failed, s.typing = false, false })
	t.log("session %s learnt the prompt %s", s.id, a.text("pattern"))
	status, err := t.status(ctx, s)
	message := "The pattern is kept, and the session is ready"
	if status != "ready" {
		message = fmt.Sprintf("The pattern is kept, but the session (%s) does not wait at such a prompt now: get_clean_text shows its line", reply.State)
	}
	return fields{"message": message, "status": status}, err
}

func (t *replMCP) wait(ctx context.Context, s *replSession, a arguments) (fields, error) {
	reply, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: s.id}, Waiting: api.Waiting{Wait: a.seconds("seconds", 0)}}, nil)
	if err != nil {
		return nil, err
	}
	status, err := t.status(ctx, s)
	return result(reply, status), err
}

func (t *replMCP) markFailed(_ context.Context, s *replSession, a arguments) (fields, error) {
	t.locked(func() { s.failed, s.lastError = true, render.OneLine(a.text("reason"), maxLabel) })
	t.log("session %s was marked as failed", s.id)
	return fields{"message": fmt.Sprintf("Session %s is marked as failed; destroy_repl_session ends it", s.id)}, nil
}
