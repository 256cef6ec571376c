package platform

import (
	"errors"
	"os"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

// idleKeeper returns a tree that has a keeper and no program yet, and a request for it.
func idleKeeper(t *testing.T) (*Host, *Tree, []byte) {
	h, err := NewHost(false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Close)
	spec := Spec{Argv: []string{systemProgram("cmd.exe"), "/c", "exit"}, Env: os.Environ(), Dir: systemProgram(""), Verbatim: true, Output: func(Stream, []byte) {}}
	request, err := newRequest(spec.Argv[0], spec)
	if err != nil {
		t.Fatal(err)
	}
	tree := new(Tree)
	if err := tree.open(h, spec); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tree.close)
	return h, tree, request.Encode()
}

func TestSuspendedKeeperIsResumed(t *testing.T) {
	_, tree, request := idleKeeper(t)
	for range 2 { // Suspensions are counted.
		if err := ntError(win32().suspendProcess.Call(uintptr(tree.keeper.process.handle))); err != nil {
			t.Fatal(err)
		}
	}
	if pid, err := tree.keeper.ask(request, startTimeout); pid == 0 || err != nil {
		t.Errorf("got %d, %v", pid, err)
	}
}

func TestSilentKeeperTimesOut(t *testing.T) {
	_, tree, request := idleKeeper(t)
	// A keeper does not answer half a request.
	if _, err := tree.keeper.ask(request[:8], time.Millisecond); !errors.Is(err, os.ErrDeadlineExceeded) || !errors.Is(err, errNoKeeper) {
		t.Errorf("got %v", err)
	}
}

func TestAbandonedKeeperLeavesNoProgram(t *testing.T) {
	h, tree, request := idleKeeper(t)
	pid, err := tree.keeper.ask(request, startTimeout)
	if err != nil {
		t.Fatal(err)
	}
	program, err := h.job.member(pid)
	if err != nil {
		t.Fatal(err)
	}
	defer closeHandles(program.handle)
	h.abandon(tree.keeper)
	program.await(windows.INFINITE)
	var status uint32
	if err := windows.GetExitCodeProcess(program.handle, &status); err != nil || status != killedStatus {
		t.Errorf("status %d, %v", status, err)
	}
}
