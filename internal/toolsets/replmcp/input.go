package replmcp

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

// maxHistory is how many inputs repl-mcp remembers.
const maxHistory = 10

const (
	commandFailed = "Command execution failed"
	brokenHint    = "The syntax error has ended any open block, so the rest of its body would run without its condition. Send the block again from its first line"
)

func (t *toolset) send(ctx context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
	options := a.Object("options")
	in := entry{text: a.Text("input"), newline: mcptool.Get(options, "add_newline", true)}
	if options.Flag("wait_for_prompt") {
		in.wait = max(milliseconds(mcptool.Get(options, "timeout", usualMilliseconds)), time.Millisecond)
	}
	// Keys such as Ctrl-C may be meant for the input ahead.
	if !hasControlKey(in.text) {
		if !mcptool.SameTool.Await(ctx, api.Forever) {
			return nil, ctx.Err()
		}
		if t.brokeSinceArrival(ctx, s) {
			return fields{"success": false, "rawOutput": "", "error": "Nothing was typed, because the input ahead had a syntax error", "hint": brokenHint}, nil
		}
	}
	s, replaced, err := t.returnToShell(ctx, s)
	if err != nil {
		return nil, err
	}
	resumed, err := t.resume(ctx, s)
	if err != nil {
		return nil, err
	}
	if resumed && strings.TrimSpace(in.text) == "fg" {
		in.text, in.newline = "", false
	}
	if err := t.beginInput(ctx, s, in); err != nil {
		return nil, err
	}
	o, err := t.enter(ctx, s, in)
	if err != nil {
		return nil, err
	}
	reply, info := o.reply, o.info
	t.log(s, "took %d bytes of input: %s", len(in.text), reply.State)
	busy := reply.State == api.Running || (reply.State == api.Input && !info.AtPrompt && !info.Unfinished)
	t.locked(func() { s.awaited = busy })
	answer := result(reply, t.statusOf(s, info))
	switch {
	case in.wait > 0 && busy:
		answer = question(s, "timeout_analysis", reply)
	case in.wait > 0:
		t.locked(func() {
			s.history = append(s.history[max(0, len(s.history)+1-maxHistory):], in.text)
			s.lastOutput = rawOutput(reply)
		})
		judge(answer, s.config, info, reply)
	}
	if o.broken {
		t.locked(func() { s.brokenAt = time.Now() })
		answer["success"], answer["error"] = false, commandFailed
		answer["hint"] = brokenHint
	}
	if info.Unfinished {
		answer["unfinished"] = true
		answer["hint"] = "Nothing of this statement has run yet. Send its next line (an empty one ends a Python block), or abandon it with SIGINT"
	}
	if replaced {
		warn(answer, "the REPL had ended, so the input went to a shell")
	}
	return answer, nil
}

// arrivalKey is the context's key for the time at which a call came, before any wait for its turn.
type arrivalKey struct{}

func notingArrival(call mcptool.Call) mcptool.Call {
	return func(ctx context.Context, a mcptool.Arguments) (string, error) {
		return call(context.WithValue(ctx, arrivalKey{}, time.Now()), a)
	}
}

// brokeSinceArrival reports whether a syntax error has ended a block, to which this call's
// input may belong, too late for its sender to know.
func (t *toolset) brokeSinceArrival(ctx context.Context, s *replSession) (broke bool) {
	arrived, _ := ctx.Value(arrivalKey{}).(time.Time)
	t.locked(func() { broke = s.brokenAt.After(arrived) })
	return broke
}

// beginInput forgets what a caller has declared of the status. An input that waits also
// begins anew what get_full_output gives.
func (t *toolset) beginInput(ctx context.Context, s *replSession, in entry) error {
	if in.wait == 0 {
		return nil
	}
	info, err := t.Describe(ctx, s.id)
	t.locked(func() {
		s.declared = ""
		if n := len(info.History); n > 0 {
			s.earlierCommands = info.History[n-1].Number
		}
	})
	return err
}

// errorWords are what repl-mcp takes for a failure, wherever they stand in the output.
var errorWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(error|exception):`) })

// judge marks the answer as a failure if the output names an error, or if the REPL says that
// the code has raised one. A shell's exit status is no failure.
func judge(answer fields, config replConfig, info api.Session, reply api.Reply) {
	raised := languageOf(info.Preset).raises() && reply.State == api.Done && adapter.Failed(reply.Status)
	if reply.Exit == nil {
		raised = matches(languageOf(config.Type).exception, reply.Output)
	}
	named := errorWords().MatchString(reply.Output)
	if config.Type == "node" {
		named = strings.Contains(strings.ToLower(reply.Output), "error:")
	}
	if raised || named {
		answer["success"], answer["error"] = false, commandFailed
	} else {
		answer["hint"] = "Show rawOutput to the user. It is plain text already"
	}
}

// live refuses a session that has ended, which eval would start again.
func (t *toolset) live(ctx context.Context, s *replSession) (api.Session, error) {
	info, err := t.Describe(ctx, s.id)
	if err == nil && !info.Live {
		err = fmt.Errorf("session %s is terminated (%s): create another", s.name, adapter.Outcome(info.Status))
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
		warn(result, reply.Warning)
	}
	return result
}

// question is the reply when no prompt has come.
func question(s *replSession, kind string, reply api.Reply) fields {
	problem := "No prompt came before the timeout, and the command is still running"
	if reply.State == api.Input {
		problem = "The session waits for input, but not at a known prompt, so the timeout would pass"
	}
	return fields{
		"success": false, "error": "Timeout - LLM guidance needed", "rawOutput": "", "questionType": kind, "canContinue": true,
		"context": fields{"sessionId": s.name, "rawOutput": rawOutput(reply), "timeoutError": problem},
		"question": problem + ". Look at context.rawOutput. What should happen next? " +
			"If it ends in a prompt, teach that with set_session_ready. If it asks something, answer with send_input_to_session. " +
			"If it is at work, call wait_for_session. If it is stuck, use send_signal_to_session, or give up with mark_session_failed.",
	}
}
