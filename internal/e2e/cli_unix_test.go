//go:build unix

package e2e

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/paddock/paddock/internal/testkit"
)

func TestCommandLine(t *testing.T) {
	t.Parallel()
	binary, err := built()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(binary)+":"+env.Getenv("PATH"))
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("PADDOCK_HOME", filepath.Join(env.WorkDir, ".paddock"))
			env.Defer(func() {
				stop := exec.Command(binary, "daemon", "stop")
				stop.Env = env.Vars
				_ = stop.Run()
			})
			return nil
		},
	})
}

func TestEveryCommandHasExamples(t *testing.T) {
	p := newPaddock(t)
	_, list, _ := strings.Cut(p.cli("--help").stdout, "Available Commands:\n")
	list, _, _ = strings.Cut(list, "\n\n")
	if strings.Count(list, "\n") < 15 {
		t.Fatalf("the commands are:\n%s", list)
	}
	for line := range strings.Lines(list) {
		if name := strings.Fields(line)[0]; name != "help" && !strings.Contains(p.cli(name, "--help").stdout, "Examples:\n") {
			t.Errorf("%s has no examples", name)
		}
	}
}

func TestForegroundPassesEveryByte(t *testing.T) {
	p := newPaddock(t)
	data := make([]byte, 6<<20)
	_, _ = rand.Read(data)
	r := p.pipe(string(data), "run", "--", "sh", "-c", `cat; printf %s "$1" >&2; exit 3`, "sh", "\xff\r\n")
	if r.status != 3 || r.stdout != string(data) || r.stderr != "\xff\r\n" {
		t.Errorf("status %d, %d bytes, stderr %q", r.status, len(r.stdout), r.stderr)
	}
}

// foreground starts a command, and returns once it has printed a line.
func (p *paddock) foreground(args ...string) (*exec.Cmd, io.ReadCloser) {
	cmd := p.command(append([]string{"run"}, args...)...)
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	for b := []byte{0}; b[0] != '\n'; {
		if _, err := out.Read(b); err != nil {
			p.t.Fatal(err)
		}
	}
	return cmd, out
}

func TestForegroundWithAReaderThatStalls(t *testing.T) {
	p := newPaddock(t)
	cmd, out := p.foreground("--name", "slow", "--", "echo; head -c 40000000 /dev/zero; touch finished")
	p.cli("wait", "slow", "--wait", "0.5")
	if _, err := os.Stat(filepath.Join(p.folder, "finished")); err == nil {
		t.Error("the child was not held up")
	}
	if n, _ := io.Copy(io.Discard, out); n != 40000000 || exitOf(cmd) != 0 {
		t.Errorf("%d bytes came", n)
	}

	cmd, out = p.foreground("--name", "stuck", "--", "yes")
	if r := p.cli("stop", "stuck"); !strings.Contains(r.stderr, "state=stopped") {
		t.Errorf("%+v", r)
	}
	if _, _ = io.Copy(io.Discard, out); exitOf(cmd) != 143 {
		t.Errorf("status %d after a stop", cmd.ProcessState.ExitCode())
	}

	cmd, out = p.foreground("--", "yes")
	if out.Close(); exitOf(cmd) != 141 {
		t.Errorf("status %d after its reader left, want SIGPIPE's", cmd.ProcessState.ExitCode())
	}
}

func TestForegroundSignals(t *testing.T) {
	p := newPaddock(t)
	cmd, _ := p.foreground("--", "trap 'exit 9' INT; echo; while :; do sleep 0.05; done")
	if _ = cmd.Process.Signal(syscall.SIGINT); exitOf(cmd) != 9 {
		t.Errorf("status %d: Ctrl-C was not forwarded", cmd.ProcessState.ExitCode())
	}
	cmd, _ = p.foreground("--", "trap 'exit 7' TERM; echo; while :; do sleep 0.05; done")
	if _ = cmd.Process.Signal(syscall.SIGTERM); exitOf(cmd) != 7 {
		t.Errorf("status %d: TERM was not forwarded", cmd.ProcessState.ExitCode())
	}
	cmd, _ = p.foreground("--", "echo; exec sleep 50")
	if _ = cmd.Process.Signal(syscall.SIGINT); exitOf(cmd) != -1 {
		t.Errorf("status %d: a shell's loop ends only if we die of Ctrl-C too", cmd.ProcessState.ExitCode())
	}
	child := testkit.NewChild(t, "child")
	cmd, _ = p.foreground(append([]string{"--"}, testkit.Helper("hold", string(child), "print", "", "sleep")...)...)
	p.kill(cmd.Process.Pid)
	exitOf(cmd)
	testkit.Eventually(t, "the tree of a killed client has gone", func() bool { return !child.Alive() })
}

func TestForegroundOnTheUsersTerminal(t *testing.T) {
	p := newPaddock(t)
	cmd := p.command("run", "-t", "--", `stty size; IFS= read -rs -d R -p $'\033[6n' at; echo "at ${at:2}"`)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 90, Rows: 20})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	screen := bufio.NewReader(terminal)
	before, _ := screen.ReadBytes('n')
	_, _ = terminal.WriteString("\x1b[7;9R")
	after, _ := screen.ReadBytes('\n')
	if !bytes.HasPrefix(before, []byte("20 90")) || string(after) != "at 7;9\r\n" || exitOf(cmd) != 0 {
		t.Errorf("the terminal got %q and %q", before, after)
	}
}
