package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
)

// checkPresets tries each preset's program. It uses no daemon, and so leaves no sessions to list.
func checkPresets(ctx context.Context, home config.Home, limit time.Duration) []finding {
	host, err := platform.NewHost(false)
	if err != nil {
		return []finding{{"presets", checkFailed, err.Error()}}
	}
	defer host.Close()
	const atOnce = 4
	names := presets.Names(home.Presets())
	findings, slots := make([]finding, len(names)), make(chan struct{}, atOnce)
	var checks sync.WaitGroup
	for i, name := range names {
		slots <- struct{}{}
		checks.Go(func() {
			findings[i] = examine(ctx, "preset "+name, limit, func(ctx context.Context) (string, error) { return checkPreset(ctx, host, home, name) })
			<-slots
		})
	}
	checks.Wait()
	return findings
}

func checkPreset(ctx context.Context, host *platform.Host, home config.Home, name string) (string, error) {
	preset, err := presets.Load(home.Presets(), name)
	if err != nil {
		return "", err
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	program, err := repl.Program(preset, os.Environ(), dir)
	if err != nil {
		return "", notChecked{err}
	}
	// A project's own program, such as bin/rails, runs only when it is asked for.
	ofProject := !filepath.IsAbs(preset.Command[0]) && strings.ContainsAny(preset.Command[0], `/\`)
	if len(preset.Version) == 0 || ofProject {
		return program + " (not run)", nil
	}
	argv := append([]string{program}, preset.Version...)
	said, err := firstLineOf(ctx, host, argv, dir)
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(argv, " "), err)
	}
	return fmt.Sprintf("%s (%s)", said, program), nil
}

// firstLineOf runs a program and returns the first line that it prints. It leaves
// nothing of the program's tree.
func firstLineOf(ctx context.Context, host *platform.Host, argv []string, dir string) (string, error) {
	const keptBytes = 4096
	var mu sync.Mutex
	printed := map[platform.Stream]string{}
	tree, err := host.Start(platform.Spec{
		Argv: argv, Env: os.Environ(), Dir: dir, Tag: platform.NewTag(fmt.Sprint(os.Getpid(), argv, time.Now())),
		Output: func(stream platform.Stream, data []byte) {
			mu.Lock()
			defer mu.Unlock()
			printed[stream] += string(data[:min(len(data), keptBytes-len(printed[stream]))])
		},
	})
	if err != nil {
		return "", err
	}
	ended := make(chan int, 1)
	go func() { ended <- tree.Wait() }()
	var status int
	select {
	case status = <-ended:
	case <-ctx.Done():
		err = ctx.Err()
	}
	tree.End(nil)
	mu.Lock()
	defer mu.Unlock()
	stdout, stderr := strings.TrimSpace(printed[platform.Stdout]), strings.TrimSpace(printed[platform.Stderr])
	if status != 0 {
		err = fmt.Errorf("exit status %d: %s", status, render.OneLine(cmp.Or(stderr, stdout), 300))
	}
	line, _, _ := strings.Cut(cmp.Or(stdout, stderr, "no version"), "\n")
	return render.OneLine(strings.TrimSpace(line), 100), err
}
