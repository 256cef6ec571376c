package pwshrepl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

const (
	// maxText is the most that this toolset itself puts in a reply.
	maxText = 16_000
	// answerWait is how long stdio waits for a process to answer what it is sent.
	answerWait = time.Second
)

// A job is a background process.
type job struct {
	id, name, script string
	cached           bool
}

// label is the job's name as a reply has it.
func (j *job) label() string { return "'" + render.OneLine(j.name, adapter.MaxLabel) + "'" }

// hasEnded reports whether a job's script is over. What that has started may live on.
func hasEnded(info api.Session) bool { return !info.Live || info.State == api.Done }

func (t *toolset) isRunning(ctx context.Context, job *job) bool {
	info, err := t.Describe(ctx, job.id)
	return err == nil && info.Live
}

func (t *toolset) startJob(ctx context.Context, s *session, script scriptCall) (string, error) {
	if old := s.jobs[script.key]; old != nil && t.isRunning(ctx, old) {
		return "", fmt.Errorf("the background process %s already exists and is still running: stop it with stdio, or choose another name", old.label())
	}
	if t.atPrompt(ctx, s.id) {
		changes, _, err := t.ask(ctx, s.id, "Variables", "reading the environment for a background process")
		if err != nil {
			return "", fmt.Errorf("cannot read the session's environment: %w", err)
		}
		s.variables = strings.FieldsFunc(changes, func(r rune) bool { return r == 0 })
	}
	script.values["Background"], script.values["Modules"] = true, configuredModules()
	request := api.RunRequest{
		Start:   api.Start{Environment: script.environment, Env: append([]string{"NO_COLOR=1"}, s.variables...)},
		Command: "# " + render.OneLine(script.title, adapter.MaxLabel) + "\n" + jobCall(script.values), Background: true,
	}
	// Once it has started it must be recorded, whether or not the caller stays.
	ctx = context.WithoutCancel(ctx)
	reply, err := t.runPowerShell(ctx, request, nil)
	if err != nil {
		return "", err
	}
	job := &job{id: reply.ID, name: script.key, script: adapter.Clip(script.title)}
	s.jobs[job.name] = job
	info, err := t.Describe(ctx, reply.ID)
	return fmt.Sprintf("Background process %s started (PID %d, running)\n\n(No output yet)", job.label(), info.PID), err
}

// runPowerShell runs a command in a PowerShell of its own, which finds Paddock's modules.
func (t *toolset) runPowerShell(ctx context.Context, request api.RunRequest, stream *client.Stream) (api.Reply, error) {
	request.Shell, request.Modules = "pwsh", true
	reply, err := t.Run(ctx, request, stream)
	if adapter.IsKind(err, api.NoProgram) {
		request.Shell = "powershell"
		if again, other := t.Run(ctx, request, stream); other == nil {
			return again, nil
		}
	}
	return reply, err
}

func (s *session) job(name string) (*job, error) {
	if job := s.jobs[name]; job != nil {
		return job, nil
	}
	active := slices.DeleteFunc(slices.Sorted(maps.Keys(s.jobs)), func(name string) bool { return s.jobs[name].cached })
	known := render.OneLine(strings.Join(active, ", "), adapter.MaxLabel)
	return nil, unknownJob{render.OneLine(name, adapter.MaxLabel), render.OneLine(s.name, adapter.MaxLabel), cmp.Or(known, "(none)")}
}

// An unknownJob is the error for a name that is none of a session's jobs.
type unknownJob struct{ name, session, known string }

func (e unknownJob) Error() string {
	return fmt.Sprintf("Background process '%s' not found in session '%s'\nActive processes: %s", e.name, e.session, e.known)
}

// outputRefusal is refusal for pwsh_output, which has a wording of its own for an unknown name.
func outputRefusal(err error, a mcptool.Arguments, took time.Duration) string {
	if e, ok := errors.AsType[unknownJob](err); ok {
		return fmt.Sprintf("Background process '%s' not found.\nActive processes: %s", e.name, e.known)
	}
	return refusal(err, a, took)
}

// output is the tool pwsh_output.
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
	// The state comes first, so that all the output of one that has ended follows.
	info, err := t.Describe(ctx, job.id)
	if err != nil {
		return "", err
	}
	stdout, stderr, err := t.unread(ctx, job, a.Text("filter"))
	if err != nil {
		return "", err
	}
	output := paragraphs(section("Output", stdout), section("Errors", stderr))
	if !hasEnded(info) {
		return paragraphs("[RUNNING]", cmp.Or(output, "(No new output)")), nil
	}
	summary, err := t.summarize(ctx, job)
	note := t.cacheIfEnded(ctx, s, job)
	if job.cached {
		note = adapter.JoinLines(note, "Moved to DevRun cache: read it with Get-StreamData.")
	}
	return paragraphs(fmt.Sprintf("[COMPLETED] Process %s finished (%s)", job.label(), adapter.Outcome(info.Status)), summary, output, note), err
}

func (t *toolset) stdio(ctx context.Context, a mcptool.Arguments) (string, error) {
	name := a.Text("name")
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
	text, err := t.write(ctx, job, a)
	if a.Flag("stop") {
		return t.stopJob(ctx, s, job, mcptool.Get(a, "readOutput", true))
	}
	if err != nil {
		return "", err
	}
	info, err := t.Describe(ctx, job.id)
	if err == nil && mcptool.Get(a, "readOutput", true) {
		var stdout, stderr string
		stdout, stderr, err = t.unread(ctx, job, "")
		text = paragraphs(text, section("stdout", stdout), section("stderr", stderr))
	}
	if err != nil {
		return "", err
	}
	state, ending := "running", ""
	if hasEnded(info) {
		state, ending = "stopped", "["+adapter.Outcome(info.Status)+"]"
	}
	runtime := time.Time{}.Add(cmp.Or(info.Ended, time.Now()).Sub(info.Created)).Format(time.TimeOnly)
	if !info.Live && info.Ended.IsZero() {
		runtime = "unknown"
	}
	text = cmp.Or(text, fmt.Sprintf("Background process %s: %s (runtime: %s)", job.label(), state, runtime))
	return adapter.JoinLines(text, ending, t.cacheIfEnded(ctx, s, job)), nil
}

// write gives a process stdio's data and end of file, and says what it did.
func (t *toolset) write(ctx context.Context, job *job, a mcptool.Arguments) (text string, err error) {
	data := a.Text("data")
	if data == "" && !a.Flag("close") {
		return "", nil
	}
	request := api.SendRequest{Target: api.Target{ID: job.id}, Text: []byte(data), EOF: a.Flag("close"), Quiet: true}
	if mcptool.Get(a, "readOutput", true) || a.Flag("stop") {
		request.Wait = answerWait
	}
	sent, err := t.Send(ctx, request, nil)
	switch {
	case err != nil && t.isRunning(ctx, job):
		return "", err
	case err != nil && data != "":
		// This is no refusal, because the process still has its state and last output to give.
		return fmt.Sprintf("Error: Background process %s is not running, so the data was not sent", job.label()), nil
	case data != "":
		text = fmt.Sprintf("Wrote %d chars to %s stdin", len(utf16.Encode([]rune(data))), job.label())
	}
	if a.Flag("close") {
		text = adapter.JoinLines(text, fmt.Sprintf("Closed %s stdin (EOF)", job.label()))
	}
	return adapter.JoinLines(text, adapter.Aftermath(api.Status{Warning: sent.Warning})), nil
}

// stopJob ends a process's tree, and perhaps gives all that it has written.
func (t *toolset) stopJob(ctx context.Context, s *session, job *job, read bool) (string, error) {
	stopped, err := t.End(ctx, job.id)
	if err != nil {
		return "", err
	}
	note := t.cacheIfEnded(ctx, s, job)
	text := "Stopped background process " + job.label()
	if job.cached {
		text += " (output cached for Get-BackgroundData)"
	}
	for _, stream := range []string{"stdout", "stderr"} {
		if !read {
			break
		}
		reply, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: job.id}, Stream: stream, From: 1}, nil)
		if err != nil {
			return "", err
		}
		text = paragraphs(text, section("final "+stream, adapter.Output(reply)))
	}
	return adapter.JoinLines(text, note, adapter.Aftermath(api.Status{Survivors: stopped.Survivors, Warning: stopped.Warning})), nil
}
