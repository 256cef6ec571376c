package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/presets"
)

// firstTimeout is doubled for as long as it expires before the command's child has started.
const firstTimeout = time.Second

// A replCheck evaluates a preset's own code.
type replCheck struct {
	kind string
	// needs names the keys of the code, and has reports whether a preset has them.
	needs string
	has   func(presets.Doctor) bool
	// hooked means that only a hook can keep the guarantee.
	hooked bool
	run    func(context.Context, *replSubject) (string, error)
}

// replChecks are in the order of the report. The one most likely to cost the REPL its life is last.
var replChecks = []replCheck{
	{"status", "set, get and fail", func(d presets.Doctor) bool { return d.Set != "" && d.Get != "" && d.Fail != "" }, true, checkStatus},
	{"long-line", "print", func(d presets.Doctor) bool { return d.Print != "" }, false, checkPrintedLine},
	{"question", "ask", func(d presets.Doctor) bool { return d.Ask != "" }, true, checkAskedQuestion},
	{"timeout", "set, get, and spawn or hang", func(d presets.Doctor) bool { return d.Set != "" && d.Get != "" && d.Spawn+d.Hang != "" }, false, checkTimeout},
}

// A replSubject is a preset under examination. Its checks share a session until one fails.
type replSubject struct {
	bed    *testbed
	preset *presets.Preset
	// session is nil while there is none.
	*session
	cannotStart bool
	// warning is the first that the current check has had, such as of a start-up file that was left out.
	warning string
}

func (r *replSubject) check(ctx context.Context, check replCheck) (string, error) {
	switch {
	case check.hooked && r.preset.Trigger == "":
		return "", notChecked{errors.New("the preset has no hook, and so no exit status")}
	case !check.has(r.preset.Doctor):
		return "", notChecked{fmt.Errorf("the preset's [doctor] table needs %s", check.needs)}
	case r.cannotStart:
		return "", notChecked{errors.New("the REPL does not start")}
	}
	if r.session == nil {
		if err := r.open(ctx); err != nil {
			_, skipped := errors.AsType[notChecked](err)
			r.cannotStart = !skipped
			return "", err
		}
	}
	r.warning = ""
	detail, err := check.run(ctx, r)
	if err != nil {
		r.end(ctx)
	}
	if r.warning != "" {
		detail += "; warning: " + r.warning
	}
	return detail, err
}

func (r *replSubject) open(ctx context.Context) error {
	s, err := r.bed.newSession()
	if err != nil {
		return err
	}
	r.session = s
	request := api.EvalRequest{Start: s.start, Waiting: waiting(ctx, ""), Preset: r.preset.Name, New: true, Open: true}
	err = s.call(func(stream *client.Stream) (api.Reply, error) { return s.daemon.Eval(ctx, request, stream) })
	if err == nil || s.ID == "" {
		return err
	}
	// Once the REPL has run, an error may quote what it printed.
	failure := mismatch{expected: "the REPL starts and shows its prompt", got: "no prompt", private: err.Error()}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTime)
	defer cancel()
	if s.wait(ctx, api.Waiting{}) == nil {
		failure.got, failure.private = s.status(), failure.private+"\n"+s.reply.Output
		if s.reply.State == api.Input {
			failure.hint = "a start-up file may be asking a question, which the doctor cannot answer: turn it off while you check"
		}
	}
	return failure
}

func (r *replSubject) end(ctx context.Context) {
	if r.session != nil {
		r.session.end(ctx)
		r.session = nil
	}
}

// eval replies at a question only if the code is the preset's ask. Elsewhere than on
// Linux, code that is merely slow could pass for one.
func (r *replSubject) eval(ctx context.Context, code string, timeout time.Duration) error {
	request := api.EvalRequest{Start: api.Start{Timeout: &timeout}, Waiting: waiting(ctx, ""), Session: r.ID, Code: code}
	request.IgnoreInput = code != r.preset.Doctor.Ask
	err := r.call(func(stream *client.Stream) (api.Reply, error) { return r.daemon.Eval(ctx, request, stream) })
	r.warning = cmp.Or(r.warning, r.reply.Warning)
	if err != nil && ctx.Err() == nil {
		return mismatch{expected: "the REPL takes code", got: "an error", private: err.Error()}
	}
	return err
}

// evalExactly wants the code of the key to end with a status, or only to end if there is no hook.
func (r *replSubject) evalExactly(ctx context.Context, key, code string, status int) error {
	if err := r.eval(ctx, code, helperLife); err != nil {
		return err
	}
	hooked := r.preset.Trigger != ""
	switch {
	case r.reply.Restarted:
		return r.unexpected("the same REPL runs the preset's %s", key)
	case !hooked && r.reply.State != api.Done:
		return r.unexpected("state=done for the preset's %s", key)
	case hooked && !r.endedWith(status):
		return r.unexpected("state=done exit=%d, not guessed, for the preset's %s", status, key)
	}
	return nil
}

// keptValue leaves room for a frame around the value, as a start-up file can ask of sqlite3.
var keptValue = regexp.MustCompile(`(?m)(?:^|[^\w.:-])42(?:$|[^\w.:-])`)

func (r *replSubject) expectVariableKept(ctx context.Context) error {
	if err := r.evalExactly(ctx, "get", r.preset.Doctor.Get, 0); err != nil {
		return err
	}
	if !keptValue.MatchString(r.reply.Output) {
		return r.unexpected("the variable is kept, so that the preset's get prints 42")
	}
	return nil
}

func checkStatus(ctx context.Context, r *replSubject) (string, error) {
	code := r.preset.Doctor
	failure := cmp.Or(code.FailStatus, 1)
	if err := r.evalExactly(ctx, "set", code.Set, 0); err != nil {
		return "", err
	}
	if err := r.evalExactly(ctx, "fail", code.Fail, failure); err != nil {
		return "", err
	}
	return fmt.Sprintf("exit=0 and exit=%d, neither guessed", failure), r.expectVariableKept(ctx)
}

func checkPrintedLine(ctx context.Context, r *replSubject) (string, error) {
	if err := r.evalExactly(ctx, "print", strings.ReplaceAll(r.preset.Doctor.Print, "{text}", longLine()), 0); err != nil {
		return "", err
	}
	return longLineIsWhole, r.expectLongLine()
}

func checkAskedQuestion(ctx context.Context, r *replSubject) (string, error) {
	if err := r.eval(ctx, r.preset.Doctor.Ask, helperLife); err != nil {
		return "", err
	}
	return questionIsAnswered, r.answerQuestion(ctx)
}

func checkTimeout(ctx context.Context, r *replSubject) (string, error) {
	code := r.preset.Doctor
	if err := r.evalExactly(ctx, "set", code.Set, 0); err != nil {
		return "", err
	}
	if code.Spawn == "" {
		if err := r.expire(ctx, code.Hang, firstTimeout); err != nil {
			return "", err
		}
		return "it ended the code, and kept the variables", r.expectVariableKept(ctx)
	}
	if err := r.rehearseSpawn(ctx); err != nil {
		return "", err
	}
	for timeout := firstTimeout; !exists(r.leash.started()); timeout *= 2 {
		if err := r.expire(ctx, code.Spawn, timeout); err != nil {
			return "", err
		}
	}
	if err := r.expectChildGone(ctx, "a timeout ends the command's child"); err != nil {
		return "", err
	}
	return "it ended the code and its child, and kept the variables", r.expectVariableKept(ctx)
}

// rehearseSpawn runs a child that ends at once. That shows that the code works, and
// lets the REPL load and compile what it needs before a timeout runs.
func (r *replSubject) rehearseSpawn(ctx context.Context) error {
	r.leash.pull()
	if err := r.evalExactly(ctx, "spawn", r.preset.Doctor.Spawn, 0); err != nil {
		return err
	}
	if os.Remove(r.leash.started()) != nil {
		return r.unexpected("the preset's spawn starts a child")
	}
	return r.leash.extend()
}

func (r *replSubject) expire(ctx context.Context, code string, timeout time.Duration) error {
	if err := r.eval(ctx, code, timeout); err != nil {
		return err
	}
	if r.reply.State != api.Timeout || r.reply.Restarted {
		return r.unexpected("state=timeout after %v, without a restart", timeout)
	}
	return nil
}
