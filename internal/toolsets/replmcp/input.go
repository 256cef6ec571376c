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

// briefWait is the wait of a call that asks for none. It shows whether a line has
// started a command.
const briefWait = 200 * time.Millisecond

func (t *toolset) send(ctx context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
	// Keys such as Ctrl-C may be meant for the input ahead.
	if !hasControlKey(a.Text("input")) && !mcptool.SameTool.Await(ctx, api.Forever) {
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
	options := a.Object("options")
	waits, newline := options.Flag("wait_for_prompt"), mcptool.Get(options, "add_newline", true)
	var waiting api.Waiting
	if waits {
		waiting.Wait = milliseconds(options, "timeout")
	}
	if err := t.resume(ctx, s); err != nil {
		return nil, err
	}
	reply, err := t.enter(ctx, s, a.Text("input"), newline, waiting)
	if err != nil {
		return nil, err
	}
	t.log("session %s took %d bytes of input: %s", s.id, len(a.Text("input")), reply.State)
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
func (t *toolset) enter(ctx context.Context, s *replSession, input string, newline bool, waiting api.Waiting) (api.Reply, error) {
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
		waiting.Wait = briefWait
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
func (t *toolset) resume(ctx context.Context, s *replSession) error {
	var suspended bool
	t.locked(func() { suspended = s.suspended })
	if !suspended {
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
func (t *toolset) live(ctx context.Context, s *replSession) (api.Session, error) {
	info, err := t.Describe(ctx, s.id)
	if err == nil && !info.Live {
		err = fmt.Errorf("session %s is terminated (%s): create another", s.id, adapter.Outcome(info.Status))
	}
	return info, err
}

// rawOutput returns a reply's output, with notes that name this toolset's way to the rest.
func rawOutput(reply api.Reply) string {
	return strings.TrimSuffix(render.Output(reply, func(api.Omission) string { return "get_full_output" }), "\n")
}

// result is the reply when a command has ended, or the call did not ask to wait.
func result(reply api.Reply, status string) fields {
	result := fields{"rawOutput": rawOutput(reply), "status": status}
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
		"context": fields{"sessionId": reply.ID, "rawOutput": rawOutput(reply)},
		"question": problem + ". Look at context.rawOutput. What should happen next? " +
			"If it ends in a prompt, teach that with set_session_ready. If it asks something, answer with send_input_to_session. " +
			"If it is at work, call wait_for_session. If it is stuck, use send_signal_to_session, or give up with mark_session_failed.",
	}
}

func (t *toolset) signal(ctx context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
	if err := t.resume(ctx, s); err != nil {
		return nil, err
	}
	if _, err := t.Signal(ctx, api.SignalRequest{Target: api.Target{ID: s.id}, Signal: a.Text("signal")}); err != nil {
		return nil, err
	}
	t.locked(func() { s.typing, s.suspended = false, s.suspended || a.Text("signal") == "SIGTSTP" })
	t.log("session %s got %s", s.id, a.Text("signal"))
	status, err := t.status(ctx, s)
	return fields{"message": fmt.Sprintf("Sent %s to session %s", a.Text("signal"), s.id), "status": status}, err
}

func (t *toolset) teach(ctx context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
	if _, err := t.live(ctx, s); err != nil {
		return nil, err
	}
	reply, err := t.Manage(ctx, api.ManageRequest{Target: api.Target{ID: s.id}, Action: "prompt", Value: a.Text("pattern")}, nil)
	if err != nil {
		return nil, err
	}
	t.locked(func() { s.failed, s.typing = false, false })
	t.log("session %s learnt the prompt %s", s.id, a.Text("pattern"))
	status, err := t.status(ctx, s)
	message := "The pattern is kept, and the session is ready"
	if status != "ready" {
		message = fmt.Sprintf("The pattern is kept, but the session (%s) does not wait at such a prompt now: get_clean_text shows its line", reply.State)
	}
	return fields{"message": message, "status": status}, err
}

func (t *toolset) wait(ctx context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
	reply, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: s.id}, Waiting: api.Waiting{Wait: a.Seconds("seconds", 0)}}, nil)
	if err != nil {
		return nil, err
	}
	status, err := t.status(ctx, s)
	return result(reply, status), err
}

func (t *toolset) markFailed(_ context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
	t.locked(func() { s.failed, s.lastError = true, render.OneLine(a.Text("reason"), adapter.MaxLabel) })
	t.log("session %s was marked as failed", s.id)
	return fields{"message": fmt.Sprintf("Session %s is marked as failed; destroy_repl_session ends it", s.id)}, nil
}
