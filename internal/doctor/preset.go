package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
)

// checkPreset checks a preset's program, and then its REPL.
func (e *examination) checkPreset(ctx context.Context, b *testbed, name string) (findings []Finding) {
	wanted := slices.DeleteFunc(slices.Clone(replChecks), func(c replCheck) bool { return !e.wants(c.kind + " " + name) })
	if len(wanted) == 0 && !e.wants("preset "+name) {
		return nil
	}
	preset, err := presets.Load(e.Local.Home.Presets(), name)
	program := e.examine(ctx, "preset "+name, func(ctx context.Context) (string, error) {
		if err != nil {
			return "", err
		}
		return e.checkProgram(ctx, b, preset)
	})
	findings = append(findings, program)
	if program.Status != Passed || len(wanted) == 0 {
		return findings
	}
	if !preset.Doctor.Start {
		const why = "not started, since it may need a project or a server: its preset has no doctor.start"
		return append(findings, Finding{Check: wanted[0].kind + " " + name, Status: Skipped, Detail: why})
	}
	subject := &replSubject{bed: b, preset: preset}
	defer subject.end(ctx)
	for _, check := range wanted {
		run := func(ctx context.Context) (string, error) { return subject.check(ctx, check) }
		findings = append(findings, e.examine(ctx, check.kind+" "+name, run))
	}
	return findings
}

// versionLine passes over what a wrapper or a start-up file prints before the version.
var versionLine = regexp.MustCompile(`(?m)^.*\d\.\d.*$`)

// checkProgram finds the preset's program, and asks for its version.
func (e *examination) checkProgram(ctx context.Context, b *testbed, preset *presets.Preset) (string, error) {
	// A project's own program, such as bin/rails, is looked for there and never run.
	dir := b.workspace
	ofProject := !filepath.IsAbs(preset.Command[0]) && strings.ContainsAny(preset.Command[0], `/\`)
	if ofProject {
		dir = e.project
	}
	program, err := repl.Program(preset, os.Environ(), dir)
	if err != nil {
		return "", notChecked{err}
	}
	if ofProject || !mayAskForVersion(preset) {
		return program + " (not run)", nil
	}
	argv := append([]string{program}, preset.Version...)
	printed, status, err := b.output(ctx, argv)
	if err != nil {
		return "", fmt.Errorf("%s: %w", program, err)
	}
	if status != 0 {
		return "", mismatch{expected: program + " gives its version", got: fmt.Sprintf("exit status %d", status), private: printed}
	}
	version := strings.TrimSpace(versionLine.FindString(printed))
	if version == "" {
		version = "no version"
	}
	return fmt.Sprintf("%s (%s)", version, program), nil
}

// mayAskForVersion is false where the arguments may have been inherited by a program that
// does not know them, such as a script that opens a project's console whatever it is given.
func mayAskForVersion(preset *presets.Preset) bool {
	isInterpreter := slices.ContainsFunc(presets.Names(""), func(name string) bool {
		builtIn, err := presets.Load("", name)
		return err == nil && builtIn.Command[0] == preset.Command[0]
	})
	return len(preset.Version) > 0 && (preset.Extends == "" || preset.Doctor.Start || isInterpreter)
}

// output runs a program without a daemon, and returns its stdout followed by its
// stderr. It leaves nothing of the program's tree.
func (b *testbed) output(ctx context.Context, argv []string) (text string, status int, err error) {
	const keptBytes = 4096
	var mu sync.Mutex
	printed := map[platform.Stream]string{}
	tree, err := b.host.Start(platform.Spec{
		Argv: argv, Env: os.Environ(), Dir: b.workspace, Tag: platform.NewTag(fmt.Sprint(os.Getpid(), argv, time.Now())),
		Output: func(stream platform.Stream, data []byte) {
			mu.Lock()
			defer mu.Unlock()
			printed[stream] += string(data[:min(len(data), keptBytes-len(printed[stream]))])
		},
	})
	if err != nil {
		return "", 0, err
	}
	ended := make(chan int, 1)
	go func() { ended <- tree.Wait() }()
	select {
	case status = <-ended:
	case <-ctx.Done():
		err = ctx.Err()
	}
	tree.End(nil)
	mu.Lock()
	defer mu.Unlock()
	return strings.TrimSpace(printed[platform.Stdout] + "\n" + printed[platform.Stderr]), status, err
}
