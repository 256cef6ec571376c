package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/render"
)

const (
	// maxText is the most that the adapter itself puts in a reply.
	maxText = 16_000
	// maxCached is how much of each stream's end is cached. Both must fit in
	// api.MaxInput as base64.
	maxCached = 2 << 20
	// answerWait is how long stdio waits for a process to answer what it is sent.
	answerWait = time.Second
)

// A pwshJob is a background process.
type pwshJob struct {
	id, script string
	cached     bool
	// unfinished is each stream's last line, while it lacks its end and a filter
	// may yet match it.
	unfinished map[string][]byte
}

func (t *pwshREPL) startJob(ctx context.Context, s *pwshSession, script pwshScript, a arguments) (string, error) {
	if old := s.jobs[script.key]; old != nil {
		if info, err := t.describe(ctx, old.id); err == nil && info.Live {
			return "", fmt.Errorf("the background process %q is still running: stop it with stdio, or choose another name", script.key)
		}
	}
	request := api.RunRequest{
		Start:   api.Start{Cwd: script.dir, Environment: a.text("environment"), Env: []string{"NO_COLOR=1"}},
		Command: a.text("script"), Shell: "pwsh", Modules: true, Background: true,
	}
	if a.text("mode") != "" || t.modules != nil {
		script.values["Background"], script.values["Modules"] = true, t.modules
		request.Command = "# " + render.OneLine(script.title, maxLabel) + "\n" + pwshCall(script.values)
	}
	// Once it has started it must be recorded, whether or not the caller stays.
	ctx = context.WithoutCancel(ctx)
	reply, err := t.Run(ctx, request, nil)
	if isKind(err, api.NoProgram) {
		request.Shell = "powershell"
		if again, other := t.Run(ctx, request, nil); other == nil {
			reply, err = again, nil
		}
	}
	if err != nil {
		return "", err
	}
	s.jobs[script.key] = &pwshJob{id: reply.ID, script: clipped(script.title), unfinished: map[string][]byte{}}
	info, err := t.describe(ctx, reply.ID)
	return fmt.Sprintf("Background process '%s' started (PID %d). Read it with pwsh_output; write to it or stop it with stdio.",
		render.OneLine(script.key, maxLabel), info.PID), err
}

func (s *pwshSession) job(name string) (*pwshJob, error) {
	if job := s.jobs[name]; job != nil {
		return job, nil
	}
	known := render.OneLine(strings.Join(slices.Sorted(maps.Keys(s.jobs)), ", "), maxLabel)
	return nil, fmt.Errorf("background process %.80q not found in session %.80q, which has: %s", name, s.name, cmp.Or(known, "none"))
}

func (t *pwshREPL) output(ctx context.Context, a arguments) (string, error) {
	var filter *regexp.Regexp
	if a.text("filter") != "" {
		var err error
		if filter, err = regexp.Compile(a.text("filter")); err != nil {
			return "", fmt.Errorf("filter is not a valid regular expression (RE2 syntax): %w", err)
		}
	}
	s, err := t.session(ctx, a, false)
	if err != nil {
		return "", err
	}
	defer s.turn.release()
	job, err := s.job(a.text("name"))
	if err != nil {
		return "", err
	}
	return t.report(ctx, s, a.text("name"), job, filter, true)
}

func (t *pwshREPL) stdio(ctx context.Context, a arguments) (string, error) {
	name, data, read := a.text("name"), a.text("data"), get(a, "readOutput", true)
	s, err := t.session(ctx, a, name == "")
	if err != nil {
		return "", err
	}
	defer s.turn.release()
	if name == "" {
		return t.ownStdio(ctx, s, a)
	}
	job, err := s.job(name)
	if err != nil {
		return "", err
	}
	var sent api.Reply
	if data != "" || a.flag("close") {
		request := api.SendRequest{Target: api.Target{ID: job.id}, Text: []byte(data), EOF: a.flag("close"), Quiet: true}
		if read || a.flag("stop") {
			request.Wait = answerWait
		}
		if sent, err = t.Send(ctx, request, nil); err != nil && !a.flag("stop") {
			// One that has ended still has its state and last output to give.
			if info, unknown := t.describe(ctx, job.id); unknown != nil || info.Live {
				return "", err
			}
			if data != "" {
				sent.Warning = "The data was not sent, because the process has ended."
			}
		}
	}
	if a.flag("stop") {
		if sent, err = t.end(ctx, job.id); err != nil {
			return "", err
		}
	}
	text, err := t.report(ctx, s, name, job, nil, read)
	return joinLines(text, aftermath(api.Status{Survivors: sent.Survivors, Warning: sent.Warning})), err
}

// report gives a process's state, and perhaps its new output.
func (t *pwshREPL) report(ctx context.Context, s *pwshSession, name string, job *pwshJob, filter *regexp.Regexp, read bool) (string, error) {
	// The state comes first, so that all the output of one that has ended follows.
	status, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: job.id}, Quiet: true}, nil)
	if err != nil {
		return "", err
	}
	state := map[string]string{api.Done: "completed, " + outcome(status.Status), api.Input: "running, waiting for input"}[status.State]
	text := fmt.Sprintf("Process '%s': %s", render.OneLine(name, maxLabel), cmp.Or(state, status.State))
	for _, stream := range []string{"stdout", "stderr"} {
		if !read {
			break
		}
		output, err := t.unread(ctx, job, stream, filter)
		if err != nil {
			return "", err
		}
		if output != "" {
			text = joinLines(text, "=== "+stream+" ===", output)
		}
	}
	return joinLines(text, t.cacheIfEnded(ctx, s, name, job)), nil
}

func (t *pwshREPL) unread(ctx context.Context, job *pwshJob, stream string, filter *regexp.Regexp) (string, error) {
	request := api.ReadRequest{Target: api.Target{ID: job.id}, Stream: stream, Waiting: api.Waiting{Whole: filter != nil}}
	matches := lineFilter{pattern: filter, line: job.unfinished[stream]}
	reply, err := t.Read(ctx, request, &client.Stream{Output: matches.add})
	if filter == nil {
		delete(job.unfinished, stream)
		return outputOf(reply, byCommandLine), err
	}
	text := matches.finish()
	job.unfinished[stream] = matches.line
	return text, err
}

// A lineFilter keeps the first lines that match, and counts the rest.
type lineFilter struct {
	pattern    *regexp.Regexp
	line, kept []byte
	more       int
}

func (f *lineFilter) add(_ api.FrameKind, data []byte) error {
	for part := range bytes.Lines(data) {
		text, ended := bytes.CutSuffix(part, []byte("\n"))
		if f.line = append(f.line, text[:min(len(text), maxCached-len(f.line))]...); ended {
			f.endLine()
		}
	}
	return nil
}

func (f *lineFilter) endLine() {
	if f.pattern.Match(f.line) {
		if line := clipped(string(f.line)); f.more == 0 && len(f.kept)+len(line) < maxText {
			f.kept = append(f.kept, line+"\n"...)
		} else {
			f.more++
		}
	}
	f.line = f.line[:0]
}

func (f *lineFilter) finish() string {
	if len(f.line) > 0 && f.pattern.Match(f.line) {
		f.endLine()
	}
	if f.more > 0 {
		return fmt.Sprintf("%s[… %d more lines match; Get-BackgroundData gives them once the process has ended]", f.kept, f.more)
	}
	return string(f.kept)
}

// cacheIfEnded returns a note if it could not cache the output. A later call tries again.
func (t *pwshREPL) cacheIfEnded(ctx context.Context, s *pwshSession, name string, job *pwshJob) (note string) {
	info, err := t.describe(ctx, job.id)
	if err != nil || job.cached || (info.Live && info.State != api.Done) {
		return ""
	}
	entry := fields{"Script": job.script, "Timestamp": info.Created.Format(time.RFC3339Nano)}
	if info.Exit != nil {
		entry["ExitCode"] = *info.Exit
	}
	said, err := t.start(ctx, s)
	if repl, err := t.describe(ctx, s.id); err == nil && repl.Live && !repl.AtPrompt {
		return said
	}
	for key, stream := range map[string]string{"Output": "stdout", "Error": "stderr"} {
		if err == nil {
			entry[key], err = t.lines(ctx, job.id, stream)
		}
	}
	var reply api.Reply
	if err == nil {
		reply, err = t.Eval(ctx, api.EvalRequest{
			Start: api.Start{Timeout: new(time.Minute)}, Waiting: api.Waiting{Wait: usualWait * time.Second}, Session: s.id,
			Code: pwshCall(fields{"Key": name, "Store": entry}), Title: "# caching the output of " + render.OneLine(name, maxLabel),
		}, nil)
	}
	if job.cached = err == nil && !failed(reply.Status); job.cached || isKind(err, api.Busy) {
		return joinLines(said, aftermath(reply.Status))
	}
	return joinLines(said, fmt.Sprintf("[The output of %.80q could not be cached: %v]", name, cmp.Or(err, fmt.Errorf("%s %s", reply.State, reply.Output))))
}

// lines is the end of one stream, for the cache.
func (t *pwshREPL) lines(ctx context.Context, id, stream string) (any, error) {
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
