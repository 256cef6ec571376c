package supervisor_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func side(steps ...string) supervisor.SideCommand {
	return supervisor.SideCommand{Argv: testkit.Helper(steps...)}
}

func TestASideProcessLeavesOnlyItsResult(t *testing.T) {
	dir, child := t.TempDir(), testkit.NewChild(t, "stray")
	sup := open(t, supervisor.Options{Dir: dir, MaskEnv: []string{"TOKEN"}})
	s := start(t, sup, supervisor.Spec{Argv: testkit.Helper("sleep"), Env: []string{"COLOUR=green", "TOKEN=hunter2hunter2"}})
	command := side("launch", string(child), "seq", "100000", "env", "COLOUR", "env", "TOKEN", "warn", "\x1b[31mred", "pwd", "exit", "3")
	command.Dir = t.TempDir()
	result, err := s.RunSide(patiently(t), command)
	if err != nil || result.Exit != 3 || len(result.Output) > 4<<10 || !strings.Contains(result.Output, "\n100000\ngreen\n[secret]\nred\n") ||
		!strings.HasSuffix(result.Output, filepath.Base(command.Dir)+"\n") {
		t.Errorf("error %v, exit %d, %d bytes that end %q", err, result.Exit, len(result.Output), tail(result.Output))
	}
	folders, _ := os.ReadDir(dir)
	if child.Alive() || len(folders) != 1 || len(sup.Sessions()) != 1 || text(s) != "" {
		t.Errorf("its child is alive: %v; folders %v; log %q", child.Alive(), folders, text(s))
	}
}

func TestASideScriptTooLongForAnArgumentLeavesNoFile(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("sleep")})
	result, err := s.RunSide(patiently(t), supervisor.SideCommand{Script: strings.Repeat("\n", 200<<10) + "exit 6"})
	if files, _ := filepath.Glob(filepath.Join(s.Folder(), "side*")); err != nil || result.Exit != 6 || files != nil {
		t.Errorf("error %v, result %+v, files %v", err, result, files)
	}
}

func TestASideProcessEndsWithItsContextOrItsSession(t *testing.T) {
	for _, withSession := range []bool{false, true} {
		s, child := start(t, nil, supervisor.Spec{Argv: testkit.Helper("sleep")}), testkit.NewChild(t, "probe")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		failed := make(chan error)
		go func() {
			_, err := s.RunSide(ctx, side("launch", string(child), "sleep"))
			failed <- err
		}()
		testkit.Eventually(t, "the probe runs", child.Alive)
		if processes := s.Usage().Processes; len(processes) != 1 {
			t.Errorf("the session's processes are %+v", processes)
		}
		if withSession {
			s.Stop(0)
			if _, err := s.RunSide(ctx, side("exit", "0")); err == nil || child.Alive() {
				t.Errorf("after the end: error %v; the probe is alive: %v", err, child.Alive())
			}
		} else {
			cancel()
		}
		if err := <-failed; !errors.Is(err, context.Canceled) || child.Alive() || s.Live() == withSession {
			t.Errorf("error %v; the probe is alive: %v; phase %s", err, child.Alive(), s.Phase())
		}
	}
}

func BenchmarkRunSide(b *testing.B) {
	sup, err := supervisor.Open(supervisor.Options{Dir: b.TempDir()})
	if err != nil {
		b.Fatal(err)
	}
	defer sup.Close()
	s, err := sup.Start(supervisor.Spec{Argv: testkit.Helper("sleep"), Env: testkit.Env(b)})
	for err == nil && b.Loop() {
		_, err = s.RunSide(b.Context(), side("exit", "0"))
	}
	if err != nil {
		b.Fatal(err)
	}
}
