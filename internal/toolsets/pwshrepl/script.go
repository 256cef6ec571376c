package pwshrepl

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

// A scriptCall is a call of the pwsh tool, ready to run.
type scriptCall struct {
	values  fields // These go to the glue.
	key     string // This is the result's key in the cache.
	title   string // This stands for the code wherever a person sees it.
	dir     string // This is the session's directory, or "" for the client's.
	timeout time.Duration
}

func (t *toolset) pwsh(ctx context.Context, a mcptool.Arguments) (string, error) {
	if strings.TrimSpace(a.Text("script")) == "" && a.Text("mode") == "" {
		return "", errors.New("script or mode is needed")
	}
	if len(a.Object("kwargs")) > 0 && a.Text("mode") == "" {
		return "", errors.New("kwargs are the parameters of mode: give mode too")
	}
	s, err := t.lockSession(ctx, a, true)
	if err != nil {
		return "", err
	}
	script, err := t.prepare(ctx, s, a)
	if err != nil || a.Flag("runInBackground") {
		defer s.lock.Release()
		if err != nil {
			return "", err
		}
		return t.startJob(ctx, s, script, a)
	}
	said, err := t.start(ctx, s)
	for name, job := range s.jobs {
		if err == nil && !job.cached {
			said = adapter.JoinLines(said, t.cacheIfEnded(ctx, s, name, job))
		}
	}
	id := s.id
	s.lock.Release()
	if err != nil {
		return "", err
	}
	text, err := t.evaluate(ctx, s, id, script)
	return cmp.Or(adapter.JoinLines(said, text), "(no output)"), err
}

func (t *toolset) prepare(ctx context.Context, s *session, a mcptool.Arguments) (script scriptCall, err error) {
	kwargs := fields(a.Object("kwargs"))
	script = scriptCall{key: a.Text("name"), title: a.Text("script"), timeout: a.Seconds("timeoutSeconds", t.timeout)}
	if a.Text("mode") != "" {
		call, _ := json.Marshal(fields{"mode": a["mode"], "name": a["name"], "kwargs": kwargs}) // It came as JSON, so this cannot fail.
		script.title = adapter.JoinLines("# "+string(call), script.title)
	}
	if script.key == "" {
		s.calls++
		script.key = fmt.Sprintf("pwsh_%d", s.calls)
	}
	script.values = fields{"Script": a.Text("script"), "Mode": a.Text("mode"), "Name": a.Text("name"), "Key": script.key, "Parameters": kwargs}
	if s.id != "" {
		if info, err := t.Describe(ctx, s.id); err == nil && info.Live {
			script.dir = info.WorkingDir
		}
	}
	if a.Text("environment") != "" && !a.Flag("runInBackground") {
		activation, err := t.Activation(ctx, api.ActivationRequest{Environment: a.Text("environment"), Cwd: script.dir})
		if err != nil {
			return script, err
		}
		script.values["Programs"], script.values["Env"] = activation.Programs, []string(activation.Env)
	}
	return script, t.audit(s, script.title)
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
	return adapter.JoinLines(text, scriptEnd(status, script.timeout)), err
}

func scriptEnd(status api.Status, timeout time.Duration) string {
	var note string
	switch {
	case status.State == api.Timeout && timeout > 0:
		note = fmt.Sprintf("[Timeout: the script timed out after %v seconds. It was ended, with all that it started.]", timeout.Seconds())
	case status.State == api.Timeout:
		note = "[Timeout: the script was ended, with all that it started.]"
	case status.State == api.Input:
		note = "[The script waits for input: answer it with stdio.]"
	case status.State == api.Running:
		note = "[The script is still running: stdio gives its further output.]"
	case status.State == api.Done && adapter.Failed(status):
		note = "[" + adapter.Outcome(status) + "]"
	}
	return adapter.JoinLines(note, adapter.Aftermath(status))
}
