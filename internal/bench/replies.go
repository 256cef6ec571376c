//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	causeBytes = 6000   // A failure's cause must come within this many bytes.
	noisyBytes = 20_000 // A job must print more than this, which no reply holds.
	pageLines  = 100    // An agent pages through a log by this many lines.
	maxCalls   = 50     // It gives up after this many calls.
)

// replies prints the table of what common jobs cost an agent.
func (b *bench) replies() {
	// The tool chains are the user's own, and need the user's PATH and caches.
	b.env = append(os.Environ(), "PADDOCK_HOME="+filepath.Join(b.dir, "home"), "LC_ALL=C.UTF-8", "RUST_BACKTRACE=0")
	m := b.mcp()
	fmt.Println("\n| Job | Its output, bytes | Calls | Reply bytes | Target | Met |\n|---|---|---|---|---|---|")
	for _, job := range failingJobs() {
		if isInstalled(job.name, strings.Fields(job.command)[0]) {
			b.findCause(m, job)
		}
	}
	if isInstalled("an edit in vim", "vim") {
		b.editInVim(m)
	}
}

// isInstalled reports whether a job's program is on PATH, and prints the job's row if it is not.
func isInstalled(job, program string) bool {
	_, err := exec.LookPath(program)
	if err != nil {
		fmt.Printf("| %s | | | | | skipped: %s is not on PATH |\n", job, program)
	}
	return err == nil
}

// An agent makes calls until it has seen what it needs, and counts them.
type agent struct {
	reply        func(tool string, arguments args) string
	calls, bytes int
	missing      []string // It has yet to see these texts.
}

func (a *agent) need(texts []string) { a.missing = slices.Clone(texts) }

func (a *agent) isSatisfied() bool { return len(a.missing) == 0 }

func (a *agent) call(tool string, arguments args) {
	text := a.reply(tool, arguments)
	a.calls++
	a.bytes += len(text)
	a.missing = slices.DeleteFunc(a.missing, func(want string) bool { return strings.Contains(text, want) })
}

// seekCause runs a command in a session of that name. While part of the cause is missing, it reads the
// summary and then pages through the log.
func (a *agent) seekCause(name, command, dir string, cause []string) {
	a.need(cause)
	a.call("run", args{"name": name, "command": command, "cwd": dir, "wait_s": 300})
	if !a.isSatisfied() {
		a.call("read", args{"id": name, "view": "summary"})
	}
	for from := 1; !a.isSatisfied() && a.calls < maxCalls; from += pageLines {
		a.call("read", args{"id": name, "from": from, "lines": pageLines})
	}
}

func (b *bench) findCause(m mcp, job failingJob) {
	// A run of its own, in a copy of the project, shows that the job is as hard as it is meant to be.
	bare := b.command("bash", "-c", job.command)
	bare.Dir = b.project(job.files)
	output, err := bare.CombinedOutput()
	isLacking := func(want string) bool { return !strings.Contains(string(output), want) }
	if err == nil || len(output) <= noisyBytes || slices.ContainsFunc(job.cause, isLacking) {
		panic(fmt.Sprintf("%s must fail with %q in over %d bytes, but gave %v and %d bytes: %.2000s", job.command, job.cause, noisyBytes, err, len(output), output))
	}

	a := agent{reply: m.reply}
	dir := b.project(job.files)
	a.seekCause(filepath.Base(dir), job.command, dir, job.cause)
	calls := fmt.Sprint(a.calls)
	if !a.isSatisfied() {
		calls = "over " + calls
	}
	fmt.Printf("| %s | %d | %s | %d | 1 call, %d bytes | %s |\n", job.name, len(output), calls, a.bytes, causeBytes, verdict(a.calls == 1 && a.bytes <= causeBytes))
}

// editInVim opens a file, changes a line, adds one, saves and quits. After each step the agent must
// see the result, and reads the screen until it does.
func (b *bench) editInVim(m mcp) {
	dir := b.project(map[string]string{"stock.txt": "apples 5\npears 3\n"})
	steps := []struct {
		tool      string
		arguments args
		result    []string
	}{
		{"run", args{"name": "vim", "command": "vim --clean -n stock.txt", "cwd": dir, "tty": true}, []string{"apples 5", "pears 3"}},
		{"send", args{"id": "vim", "text": ":%s/pears/plums/"}, []string{"apples 5", "plums 3"}},
		{"send", args{"id": "vim", "text": "Gofigs 9", "enter": false, "keys": []string{"Escape"}}, []string{"plums 3", "figs 9"}},
		{"send", args{"id": "vim", "text": ":w"}, []string{"written"}},
		{"send", args{"id": "vim", "text": ":q"}, []string{"exit=0"}},
	}
	a := agent{reply: m.reply}
	for _, step := range steps {
		a.need(step.result)
		a.call(step.tool, step.arguments)
		for !a.isSatisfied() && a.calls < maxCalls {
			a.call("read", args{"id": "vim", "view": "screen"})
		}
	}
	isSaved := string(must(os.ReadFile(filepath.Join(dir, "stock.txt")))) == "apples 5\nplums 3\nfigs 9\n"
	fmt.Printf("| an edit in vim, of %d steps | | %d | %d | 1 call a step | %s |\n", len(steps), a.calls, a.bytes, verdict(isSaved && a.calls == len(steps)))
}

// project writes files, by their paths, into a new folder and returns it.
func (b *bench) project(files map[string]string) string {
	dir := must(os.MkdirTemp(b.dir, "project"))
	for name, text := range files {
		path := filepath.Join(dir, name)
		check(os.MkdirAll(filepath.Dir(path), 0o700))
		check(os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}
