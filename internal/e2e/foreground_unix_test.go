//go:build unix

package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/terminal"
	"github.com/paddock/paddock/internal/testkit"
)

// bashCommand is a bash in the workspace, with paddock on its PATH.
func (p *paddock) bashCommand(args ...string) *exec.Cmd {
	cmd := p.command()
	cmd.Path, cmd.Err = exec.LookPath("bash")
	cmd.Args = append([]string{"bash"}, args...)
	cmd.Env = append([]string{}, p.env...)
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(p.binary)+":"+os.Getenv("PATH"))
	return cmd
}

// bashPrints runs a script that must succeed, and returns its stdout and stderr as one.
func (p *paddock) bashPrints(script string) string {
	p.t.Helper()
	out, err := p.bashCommand("-ec", script).CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestForegroundPassesOnDescriptors(t *testing.T) {
	p := newPaddock(t)
	// The first also starts the daemon, which must not hold the pipes.
	for _, c := range [][2]string{
		{`paddock run -- cat <(echo a) <(echo b)`, "a\nb"},
		{`paddock run -- 'echo x >&3; echo y >&77' 3>three 77>>three; cat three`, "x\ny"},
		{`echo "$(paddock run -t -- 'echo z >&5' 5>&1 >/dev/null)"`, "z"},
		{`printf 'a\nb\n' >two; { paddock run -- 'read x <&4'; cat <&4; } 4<two`, "b"},
		{`paddock run --restart on-failure -- 'echo try >&3; [ -e again ] || { touch again; exit 1; }' 3>tries >/dev/null 2>&1; cat tries`, "try\ntry"},
		{`paddock run -- '[ -e /dev/fd/3 ] || echo none'`, "none"},
		{`paddock run -d --wait 60 --until done -- '[ -e /dev/fd/3 ] && touch leaked; echo done' 3>x >/dev/null; [ -e leaked ] || echo none`, "none"},
	} {
		if got := p.bashPrints(c[0]); got != c[1] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
	if left, _ := filepath.Glob(filepath.Join(p.home, "run", "*", "files*")); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

func TestForegroundKeepsNoCopyOfADescriptor(t *testing.T) {
	p := newPaddock(t)
	reader, writer, _ := os.Pipe()
	defer reader.Close()
	cmd := p.command("run", "--", "echo last >&3; exec 3>&-; read; exit 4")
	cmd.ExtraFiles = []*os.File{writer}
	stdin, _ := cmd.StdinPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_ = writer.Close()
	got, _ := io.ReadAll(reader)
	_ = stdin.Close()
	if status := exitOf(cmd); string(got) != "last\n" || status != 4 {
		t.Errorf("got %q and status %d", got, status)
	}
}

func TestForegroundSharesMakesJobserver(t *testing.T) {
	testkit.Need(t, "make")
	p := newPaddock(t)
	p.write("Makefile", "all:\n\t+@paddock run -- make -s -f inner\n")
	// Each recipe ends only if the other runs at the same time.
	p.write("inner", "all: a b\na:\n\techo met >fifo\nb:\n\tcat fifo\n")
	if got := p.bashPrints("mkfifo fifo; unset MAKEFLAGS MAKELEVEL; make -s -j2"); got != "met" {
		t.Errorf("got %q", got)
	}
}

func TestForegroundKeepsTheOrderOfOneFile(t *testing.T) {
	p := newPaddock(t)
	const script = `for i in $(seq 200); do echo o$i; echo e$i >&2; done`
	want := p.bashPrints(script)
	for _, redirection := range []string{"", ">both 2>&1; cat both"} {
		if got := p.bashPrints("paddock run -- '" + script + "' " + redirection); got != want {
			t.Errorf("with %q: %.80q", redirection, got)
		}
	}
}

// interactiveBash is a user's shell with job control. Its prompt is "ready>".
func (p *paddock) interactiveBash() *seat {
	master, tty, err := pty.Open()
	if err != nil {
		p.t.Fatal(err)
	}
	s := &seat{t: p.t, cmd: p.bashCommand("--norc", "--noediting", "-i"), master: master, tty: tty, screen: terminal.NewScreen(120, 60)}
	s.resize(120, 60)
	s.before, _ = term.GetState(int(tty.Fd()))
	s.cmd.Env = append(s.cmd.Env, "PS1=ready>")
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = tty, tty, tty
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := s.cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	var reading sync.WaitGroup
	reading.Go(func() {
		for buffer := make([]byte, 32<<10); ; {
			n, err := master.Read(buffer)
			if s.screen.Write(buffer[:n]); err != nil {
				return
			}
		}
	})
	p.t.Cleanup(func() {
		p.cli("daemon", "stop")                  // Under nohup, a job that holds the terminal would outlive the shell.
		_ = s.cmd.Process.Signal(syscall.SIGHUP) // The shell passes it on to its jobs.
		_ = s.cmd.Wait()
		_ = tty.Close()
		reading.Wait()
		_ = master.Close()
	})
	s.sees("ready>")
	return s
}

func (p *paddock) awaitSuspended(id string, want bool) {
	p.t.Helper()
	testkit.Eventually(p.t, "the command is suspended or resumed", func() bool {
		var s api.Session
		p.json(&s, "info", "--json", id)
		return len(s.Processes) > 0 && s.Processes[0].Suspended == want
	})
}

func TestForegroundSuspendsAndResumes(t *testing.T) {
	const asks = `'echo st""arted; read x; echo "got $x"; exit 5'`
	// This one reads Ctrl-Z as a key and then suspends itself, as editors do.
	const editor = `'stty -isig -icanon; echo st""arted; head -c 1 >/dev/null; stty isig icanon; kill -TSTP 0; read x; echo "got $x"; exit 5'`
	for name, c := range map[string]struct {
		line string
		raw  bool
	}{
		"pipes":       {"paddock run -n job -- " + asks, false},
		"terminal":    {"paddock run -n job -t -- " + asks, true},
		"editor":      {"paddock run -n job -t -- " + editor, true},
		"in a script": {`bash -c '"$@"; exit $?' - paddock run -n job -t -- ` + asks, true},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPaddock(t)
			s := p.interactiveBash()
			s.enters(c.line)
			s.sees("started")
			s.types("\x1a")
			s.sees("Stopped")
			p.awaitSuspended("job", true)
			if !s.restored() {
				t.Error("the terminal is still raw")
			}

			s.enters("bg; echo in the back''ground")
			s.sees("in the background")
			p.awaitSuspended("job", false)
			if !s.restored() {
				t.Error("a job in the background has made the terminal raw")
			}

			s.enters("echo to the fore''ground; fg; echo status $?")
			s.sees("to the foreground")
			testkit.Eventually(t, "the terminal has the job's modes", func() bool { return s.restored() != c.raw })
			s.types("pear\r")
			s.sees("got pear")
			s.sees("status 5")
		})
	}
}

func TestForegroundSuspendsMoreThanOnce(t *testing.T) {
	for _, flags := range []string{"", "-t"} {
		t.Run("flags"+flags, func(t *testing.T) {
			p := newPaddock(t)
			s := p.interactiveBash()
			s.enters("paddock run -n job " + flags + ` -- 'while echo round $((++i)); read; do :; done'`)
			for _, round := range []string{"1", "2", "3"} {
				s.sees("round " + round)
				s.types("\x1a")
				testkit.Eventually(t, "the job has stopped", func() bool { return strconv.Itoa(strings.Count(s.text(), "Stopped")) == round })
				p.awaitSuspended("job", true)
				s.types("fg\r")
				p.awaitSuspended("job", false)
				s.types("\r")
			}
			s.sees("round 4")
		})
	}
}

func TestForegroundRunsOnWhereCtrlZIsIgnored(t *testing.T) {
	p := newPaddock(t)
	s := p.interactiveBash()
	// An interactive shell ignores SIGTSTP in a command substitution, and would wait for ever.
	s.enters(`x=$(paddock run -- 'echo st""arted >&2; read x; echo $x'); echo "got $x"`)
	s.sees("started")
	s.types("\x1a")
	s.enters("pear")
	s.sees("got pear")
}
