package platform_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/signals"
)

// A launcher stands in for a REPL: it starts a helper for each line of its input.
type launcher struct{ *run }

func newLauncher(t *testing.T, spec platform.Spec) launcher {
	spec.Argv = testkit.Helper("catch", "print", "ready", "launch-named")
	l := launcher{start(t, spec)}
	l.await(t, "ready")
	return l
}

func (l launcher) command(t *testing.T, argv []string) *platform.Scope {
	scope := l.NewScope(l.PID())
	fmt.Fprintln(l, writeFile(t, t.TempDir(), "steps", strings.Join(argv[2:], "\n")))
	return scope
}

func TestScopeEndsOneCommand(t *testing.T) {
	bothWays(t, func(t *testing.T, spec platform.Spec) {
		repl := newLauncher(t, spec)
		// The earlier server starts a worker, by way of a process that exits, during the later command.
		server, worker, dir := testkit.NewChild(t, "server"), testkit.NewChild(t, "worker"), t.TempDir()
		earlier := repl.command(t, testkit.Helper("hold", string(server), "await", filepath.Join(dir, "cue"), "scatter", "plain", "via*plain*hold*"+string(worker)+"*sleep"))
		testkit.Eventually(t, "the server runs", server.Started)
		doomed := testkit.NewRunaways(t)
		scope := repl.command(t, doomed.Argv)
		doomed.AwaitStart(t)
		writeFile(t, dir, "cue", "")
		testkit.Eventually(t, "the worker runs", worker.Started)

		if err := repl.Interrupt(repl.PID()); err != nil {
			t.Fatal(err)
		}
		repl.await(t, "caught")
		result := scope.End(signals.Cancel())
		doomed.AssertGone(t)
		if !server.Alive() || !worker.Alive() || result.Killed < len(doomed.Children) {
			t.Errorf("result %+v; server alive %v, worker alive %v", result, server.Alive(), worker.Alive())
		}

		later := testkit.NewChild(t, "later")
		repl.command(t, later.Argv())
		testkit.Eventually(t, "the REPL still starts commands", later.Started)
		earlier.End(nil)
		if server.Alive() || worker.Alive() || !later.Alive() {
			t.Error("ending the earlier scope did not end exactly its own processes")
		}
	})
}

func TestScopesOutlastTheDeepestNest(t *testing.T) {
	repl := newLauncher(t, platform.Spec{Stdin: true})
	for range 1000 { // commands that leave nothing share a job
		repl.NewScope(repl.PID()).Close()
	}
	var children []testkit.Child
	var last *platform.Scope
	for range platform.MaxNesting + 2 {
		child := testkit.NewChild(t, "child")
		children, last = append(children, child), repl.command(t, child.Argv())
		testkit.Eventually(t, "the child runs", child.Started)
	}
	last.End(nil)
	for i, child := range children {
		if want := i < len(children)-1; child.Alive() != want {
			t.Errorf("child %d: alive is %v", i, !want)
		}
	}
}

func TestOwnersDeathLeavesNoRunaway(t *testing.T) {
	runaways := testkit.NewRunaways(t)
	argv := testkit.Helper(append([]string{"own"}, runaways.Argv...)...)
	owner := exec.Command(argv[0], argv[1:]...)
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = owner.Process.Kill(), owner.Wait() }()
	runaways.AwaitStart(t)
	if err := owner.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	runaways.AwaitGone(t)
}

func TestLeftProcessDoesNotDelayTheEnd(t *testing.T) {
	bothWays(t, func(t *testing.T, spec platform.Spec) {
		left := testkit.NewChild(t, "left")
		spec.Argv = testkit.Helper("print", "early", "via", "plain", "hold", string(left), "sleep")
		r := start(t, spec)
		if status := r.Wait(); status != 0 || r.text(platform.Stdout) != "early\n" {
			t.Errorf("status %d, output %q", status, r.text(platform.Stdout))
		}
		testkit.Eventually(t, "the child runs", left.Started)
		if result := r.End(nil); result.Killed != 1 || left.Alive() {
			t.Errorf("result %+v", result)
		}
	})
}

func TestTerminateAsksAndThenEnds(t *testing.T) {
	r := start(t, platform.Spec{Argv: testkit.Helper("catch", "print", "ready", "sleep")})
	r.await(t, "ready")
	if err := r.Signal("USR1"); err == nil || !strings.Contains(err.Error(), "no meaning") {
		t.Errorf("USR1 gave %v", err)
	}
	if err := r.Signal(signals.Terminate); err != nil {
		t.Fatal(err)
	}
	if status := r.Wait(); status != 137 || r.text(platform.Stdout) != "ready\ncaught\n" {
		t.Errorf("status %d, output %q", status, r.text(platform.Stdout))
	}
}

func TestTerminalKeepsLinesAndMarksWhole(t *testing.T) {
	opening, closing := platform.Marks("nonce")
	mark := opening + strings.Repeat("a message ", 9) + strings.TrimSuffix(closing, "\r\n")
	var steps []string
	var want strings.Builder
	for n := range 90 { // the mark meets the margin at every place, before and after the screen scrolls
		for _, line := range []string{strings.Repeat("é", n) + mark, strings.Repeat("word ", 50) + "end", ""} {
			steps = append(steps, "print", line)
			want.WriteString(line + "\n")
		}
	}
	dir := t.TempDir()
	r := start(t, platform.Spec{Argv: testkit.Helper("steps", writeFile(t, dir, "steps", strings.Join(steps, "\n"))), Cols: 80, Rows: 24})
	r.Wait()
	if got := r.text(platform.Stdout); got != want.String() {
		t.Errorf("got %q", got)
	}
}

func TestHiddenInput(t *testing.T) {
	for step, want := range map[string]bool{"hide-input": true, "catch": false} {
		r := start(t, platform.Spec{Argv: testkit.Helper(step, "ask", "Password:"), Cols: 80, Rows: 24})
		r.await(t, "Password:")
		if got := r.Input(); got != (platform.Input{Waiting: platform.Maybe, Hidden: want}) {
			t.Errorf("%s: got %+v", step, got)
		}
	}
}

func TestResize(t *testing.T) {
	testkit.SkipUnderWine(t, "ResizePseudoConsole is not implemented")
	r := start(t, platform.Spec{Argv: testkit.Helper("print", "once", "await-width", "100", "print", "resized"), Cols: 80, Rows: 24})
	r.await(t, "once")
	if err := r.Resize(100, 30); err != nil {
		t.Fatal(err)
	}
	r.Wait()
	if r.text(platform.Stdout) != "once\nresized\n" {
		t.Errorf("got %q", r.text(platform.Stdout))
	}
}

func TestDetach(t *testing.T) {
	child, dir := testkit.NewChild(t, "daemon"), t.TempDir()
	if _, err := platform.Detach(testkit.Helper("hold", string(child), "await", filepath.Join(dir, "cue")), os.Environ(), nil, nil); err != nil {
		t.Fatal(err)
	}
	testkit.Eventually(t, "it runs", child.Started)
	writeFile(t, dir, "cue", "")
	testkit.Eventually(t, "it has gone", func() bool { return !child.Alive() })
	if _, err := platform.Detach([]string{filepath.Join(dir, "absent.exe")}, os.Environ(), nil, nil); err == nil {
		t.Error("a missing program was started")
	}
}

func TestDetachWarnsInAJobThatItCannotLeave(t *testing.T) {
	r := start(t, platform.Spec{Argv: testkit.Helper("detach", "exit", "0")})
	r.Wait()
	if !strings.Contains(r.text(platform.Stdout), "may end with the client") {
		t.Errorf("got %q %q", r.text(platform.Stdout), r.text(platform.Stderr))
	}
}

func TestPrivateDir(t *testing.T) {
	testkit.SkipUnderWine(t, "access lists are only Unix modes")
	dir := t.TempDir()
	if out, err := exec.Command("icacls", dir, "/grant", "*S-1-1-0:R").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if platform.CheckPrivateDir(dir) == nil {
		t.Error("a folder that everyone may read passed")
	}
	if err := platform.MakePrivateDir(dir); err != nil {
		t.Fatal(err)
	}
	if err := platform.CheckPrivateDir(dir); err != nil {
		t.Error(err)
	}
}
