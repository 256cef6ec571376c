package pwshrepl

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

const (
	// maxText is the most that this toolset itself puts in a reply.
	maxText = 16_000
	// maxCached is how much of each stream's end is cached. Both must fit in
	// api.MaxInput as base64.
	maxCached = 2 << 20
	// answerWait is how long stdio waits for a process to answer what it is sent.
	answerWait = time.Second
	// cacheWait is how long a call waits for the REPL to cache a process's output.
	cacheWait = 30 * time.Second
)

// A job is a background process.
type job struct {
	id, script string
	cached     bool
}

func (t *toolset) startJob(ctx context.Context, s *session, script scriptCall, a mcptool.Arguments) (string, error) {
	if old := s.jobs[script.key]; old != nil {
		if info, err := t.Describe(ctx, old.id); err == nil && info.Live {
			return "", fmt.Errorf("the background process %q is still running: stop it with stdio, or choose another name", script.key)
		}
	}
	request := api.RunRequest{
		Start:   api.Start{Cwd: script.dir, Environment: a.Text("environment"), Env: []string{"NO_COLOR=1"}},
		Command: a.Text("script"), Shell: "pwsh", Modules: true, Background: true,
	}
	if a.Text("mode") != "" || t.modules != nil {
		script.values["Background"], script.values["Modules"] = true, t.modules
		request.Command = "# " + render.OneLine(script.title, adapter.MaxLabel) + "\n" + glueCall(script.values)
	}
	// Once it has started it must be recorded, whether or not the caller stays.
	ctx = context.WithoutCancel(ctx)
	reply, err := t.Run(ctx, request, nil)
	if adapter.IsKind(err, api.NoProgram) {
		request.Shell = "powershell"
		if again, other := t.Run(ctx, request, nil); other == nil {
			reply, err = again, nil
		}
	}
	if err != nil {
		return "", err
	}
	s.jobs[script.key] = &job{id: reply.ID, script: adapter.Clip(script.title)}
	info, err := t.Describe(ctx, reply.ID)
	return fmt.Sprintf("Background process '%s' started (PID %d). Read it with pwsh_output; write to it or stop it with stdio.",
		render.OneLine(script.key, adapter.MaxLabel), info.PID), err
}

func (s *session) job(name string) (*job, error) {
	if job := s.jobs[name]; job != nil {
		return job, nil
	}
	known := render.OneLine(strings.Join(slices.Sorted(maps.Keys(s.jobs)), ", "), adapter.MaxLabel)
	return nil, fmt.Errorf("background process %.80q not found in session %.80q, which has: %s", name, s.name, cmp.Or(known, "none"))
}

func (t *toolset) output(ctx context.Context, a mcptool.Arguments) (string, error) {
	s, err := t.lockSession(ctx, a, false)
	if err != nil {
		return "", err
	}
	defer s.lock.Release()
	job, err := s.job(a.Text("name"))
	if err != nil {
		return "", err
	}
	return t.report(ctx, s, a.Text("name"), job, a.Text("filter"), true)
}

func (t *toolset) stdio(ctx context.Context, a mcptool.Arguments) (string, error) {
	name, data, read := a.Text("name"), a.Text("data"), mcptool.Get(a, "readOutput", true)
	s, err := t.lockSession(ctx, a, name == "")
	if err != nil {
		return "", err
	}
	defer s.lock.Release()
	if name == "" {
		return t.ownStdio(ctx, s, a)
	}
	job, err := s.job(name)
	if err != nil {
		return "", err
	}
	var sent api.Reply
	if data != "" || a.Flag("close") {
		request := api.SendRequest{Target: api.Target{ID: job.id}, Text: []byte(data), EOF: a.Flag("close"), Quiet: true}
		if read || a.Flag("stop") {
			request.Wait = answerWait
		}
		sent, err = t.Send(ctx, request, nil)
		if err != nil && !a.Flag("stop") {
			// One that has ended still has its state and last output to give.
			if info, unknown := t.Describe(ctx, job.id); unknown != nil || info.Live {
				return "", err
			}
			if data != "" {
				sent.Warning = "The data was not sent, because the process has ended."
			}
		}
	}
	if a.Flag("stop") {
		sent, err = t.End(ctx, job.id)
		if err != nil {
			return "", err
		}
	}
	text, err := t.report(ctx, s, name, job, "", read)
	return adapter.JoinLines(text, adapter.Aftermath(api.Status{Survivors: sent.Survivors, Warning: sent.Warning})), err
}

// report gives a process's state, and perhaps its new output.
func (t *toolset) report(ctx context.Context, s *session, name string, job *job, filter string, read bool) (string, error) {
	// The state comes first, so that all the output of one that has ended follows.
	status, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: job.id}, Quiet: true}, nil)
	if err != nil {
		return "", err
	}
	state := map[string]string{api.Done: "completed, " + adapter.Outcome(status.Status), api.Input: "running, waiting for input"}[status.State]
	text := fmt.Sprintf("Process '%s': %s", render.OneLine(name, adapter.MaxLabel), cmp.Or(state, status.State))
	for _, stream := range []string{"stdout", "stderr"} {
		if !read {
			break
		}
		output, err := t.unread(ctx, job, stream, filter)
		if err != nil {
			return "", err
		}
		if output != "" {
			text = adapter.JoinLines(text, "=== "+stream+" ===", output)
		}
	}
	return adapter.JoinLines(text, t.cacheIfEnded(ctx, s, name, job)), nil
}

// unread returns a stream's new output, or the lines of it that match a filter.
func (t *toolset) unread(ctx context.Context, job *job, stream, filter string) (string, error) {
	reply, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: job.id}, Stream: stream, Filter: filter}, nil)
	if filter == "" {
		return adapter.Output(reply), err
	}
	return render.Output(reply, func(api.Omission) string { return "Get-BackgroundData, once the process has ended" }), err
}

// cacheIfEnded puts an ended process's output in the session's cache. It returns a note
// if it could not, and a later call then tries again.
func (t *toolset) cacheIfEnded(ctx context.Context, s *session, name string, job *job) (note string) {
	info, err := t.Describe(ctx, job.id)
	if err != nil || job.cached || (info.Live && info.State != api.Done) {
		return ""
	}
	entry := fields{"Script": job.script, "Timestamp": info.Created.Format(time.RFC3339Nano)}
	if info.Exit != nil {
		entry["ExitCode"] = *info.Exit
	}
	said, err := t.start(ctx, s)
	if repl, err := t.Describe(ctx, s.id); err == nil && repl.Live && !repl.AtPrompt {
		return said
	}
	for key, stream := range map[string]string{"Output": "stdout", "Error": "stderr"} {
		if err == nil {
			entry[key], err = t.streamEnd(ctx, job.id, stream)
		}
	}
	var reply api.Reply
	if err == nil {
		reply, err = t.Eval(ctx, api.EvalRequest{
			Start: api.Start{Timeout: new(time.Minute)}, Waiting: api.Waiting{Wait: cacheWait}, Session: s.id,
			Code: glueCall(fields{"Key": name, "Store": entry}), Title: "# caching the output of " + render.OneLine(name, adapter.MaxLabel),
		}, nil)
	}
	job.cached = err == nil && !adapter.Failed(reply.Status)
	if job.cached || adapter.IsKind(err, api.Busy) {
		return adapter.JoinLines(said, adapter.Aftermath(reply.Status))
	}
	return adapter.JoinLines(said, fmt.Sprintf("[The output of %.80q could not be cached: %v]", name, cmp.Or(err, fmt.Errorf("%s %s", reply.State, reply.Output))))
}

// streamEnd returns the end of one stream, for the cache.
func (t *toolset) streamEnd(ctx context.Context, id, stream string) (any, error) {
	var text []byte
	var total int
	_, err := t.Logs(ctx, api.LogsRequest{Target: api.Target{ID: id}, Stream: stream}, &client.Stream{Output: func(_ api.FrameKind, data []byte) error {
		text, total = append(text, data...), total+len(data)
		text = text[max(0, len(text)-maxCached):]
		return nil
	}})
	if total == 0 {
		return []string{}, err
	}
	if total > len(text) {
		text = text[bytes.IndexByte(text, '\n')+1:]
		text = fmt.Appendf(nil, "[… %d earlier bytes are only in paddock logs %s]\n%s", total-len(text), id, text)
	}
	return strings.TrimSuffix(string(text), "\n"), err
}
