//go:build unix

package platform

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func openHost(t *testing.T) *Host {
	h, err := NewHost(false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Close)
	return h
}

func shellSpec(dir, script string) Spec {
	return Spec{
		Argv: []string{"/bin/sh", "-c", script}, Env: []string{"PATH=" + os.Getenv("PATH")},
		Dir: dir, Tag: NewTag(dir), Output: func(Stream, []byte) {},
	}
}

// runOnce runs a script to its end, checks that it ran once, and returns its keeper's pid.
func runOnce(t *testing.T, h *Host, script string) (keeperPID string) {
	t.Helper()
	dir := t.TempDir()
	tree, err := h.Start(shellSpec(dir, "echo $PPID >>runs; "+script))
	if err != nil {
		t.Fatal(err)
	}
	<-tree.Gone()
	runs, _ := os.ReadFile(filepath.Join(dir, "runs"))
	if status := tree.Wait(); status != 0 || strings.Count(string(runs), "\n") != 1 {
		t.Fatalf("status %d, ran under the keepers %q", status, runs)
	}
	return string(runs)
}

func stopKeeper(t *testing.T, k *keeperProcess) {
	var status syscall.WaitStatus
	_ = k.process.Signal(syscall.SIGSTOP)
	if _, err := syscall.Wait4(k.pid, &status, syscall.WUNTRACED, nil); err != nil || status.Exited() {
		t.Errorf("cannot stop the keeper: %v, %v", status, err)
	}
}

func TestStoppedIdleKeeperDoesNotBlockAStart(t *testing.T) {
	h := openHost(t)
	runOnce(t, h, "")
	stopKeeper(t, h.idle[0])
	runOnce(t, h, "")
}

func TestStoppedNewKeeperIsResumed(t *testing.T) {
	h := openHost(t)
	h.startKeeper = func(lifeline *os.File) (*keeperProcess, error) {
		k, err := startKeeper(lifeline)
		if err == nil {
			stopKeeper(t, k)
		}
		return k, err
	}
	runOnce(t, h, "")
}

func TestStoppedBusyKeeperReportsTheEnd(t *testing.T) {
	runOnce(t, openHost(t), "kill -STOP $PPID")
}

func TestIdleKeeperIsReused(t *testing.T) {
	h := openHost(t)
	// On a busy machine a keeper may answer late, and is then rightly replaced.
	for range 20 {
		if first := runOnce(t, h, ""); runOnce(t, h, "") == first {
			return
		}
	}
	t.Error("every run had a new keeper")
}

func TestDeadIdleKeeperIsReplaced(t *testing.T) {
	h := openHost(t)
	first := runOnce(t, h, "")
	_ = h.idle[0].process.Kill()
	if runOnce(t, h, "") == first {
		t.Error("a dead keeper ran the program")
	}
}

// silence makes a keeper's answers vanish, although it still gets and obeys requests.
func silence(t *testing.T, k *keeperProcess) {
	ours, theirs, err := socketPair()
	if err != nil {
		t.Fatal(err)
	}
	toKeeper := k.conn
	k.conn = ours
	done := make(chan struct{})
	go func() {
		defer close(done)
		data, rights := make([]byte, 64<<10), make([]byte, 64)
		n, rightsLen, _, _, err := syscall.Recvmsg(int(theirs.Fd()), data, rights, 0)
		if err == nil {
			_, _, _ = toKeeper.WriteMsgUnix(data[:n], rights[:rightsLen], nil)
		}
		_, _ = io.Copy(io.Discard, theirs)
	}()
	t.Cleanup(func() {
		ours.Close()
		<-done
		theirs.Close()
		toKeeper.Close()
	})
}

func TestSilentIdleKeeperIsReplaced(t *testing.T) {
	h := openHost(t)
	first := runOnce(t, h, "")
	silence(t, h.idle[0])
	if runOnce(t, h, "") == first {
		t.Error("the silent keeper got the request")
	}
}

func TestUnansweredStartLeavesNothingRunning(t *testing.T) {
	h, dir := openHost(t), t.TempDir()
	var keepers atomic.Int32
	var silent *keeperProcess
	started := make(chan struct{})
	h.startKeeper = func(lifeline *os.File) (k *keeperProcess, err error) {
		k, err = startKeeper(lifeline)
		if keepers.Add(1) == 1 && err == nil {
			silence(t, k)
			silent = k
			close(started)
		}
		return k, err
	}
	// The program holds this pipe open for as long as it lives.
	alive := filepath.Join(dir, "alive")
	if err := syscall.Mkfifo(alive, 0o600); err != nil {
		t.Fatal(err)
	}
	failed := make(chan error)
	go func() {
		_, err := h.Start(shellSpec(dir, "exec sleep 900 >alive"))
		failed <- err
	}()
	pipe, err := os.Open(alive)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	<-started
	_ = silent.conn.SetDeadline(time.Now()) // The start's time is up.
	if err := <-failed; err == nil || !strings.Contains(err.Error(), "did not answer within") || keepers.Load() != 1 {
		t.Errorf("got %v after %d keepers", err, keepers.Load())
	}
	_, _ = io.Copy(io.Discard, pipe)
}

func TestStartHasADeadline(t *testing.T) {
	h := openHost(t)
	h.startTimeout = time.Millisecond
	h.startKeeper = func(lifeline *os.File) (*keeperProcess, error) {
		k, err := startKeeper(lifeline)
		if err == nil {
			silence(t, k)
		}
		return k, err
	}
	if _, err := h.Start(shellSpec(t.TempDir(), "")); err == nil || !strings.Contains(err.Error(), "did not answer within 1ms") {
		t.Errorf("got %v", err)
	}
}

func TestSlowKeeperStartHoldsUpNoOther(t *testing.T) {
	h := openHost(t)
	var keepers atomic.Int32
	held, proceed := make(chan struct{}), make(chan struct{})
	h.startKeeper = func(lifeline *os.File) (*keeperProcess, error) {
		if keepers.Add(1) == 1 {
			close(held)
			<-proceed
		}
		return startKeeper(lifeline)
	}
	slow, spec := make(chan error), shellSpec(t.TempDir(), "")
	go func() {
		tree, err := h.Start(spec)
		if err == nil {
			<-tree.Gone()
		}
		slow <- err
	}()
	<-held
	runOnce(t, h, "") // This one needs a new keeper,
	runOnce(t, h, "") // and this one takes it back.
	close(proceed)
	if err := <-slow; err != nil {
		t.Error(err)
	}
}
