package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sys/unix"

	"github.com/paddock/paddock/internal/testkit"
)

// agentAfter starts an agent, and so its daemon, in a mount namespace of their own.
func (p *paddock) agentAfter(mounts string) *agent {
	unshare := []string{"unshare", "-m"}
	if os.Geteuid() != 0 {
		unshare[1] = "-rm"
	}
	if out, err := p.wrap(unshare, "sh", "-ec", mounts).CombinedOutput(); err != nil {
		p.t.Skipf("this machine allows no private mounts: %s", out)
	}
	return connect(p.t, &mcp.CommandTransport{Command: p.wrap(unshare, "sh", "-ec", mounts+"\nexec \"$0\" mcp", p.binary)})
}

func TestFaultFullDisk(t *testing.T) {
	p := newPaddock(t)
	a := p.agentAfter(`mkdir -p "$PADDOCK_HOME/sessions"; mount -t tmpfs -o size=2m none "$PADDOCK_HOME/sessions"`)
	a.eval("bash", `head -c 9000000 /dev/zero >"$PADDOCK_HOME/sessions/filler"`).is("exit=1")
	r := a.eval("bash", "seq 1000000; (exit 4)").is("state=done exit=4").has("no space left", "dropped=", "\n1000000")
	a.call("run", args{"command": "true"}).isRefused("no space left")
	a.eval("bash", `rm "$PADDOCK_HOME/sessions/filler"`).is("exit=0")
	a.eval("bash", "echo room again").prints("room again")
	a.call("read", args{"id": r.id, "tail": 2}).prints("1000000\nroom again")
	a.call("run", args{"command": "echo fine"}).prints("fine")
}

func TestFaultNoTerminals(t *testing.T) {
	p := newPaddock(t)
	a := p.agentAfter("mount -t devpts -o newinstance,max=1,ptmxmode=666 none /dev/pts; mount --bind /dev/pts/ptmx /dev/ptmx")
	id := a.eval("bash", "v=kept").id
	a.eval("bash", "true", "session", "second").isRefused("cannot open a terminal")
	a.eval("bash", "echo $v").prints("kept")
	a.call("stop", args{"id": id})
	a.eval("bash", "true", "session", "second").is("exit=0")
}

func descriptors(pid int) int {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	return len(entries)
}

func TestFaultNoDescriptors(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	a.eval("bash", "v=kept; echo first")
	pid := p.daemonPID()
	var usual unix.Rlimit
	if err := unix.Prlimit(pid, unix.RLIMIT_NOFILE, nil, &usual); err != nil {
		t.Fatal(err)
	}
	// Each limit makes another step of the start fail, until none does.
	for limit := uint64(descriptors(pid) - 1); ; limit++ {
		if err := unix.Prlimit(pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: limit, Max: usual.Max}, nil); err != nil {
			t.Fatal(err)
		}
		r := a.call("run", args{"command": "echo fine", "wait_s": long})
		if !r.refused {
			r.prints("fine")
			break
		}
		r.isRefused("too many open files")
		a.eval("bash", "echo $v").prints("kept")
	}
	_ = unix.Prlimit(pid, unix.RLIMIT_NOFILE, &usual, nil)
	if table := a.call("list", args{"all": true}).text; strings.Count(table, "echo fine") != 1 {
		t.Errorf("refused sessions were kept:\n%s", table)
	}
}

func TestFaultDeletedHome(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	child := testkit.NewChild(t, "child")
	a.call("run", args{"argv": child.Argv(), "background": true, "keep": true})
	a.eval("bash", "v=kept")
	testkit.Eventually(t, "the child runs", child.Started)
	if err := os.RemoveAll(p.home); err != nil {
		t.Fatal(err)
	}
	a.call("run", args{"command": "echo fine"}).prints("fine")
	a.eval("bash", "echo $v").prints("kept")
	if r := p.cli("run", "echo new"); r.stdout != "new\n" {
		t.Errorf("%+v", r)
	}
	_ = a.Close()
	testkit.Eventually(t, "the daemon that nobody can reach has ended its sessions", func() bool { return !child.Alive() })
}

func TestFaultBinaryReplaced(t *testing.T) {
	p := newPaddock(t)
	original := p.binary
	p.binary = testkit.Share(t, original)
	a := p.agent()
	a.eval("bash", "v=kept")
	if err := os.Rename(p.write(p.binary+".new", "#!/bin/sh\nexit 1\n"), p.binary); err != nil {
		t.Fatal(err)
	}
	p.binary = original
	for range 4 { // more than there are idle keepers
		a.call("run", args{"command": "echo up; sleep 100", "background": true, "until": "up"}).is("matched=true")
	}
	a.eval("bash", "echo $v").prints("kept")
}

func TestFaultHugeInputUnderAMemoryCap(t *testing.T) {
	p := newPaddock(t)
	const flood = "head -c 300000000 /dev/zero | tr '\\0' x"
	self := testkit.Quote([]string{p.binary})
	for command, want := range map[string]string{
		flood + " | " + self + " mcp":       "16 MiB",
		flood + " | " + self + " eval bash": "8 MiB",
		flood + " | " + self + " send x -":  "8 MiB",
	} {
		if r := p.cli("run", "--memory-mb", "250", "--", command); !strings.Contains(r.stdout+r.stderr, want) || strings.Contains(r.stderr, "state=limit") {
			t.Errorf("%s: %+v", command, r)
		}
	}
}

// The fixture was made by the first release. It must never be made again.
func TestHomeOfFormat1Opens(t *testing.T) {
	p := newPaddock(t)
	if err := os.CopyFS(p.home, os.DirFS(filepath.Join("testdata", "home-v1"))); err != nil {
		t.Fatal(err)
	}
	a := p.agent()
	a.call("read", args{"id": "7txcqv", "from": 1}).is("state=done exit=3").prints("out é\nerr\nlast")
	a.call("read", args{"id": "7txcqv", "from": 1, "stream": "stderr"}).prints("err")
	a.call("read", args{"id": "7txcqv", "view": "summary"}).has("1 error")
	a.call("read", args{"id": "ctp9fm", "tail": 1}).is("state=lost").prints("serving")
	a.call("list", args{"id": "6vpbe7"}).has("state=stopped", "name: notes", "done exit=1", "echo $GREETING; false")
	a.call("eval", args{"session": "6vpbe7", "code": "echo $GREETING", "cwd": p.folder, "wait_s": long}).is("restarted=true").prints("hello")
	a.call("read", args{"id": "6vpbe7", "from": 1}).prints("hello\nhello")
	if r := p.cli("logs", "--timestamps", "7txcqv"); !strings.HasPrefix(r.stdout, "2026-12-2") {
		t.Errorf("%+v", r)
	}
}
