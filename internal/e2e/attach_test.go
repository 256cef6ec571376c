//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/paddock/paddock/internal/terminal"
	"github.com/paddock/paddock/internal/testkit"
)

// A seat is `paddock attach` on a terminal that, like a real one, answers queries.
type seat struct {
	t           *testing.T
	cmd         *exec.Cmd
	master, tty *os.File
	before      *term.State
	screen      *terminal.Screen
}

func (p *paddock) attach(args ...string) *seat {
	master, tty, err := pty.Open()
	if err != nil {
		p.t.Fatal(err)
	}
	s := &seat{t: p.t, cmd: p.command(append([]string{"attach"}, args...)...), master: master, tty: tty, screen: terminal.NewScreen(100, 30)}
	s.resize(100, 30)
	s.before, _ = term.GetState(int(tty.Fd()))
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = tty, tty, tty
	if err := s.cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	var reading sync.WaitGroup
	reading.Go(func() {
		for buffer := make([]byte, 32<<10); ; {
			n, err := master.Read(buffer)
			if _, _ = master.Write(s.screen.Write(buffer[:n])); err != nil {
				return
			}
		}
	})
	p.t.Cleanup(func() {
		_ = s.cmd.Process.Kill()
		_ = s.cmd.Wait()
		_ = tty.Close()
		reading.Wait()
		_ = master.Close()
	})
	testkit.Eventually(p.t, "the terminal is raw", func() bool { return !s.restored() })
	return s
}

func (s *seat) resize(cols, rows int) {
	s.screen.Resize(cols, rows)
	if err := pty.Setsize(s.tty, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}); err != nil {
		s.t.Fatal(err)
	}
	if s.cmd.Process != nil {
		_ = s.cmd.Process.Signal(syscall.SIGWINCH)
	}
}

func (s *seat) restored() bool {
	now, _ := term.GetState(int(s.tty.Fd()))
	return *now == *s.before
}

func (s *seat) text() string {
	lines, _, _ := s.screen.Text()
	return strings.Join(lines, "\n")
}

// shows also finds a line that the screen has wrapped.
func (s *seat) shows(text string) bool {
	joined := strings.NewReplacer("\n", "", " ", "")
	return strings.Contains(s.text(), text) || (!strings.Contains(text, "\n") && strings.Contains(joined.Replace(s.text()), joined.Replace(text)))
}

func (s *seat) sees(text string) {
	s.t.Helper()
	for deadline := time.Now().Add(testkit.Patience); !s.shows(text); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("never saw %q on:\n%s", text, s.text())
		}
	}
}

func (s *seat) types(keys string) { _, _ = s.master.WriteString(keys) }

// enters types a line, and Enter once it has been echoed, as a person would.
func (s *seat) enters(line string) {
	s.t.Helper()
	s.types(line)
	s.sees(line)
	s.types("\r")
}

func (s *seat) leaves(status int) {
	s.t.Helper()
	defer time.AfterFunc(testkit.Patience, func() { _ = s.cmd.Process.Kill() }).Stop()
	if _ = s.cmd.Wait(); s.cmd.ProcessState.ExitCode() != status || !s.restored() {
		s.t.Errorf("%v, want status %d; terminal restored: %v\n%s", s.cmd.ProcessState, status, s.restored(), s.text())
	}
}

func TestAttachSharesEachREPL(t *testing.T) {
	for _, c := range []struct{ preset, program, set, use, get string }{
		{"bash", "bash", "a=6", "b=$((a*7)); echo $((b+100))", "echo $b"},
		{"python", "python3", "a = 6", "b = a * 7; b + 100", "b"},
		{"pwsh", "pwsh", "$a = 6", "$b = $a * 7; $b + 100", "$b"},
		{"julia", "julia", "a = 6;", "b = a * 7; b + 100", "b"},
		{"node", "node", "var a = 6", "var b = a * 7; b + 100", "b"},
	} {
		t.Run(c.preset, func(t *testing.T) {
			testkit.Need(t, c.program)
			p := newPaddock(t)
			if c.preset == "julia" {
				p.withJuliaCache()
			}
			a := p.agent()
			p.write(filepath.Join(p.userHome, ".bashrc"), "PS1='$ '")
			id := a.eval(c.preset, c.set).is("state=done exit=0").id
			person, watcher := p.attach(id), p.attach("--read-only", id)
			person.sees(c.set)
			watcher.types("ignored\r")
			person.enters(c.use)
			watcher.sees("142")
			if r := a.call("read", args{"id": id, "wait_s": long}); strings.TrimSpace(r.out) != "142" {
				r.fail("want the person's result alone")
			}

			person.types("half typed (")
			person.sees("half typed (")
			a.eval(c.preset, c.get).prints("42")
			person.sees(c.get + "\n42")
			if text := strings.ToLower(person.text()); strings.Contains(text, "paddock") || strings.Contains(text, "ignored") {
				t.Errorf("the person sees:\n%s", text)
			}
			a.call("list", args{"id": id}).has(" " + c.use + "  (typed)").lacks("half")
			a.call("read", args{"id": id, "from": 1}).lacks("half").lacks(c.use)
			watcher.types("q")
			watcher.leaves(0)
		})
	}
}

func TestAttachedPersonMakesTheREPLBusy(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	id := a.eval("bash", "true").id
	person := p.attach(id)
	person.enters("echo $((6*7)); sleep 100")
	person.sees("\n42")
	a.eval("bash", "echo never", "wait_s", 0.2).isRefused("busy")
	person.types("\x03")
	a.eval("bash", "echo free").prints("free")
}

func TestAttachedPersonTypesAPassword(t *testing.T) {
	p := newPaddock(t)
	p.configure("audit_log = '" + filepath.Join(p.home, "audit.log") + "'")
	a := p.agent()
	id := a.eval("bash", `read -rsp 'Key? ' key; echo "$key has ${#key}"`).is("state=input hidden=true").id
	person := p.attach(id)
	person.sees("Key?")
	person.types("hunterx")
	person.types("\x7f2\r")
	person.sees("[secret] has 7")
	a.call("read", args{"id": id, "wait_s": long}).has("[secret] has 7")
	if p.stored("hunter") || !p.stored("command session=") {
		t.Error("the password is on disk, or the audit log is not")
	}
}

func TestAttachFollowsSizeAndAnswersQueriesOnce(t *testing.T) {
	p := newPaddock(t)
	id := p.agent().eval("bash", "true").id
	person := p.attach(id)
	person.enters("stty size")
	person.sees("30 100")
	person.enters(`stty -echo; printf '\e[c'; read -rd c; echo asked$?; read -r rest; stty echo; echo "[${#rest}]"`)
	person.sees("asked0")
	person.types("only this\r")
	person.sees("[9]")
	person.enters(`echo $((6*7)); until [ "$(stty size)" = '25 90' ]; do sleep 0.05; done; echo resized$?`)
	person.sees("\n42")
	person.resize(90, 25)
	person.sees("resized0")
}

func TestAttachToPipes(t *testing.T) {
	p := newPaddock(t)
	p.cli("run", "-d", "--name", "upper", "--until", "ready", "echo ready; tr a-z A-Z; exit 3")
	person := p.attach("upper")
	person.sees("ready")
	person.types("hex\x7f\x1b[Ay\r\x04")
	person.sees("ready\nhey\nHEY")
	person.leaves(3)
	if r := p.cli("attach", "upper"); r.status != 125 || !strings.Contains(r.stderr, "needs a terminal") {
		t.Errorf("without a terminal: %+v", r)
	}
}

func TestAttachRestoresTheTerminal(t *testing.T) {
	for name, c := range map[string]struct {
		end    func(*paddock, *seat)
		status int
	}{
		"detach":      {func(_ *paddock, s *seat) { s.types("\x1d") }, 0},
		"signal":      {func(_ *paddock, s *seat) { _ = s.cmd.Process.Signal(syscall.SIGHUP) }, 129},
		"stop":        {func(p *paddock, _ *seat) { p.cli("stop", "full") }, 143},
		"daemon dies": {func(p *paddock, _ *seat) { p.kill(p.daemonPID()) }, 125},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPaddock(t)
			p.cli("run", "-d", "-t", "--name", "full", `printf '\e[?1049h\e[?1h\e[?2004hfull screen'; sleep 100`)
			person := p.attach("full")
			if person.sees("full screen"); !person.screen.Modes().AltScreen {
				t.Error("the session's modes were not set")
			}
			c.end(p, person)
			person.leaves(c.status)
			testkit.Eventually(t, "the modes are undone", func() bool { return person.screen.Modes() == terminal.Modes{} })
		})
	}
}

func TestAttachKeepsALingeringSession(t *testing.T) {
	p := newPaddock(t)
	a := p.agent("--linger", "0")
	watched, other := a.eval("bash", "a=6").id, a.call("run", args{"command": "sleep 100", "background": true}).id
	person := p.attach(watched)
	_ = a.Close()
	p.cli("wait", other)
	person.enters("echo $((a*7))")
	person.sees("\n42")
}
