package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/testkit"
)

const soakClients = 16

// A soak is clients that mix every operation while processes are killed.
type soak struct {
	*paddock
	// Every child holds a shared lock on this file.
	lock  testkit.Child
	local client.Local
	// kills is odd while a keeper or the daemon is being killed. An operation may
	// fail only if it saw this change, or odd.
	kills           atomic.Int64
	killing         sync.Mutex
	done, disturbed atomic.Int64
	total           int64
}

func number(variable string, usual int64) int64 {
	if n, err := strconv.ParseInt(os.Getenv(variable), 10, 64); err == nil {
		return n
	}
	return usual
}

// PADDOCK_SOAK is the number of operations, and PADDOCK_SEED chooses them.
func TestSoak(t *testing.T) {
	testkit.Need(t, "flock")
	p := newSerialPaddock(t)
	s := &soak{paddock: p, lock: testkit.NewChild(t, "lock"), total: number("PADDOCK_SOAK", 400)}
	p.cli("run", "true")
	fresh := s.status()
	s.local = client.Local{Home: config.Home(p.home), Build: fresh.Build}
	freshDescriptors := descriptors(fresh.PID)

	t.Run("clients", func(t *testing.T) {
		var running sync.WaitGroup
		for n := range soakClients {
			running.Go(func() {
				t.Run(strconv.Itoa(n), func(t *testing.T) { s.client(t, n) })
			})
		}
		running.Wait()
	})
	t.Logf("%d operations; %d kills disturbed %d of them", s.total, s.kills.Load()/2, s.disturbed.Load())
	if s.disturbed.Load() > s.total/2 {
		t.Error("too few operations were checked")
	}

	// With no linger, every other session ends with its clients.
	p.cli("stop", "shared")
	testkit.Eventually(t, "every session has ended", func() bool { return s.status().Sessions == 0 })
	testkit.Eventually(t, "no child is left", func() bool { return !s.lock.Alive() })
	const idleKeepers = 2
	testkit.Eventually(t, "the daemon is as lean as a new one", func() bool {
		now := s.status()
		return now.Goroutines <= fresh.Goroutines+2 && descriptors(now.PID) <= freshDescriptors+2*idleKeepers
	})
	children, _ := exec.Command("ps", "-o", "stat=,args=", "--ppid", strconv.Itoa(s.status().PID)).Output()
	if n := strings.Count(string(children), "\n"); n > idleKeepers || strings.Contains(string(children), "Z") {
		t.Errorf("the daemon's children:\n%s", children)
	}

	p.cli("daemon", "stop")
	p.cli("ls")
	client := client.NewClient(s.local)
	defer client.Close()
	records, _ := filepath.Glob(filepath.Join(p.home, "sessions", "*", "record.jsonl"))
	for _, record := range records {
		reply, err := client.Read(t.Context(), api.ReadRequest{Target: api.Target{ID: filepath.Base(filepath.Dir(record))}, From: 1}, nil)
		if err != nil || reply.Warning != "" || reply.State == api.Running {
			t.Errorf("%s: %v, %v", record, reply, err)
		}
	}
}

func (s *soak) status() (w api.Welcome) {
	s.json(&w, "daemon", "status", "--json")
	return w
}

// A turn is one operation of one client.
type turn struct {
	*soak
	t     *testing.T
	a     *agent
	token string
	kills int64
}

func (s *soak) client(t *testing.T, n int) {
	random := rand.New(rand.NewPCG(uint64(number("PADDOCK_SEED", 1)), uint64(n)))
	p := *s.paddock
	p.t = t
	a := p.agent("--linger", "0")
	operations := []func(turn){
		turn.run, turn.run, turn.run, turn.eval, turn.eval, turn.eval, turn.eval, turn.evalShared,
		turn.converse, turn.converse, turn.timeOut, turn.cancel, turn.attach,
	}
	for i := s.done.Add(1); i <= s.total && !t.Failed(); i = s.done.Add(1) {
		switch luck := random.IntN(400); {
		case luck < 8:
			p.kill(a.cmd.Process.Pid)
			_ = a.Close()
			a = p.agent("--linger", "0")
		case luck < 12:
			s.killKeeper(random)
		// The last daemon lives long enough for leaks to show.
		case (luck == 12 && i < s.total*2/3) || i == s.total/4:
			s.disturb(func() {
				if w, err := s.local.Status(t.Context()); err == nil {
					p.killDaemonAt(w.PID)
				}
			})
		}
		operations[random.IntN(len(operations))](turn{s, t, a, fmt.Sprintf("<%d.%d>", n, i), s.kills.Load()})
	}
}

func (s *soak) disturb(kill func()) {
	s.killing.Lock()
	defer s.killing.Unlock()
	s.kills.Add(1)
	defer s.kills.Add(1)
	kill()
}

func (s *soak) killKeeper(random *rand.Rand) {
	s.disturb(func() {
		var sessions []api.Session
		s.json(&sessions, "ls", "--json")
		sessions = slices.DeleteFunc(sessions, func(s api.Session) bool { return len(s.Processes) == 0 })
		if len(sessions) == 0 {
			return
		}
		// The handle pins the process, which is then checked to be our daemon's child.
		pid := sessions[random.IntN(len(sessions))].Processes[0].Parent
		keeper, _ := os.FindProcess(pid)
		defer func() { _ = keeper.Release() }()
		status := func() string { data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)); return string(data) }
		if !strings.Contains(status(), fmt.Sprintf("\nPPid:\t%d\n", s.status().PID)) || keeper.Kill() != nil {
			return
		}
		testkit.Eventually(s.t, "the daemon has dealt with it", func() bool {
			var now []api.Session
			s.json(&now, "ls", "--json")
			return !slices.ContainsFunc(now, func(s api.Session) bool { return s.Live && len(s.Processes) == 0 && s.State == api.Idle }) &&
				(status() == "" || strings.Contains(status(), "\nState:\tZ"))
		})
	})
}

var anyToken = regexp.MustCompile(`<\d+\.\d+>`)

// check reports whether the reply is as wanted. It need not be after a kill, but
// it must never hold another operation's output.
func (u turn) check(r reply, state, out string) bool {
	u.t.Helper()
	for _, token := range anyToken.FindAllString(r.out, -1) {
		if token != u.token && !r.refused {
			r.fail("the output of another operation")
		}
	}
	good := !r.refused && r.status["state"] == state && r.out == out
	if now := u.kills; !good && now%2 == 0 && now == u.soak.kills.Load() {
		r.fail("want state=%s and %q", state, out)
	} else if !good && r.status["state"] == "done" && r.status["exit"] == "0" && state == "done" {
		r.fail("success with the wrong output")
	} else if !good {
		u.disturbed.Add(1)
	}
	return good
}

// runaway is shell text that leaves a detached child.
func (u turn) runaway() string {
	return fmt.Sprintf("(setsid flock -s %s sleep 600 &)", testkit.Quote([]string{string(u.lock)}))
}

func (u turn) run() {
	u.check(u.a.call("run", args{"argv": []string{"echo", u.token}, "tty": len(u.token)%2 == 0, "wait_s": long}), "done", u.token)
}

func (u turn) eval() { u.check(u.a.eval("bash", "echo '"+u.token+"'"), "done", u.token) }

func (u turn) evalShared() {
	u.check(u.a.eval("bash", "echo '"+u.token+"'", "session", "shared", "keep", true), "done", u.token)
}

func (u turn) converse() {
	r := u.a.call("run", args{"command": u.runaway() + "; exec cat", "background": true})
	if u.check(r, "running", "") && u.check(u.a.send(r.id, u.token), "input", u.token) {
		u.a.call("signal", args{"id": r.id, "signal": "TSTP"})
		u.check(u.a.call("stop", args{"id": r.id, "grace_s": 0.05}), "stopped", "")
	}
}

func (u turn) timeOut() {
	r := u.a.eval("bash", u.runaway()+"; sleep 600", "timeout_s", 0.05)
	r.out = "" // a shell has its own words for it
	u.check(r, "timeout", "")
}

func (u turn) cancel() {
	ctx, cancel := context.WithTimeout(u.t.Context(), 20*time.Millisecond)
	defer cancel()
	_, _ = u.a.CallTool(ctx, &mcp.CallToolParams{Name: "run", Arguments: args{"command": u.runaway() + "; sleep 600", "timeout_s": 0.3}})
	u.eval()
}

func (u turn) attach() {
	r := u.a.eval("bash", "echo '"+u.token+"'")
	if !u.check(r, "done", u.token) {
		return
	}
	cmd := u.command("attach", "--read-only", r.id)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 132, Rows: 43})
	if err != nil {
		u.t.Fatal(err)
	}
	defer terminal.Close()
	var seen []byte
	for buffer := make([]byte, 4096); err == nil && !strings.Contains(string(seen), u.token); {
		var n int
		n, err = terminal.Read(buffer)
		seen = append(seen, buffer[:n]...)
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	if err != nil {
		u.check(reply{t: u.t, asked: "attach " + r.id, text: string(seen), refused: true}, "attached", "")
	}
}
