package pwshrepl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

// A scriptCall is a call of the pwsh tool, ready to run.
type scriptCall struct {
	values fields // These go to the glue.
	key    string // This is the result's key in the cache.
	title  string // This stands for the code wherever a person sees it.
	// environment is a venv or a conda name, or "".
	environment string
	timeout     time.Duration
}

func (t *toolset) pwsh(ctx context.Context, a mcptool.Arguments) (string, error) {
	if strings.TrimSpace(a.Text("script")+a.Text("mode")) == "" {
		return "", errors.New("either 'script' or 'mode' must be provided")
	}
	dispose, delay, err := disposalOf(a)
	if err != nil {
		return "", err
	}
	s, err := t.lockSession(ctx, a, true)
	if err != nil {
		return "", err
	}
	t.keep(s)
	if dispose {
		defer t.disposeAfter(ctx, s, delay)
	}
	var ignored string
	if len(a.Object("kwargs")) > 0 && strings.TrimSpace(a.Text("mode")) == "" {
		ignored = "[kwargs was not used, because it has the parameters of a mode.]"
	}
	if s.id == "" && len(s.jobs) == 0 && s.name != defaultSession {
		s.environment = a.Text("environment") // Nothing has run in it yet.
	}
	script, err := t.prepare(ctx, s, a)
	if err != nil || a.Flag("runInBackground") {
		defer s.lock.Release()
		var text string
		if err == nil {
			text, err = t.startJob(ctx, s, script)
		}
		return adapter.JoinLines(text, ignored), err
	}
	said, err := t.start(ctx, s)
	for _, job := range s.jobs {
		if err == nil && !job.cached {
			said = adapter.JoinLines(said, t.cacheIfEnded(ctx, s, job))
		}
	}
	id := s.id
	s.lock.Release()
	if err != nil {
		return "", err
	}
	text, err := t.evaluate(ctx, s, id, script)
	return adapter.JoinLines(said, text, ignored), err
}

func (t *toolset) prepare(ctx context.Context, s *session, a mcptool.Arguments) (script scriptCall, err error) {
	mode, kwargs := strings.TrimSpace(a.Text("mode")), fields(a.Object("kwargs"))
	script = scriptCall{
		key: a.Text("name"), title: a.Text("script"),
		environment: cmp.Or(a.Text("environment"), s.environment), timeout: a.Seconds("timeoutSeconds", t.timeout),
	}
	script.values = fields{"Script": a.Text("script"), "Mode": mode, "Name": a.Text("name"), "Parameters": kwargs}
	if mode != "" {
		script.title = commandLine(mode, a.Text("script"), kwargs)
	}
	if usesLoadedModules.MatchString(script.title) {
		script.values["OwnModules"] = ownModules()
	}
	switch {
	case strings.TrimSpace(script.key) != "":
	case a.Flag("runInBackground"):
		script.key = fmt.Sprintf("bg_%d", t.unnamedJobs.Add(1))
	default:
		s.calls++
		script.key = fmt.Sprintf("pwsh_%d", s.calls)
	}
	script.values["Key"], script.values["Counter"] = script.key, s.calls
	if script.environment != "" && !a.Flag("runInBackground") {
		activation, err := t.activation(ctx, s, script.environment)
		if err != nil {
			return script, err
		}
		script.values["Programs"], script.values["Env"] = activation.Programs, []string(activation.Env)
	}
	return script, t.audit("EXECUTE", s.name, script.title)
}

// activation looks for an environment from the server's directory, and then from the session's.
func (t *toolset) activation(ctx context.Context, s *session, environment string) (api.Activation, error) {
	activation, err := t.Activation(ctx, api.ActivationRequest{Environment: environment})
	if err == nil || s.id == "" {
		return activation, err
	}
	info, unknown := t.Describe(ctx, s.id)
	if unknown != nil {
		return activation, err
	}
	return t.Activation(ctx, api.ActivationRequest{Environment: environment, Cwd: info.WorkingDir})
}

// evaluate waits to the script's end, or until it asks for more input than it has.
func (t *toolset) evaluate(ctx context.Context, s *session, id string, script scriptCall) (string, error) {
	waiting := api.Waiting{Wait: api.Forever, EndOnCancel: true}
	reply, err := t.Eval(ctx, api.EvalRequest{
		Start: api.Start{Timeout: &script.timeout}, Waiting: waiting,
		Session: id, Code: glueCall(script.values), Title: script.title,
	}, nil)
	if adapter.IsKind(err, api.Busy) {
		return "", errors.New("nothing was run, because an earlier script in this session waits for input: answer it with stdio, or use another sessionId")
	}
	if err != nil {
		return "", err
	}
	text, status, err := t.feed(ctx, s, reply, waiting)
	if err != nil {
		return "", err
	}
	return t.conclude(ctx, id, text, status, script.timeout), nil
}

// conclude makes a reply of a script's output and status. What has cut the script short comes first.
func (t *toolset) conclude(ctx context.Context, id, output string, status api.Status, timeout time.Duration) string {
	var cause, sections, note string
	// A terminating error has the status 1. It skips the glue's end, as a timeout does.
	mayBeCutShort := status.State == api.Timeout || (status.State == api.Done && status.Exit != nil && *status.Exit == 1)
	if mayBeCutShort && !status.Restarted && t.atPrompt(ctx, id) {
		var err error
		cause, sections, err = t.ask(ctx, id, "Conclude", "collecting the script's errors")
		if err != nil {
			sections = fmt.Sprintf("[The script's errors could not be collected: %v]", err)
		}
	}
	switch {
	case status.State == api.Timeout && timeout > 0:
		cause = fmt.Sprintf("Script execution timeout after %v seconds.\nIt timed out, and was ended with all that it started.", timeout.Seconds())
	case status.State == api.Timeout:
		cause = "Script execution timeout.\nIt timed out, and was ended with all that it started."
	case status.State == api.Input:
		note = "[The script waits for input: answer it with stdio.]"
	case status.State == api.Running:
		note = "[The script is still running: stdio gives its further output.]"
	case status.State == api.Done && adapter.Failed(status):
		note = "[" + adapter.Outcome(status) + "]"
	}
	if cause != "" {
		cause = "Error: " + adapter.Clip(cause)
	}
	return adapter.JoinLines(cause, strings.TrimRightFunc(output, unicode.IsSpace), sections, note, adapter.Aftermath(status))
}
