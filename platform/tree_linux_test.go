package platform_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/signals"
)

func TestUnprivileged(t *testing.T) {
	testkit.RerunUnprivileged(t, "TestEndLeaves|TestKilledKeeper|TestScope|TestWaitingForInput|TestAttributes|TestFilesKeep|TestAJob")
}

func TestKilledKeeperLeavesNoRunaway(t *testing.T) {
	runaways := testkit.NewRunaways(t)
	r := start(t, platform.Spec{Argv: runaways.Argv})
	runaways.AwaitStart(t)
	if err := syscall.Kill(r.Processes()[0].Parent, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	if status := r.Wait(); status != 137 {
		t.Errorf("status %d, want 137", status)
	}
	runaways.AssertGone(t)
}

func TestSweepHitsOnlyItsTag(t *testing.T) {
	bystander, doomed := testkit.NewChild(t, "bystander"), testkit.NewRunaways(t)
	start(t, platform.Spec{Argv: bystander.Argv()})
	r := start(t, platform.Spec{Argv: doomed.Argv})
	doomed.AwaitStart(t)
	testkit.Eventually(t, "the bystander runs", bystander.Started)
	platform.Sweep(r.tag, 0)
	doomed.AwaitGone(t)
	if !bystander.Alive() {
		t.Error("another tag was hit")
	}
}

func TestLeftProcessDoesNotDelayTheEnd(t *testing.T) {
	left := testkit.NewChild(t, "left")
	r := start(t, platform.Spec{Argv: []string{"sh", "-c", testkit.Quote(left.Argv()) + " & echo early; exit 4"}})
	if status := r.Wait(); status != 4 || r.text(platform.Stdout) != "early\n" {
		t.Errorf("status %d, output %q", status, r.text(platform.Stdout))
	}
	testkit.Eventually(t, "the child runs", left.Started)
	if result := r.End(nil); result.Killed != 1 || left.Alive() {
		t.Errorf("result %+v", result)
	}
}

func TestScopeEndsOneCommand(t *testing.T) {
	for name, setup := range map[string]string{"tagged": ":", "finite hard limit": "ulimit -x 1000"} {
		t.Run(name, func(t *testing.T) {
			r := start(t, platform.Spec{Argv: []string{"bash", "--norc", "-i"}, Cols: 80, Rows: 24})
			typeIn := func(script string) *platform.Scope {
				path := filepath.Join(t.TempDir(), "script")
				if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
					t.Fatal(err)
				}
				scope := r.NewScope(r.PID())
				fmt.Fprintf(r, ". %s\n", testkit.Quote([]string{path}))
				return scope
			}
			// The earlier server starts a worker during the later command.
			worker, cue := testkit.NewChild(t, "worker"), filepath.Join(t.TempDir(), "cue")
			typeIn(fmt.Sprintf("%s\n{ %s; (%s &); sleep 100; } &\necho first done", setup, testkit.Quote(testkit.Helper("await", cue)), testkit.Quote(worker.Argv())))
			r.await(t, "first done")
			doomed := testkit.NewRunaways(t)
			scope := typeIn(doomed.Script)
			doomed.AwaitStart(t)
			if err := os.WriteFile(cue, nil, 0o600); err != nil {
				t.Fatal(err)
			}
			testkit.Eventually(t, "the worker runs", worker.Started)

			scope.End(signals.Cancel())
			doomed.AssertGone(t)
			if !worker.Alive() {
				t.Error("an earlier command's worker was hit")
			}
			typeIn("echo still here")
			r.await(t, "still here")
		})
	}
}

func TestWaitingForInput(t *testing.T) {
	for script, want := range map[string]platform.Input{
		"read x":                   {Waiting: platform.Blocked},
		"read -t 100 x":            {Waiting: platform.Blocked},
		"read -e x":                {Waiting: platform.Blocked},
		"exec cat </dev/tty":       {Waiting: platform.Blocked},
		"read -s x":                {Waiting: platform.Blocked, Hidden: true},
		"sleep 100":                {},
		"sleep 100 | { read x; }":  {},
		"stty -echo; sleep 100; :": {},
	} {
		t.Run(script, func(t *testing.T) {
			r := start(t, platform.Spec{Argv: []string{"bash", "-c", script}, Cols: 80, Rows: 24})
			if want.Waiting == platform.Busy {
				testkit.Eventually(t, "it sleeps", func() bool { return strings.Contains(fmt.Sprint(r.Processes()), "[sleep 100]") })
				if got := r.Input(); got != want {
					t.Errorf("got %+v", got)
				}
				return
			}
			testkit.Eventually(t, "it waits", func() bool {
				got := r.Input()
				return got.Waiting == want.Waiting && got.Hidden == want.Hidden && got.PID == r.PID()
			})
		})
	}
}

func TestSocketRefusesAnotherUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can play two users")
	}
	testkit.Need(t, "perl")
	dir := filepath.Dir(testkit.Share(t, "/bin/true"))
	l, err := platform.Listen(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	go func() {
		if conn, err := l.Accept(); err == nil {
			_, _ = conn.Write([]byte("let in"))
			conn.Close()
		}
	}()
	// Open the file's own guard, to reach the check of the peer.
	socket := filepath.Join(dir, "daemon.sock")
	if err := os.Chmod(socket, 0o666); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("perl", "-MIO::Socket::UNIX", "-e", `$s = IO::Socket::UNIX->new(shift) or die; print "[", <$s>, "]"`, socket)
	cmd.Dir, cmd.Env = "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: testkit.Nobody, Gid: testkit.Nobody}}
	if out, err := cmd.CombinedOutput(); string(out) != "[]" {
		t.Errorf("another user got %q, %v", out, err)
	}
}
