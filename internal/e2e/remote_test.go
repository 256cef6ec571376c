//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// another returns a second machine, as far as Paddock can tell.
func (p *paddock) another() *paddock {
	far := newSerialPaddock(p.t)
	far.userHome, _ = filepath.EvalSymlinks(far.userHome)
	far.env = append(far.env, "SIDE=far")
	return far
}

// proxyArgv stands in for docker exec or kubectl exec: it passes on stdin and
// stdout, and no variables.
func (p *paddock) proxyArgv() []string {
	return append(append([]string{"env", "-i"}, p.env...), p.binary, "proxy")
}

func hostEntry(name string, argv ...string) string {
	list, _ := json.Marshal(argv)
	return fmt.Sprintf("[hosts.%s]\ncommand = %s\n", name, list)
}

func (r result) want(t *testing.T, status int, stdout string, stderr ...string) {
	t.Helper()
	ok := r.status == status && r.stdout == stdout
	for _, part := range stderr {
		ok = ok && strings.Contains(r.stderr, part)
	}
	if !ok {
		t.Fatalf("want status %d, stdout %.200q and stderr with %q, got %.2000s", status, stdout, stderr, fmt.Sprintf("%+v", r))
	}
}

func TestRemoteIDsWorkInTheNextCall(t *testing.T) {
	testkit.Need(t, "bash")
	p := newPaddock(t)
	far := p.another()
	p.env = append(p.env, "ONLY_HERE=near")
	p.configure(hostEntry("box", far.proxyArgv()...))
	a := p.agent()

	a.call("run", args{"host": "box", "argv": testkit.Helper("env", "ONLY_HERE", "env", "SIDE", "pwd")}).prints("\nfar\n" + far.userHome)
	long := a.call("run", args{"host": "box", "argv": testkit.Helper("seq", "20000")})
	note := regexp.MustCompile(`read id=(box:\w{6}) from=(\d+)`).FindStringSubmatch(long.out)
	if note == nil || note[1] != long.id {
		long.fail("want a note with the remote id")
	}
	a.call("read", args{"id": note[1], "from": note[2], "lines": 1}).is("id=" + long.id).prints(note[2])

	job := a.call("run", args{"host": "box", "name": "dev:web", "argv": testkit.Helper("catch", "ask", "Name? ", "sleep"), "background": true, "until": "Name"})
	a.call("send", args{"id": "box:dev:web", "text": "ada", "until": "got ada", "wait_s": 60}).is("id=" + job.id).prints("got ada")
	a.call("signal", args{"id": job.id, "signal": "INT"}).is("state=running id=" + job.id)
	a.call("list", args{"host": "box"}).has(job.id, "box:dev:web")
	a.call("list", args{"id": job.id}).has("[id=" + job.id)
	a.call("list", nil).lacks("dev:web")
	a.call("run", args{"name": "box:dev:web", "command": "true"}).isRefused("on box: ", "live session "+job.id+":")
	a.call("read", args{"id": "box:nosuch"}).isRefused("live here: box:dev:web")
	a.call("eval", args{"session": "box:dev:web", "code": "1"}).isRefused("session box:dev:web is a command")
	a.call("manage", args{"id": job.id, "action": "url"}).isRefused("loopback", "paddock attach")
	a.call("stop", args{"id": job.id}).is("state=stopped id=" + job.id)

	own := a.eval("bash", "x=41", "host", "box")
	a.call("eval", args{"session": own.id, "code": "echo $((x+1))"}).is("id=" + own.id).prints("42")
	a.eval("bash", "echo ${x-unset} $ONLY_HERE").prints("unset near")
	a.call("manage", args{"id": own.id, "action": "reset"}).is("restarted=true id=" + own.id)

	// A colon alone does not make a host.
	near := a.call("run", args{"name": "dev:web", "command": "echo near"})
	a.call("read", args{"id": "dev:web", "from": 1}).is("id=" + near.id).prints("near")
	a.call("read", args{"id": strings.TrimPrefix(own.id, "box:")}).isRefused("if it is on box, write " + own.id)
	a.call("read", args{"id": "bx:web"}).isRefused(`no host is named "bx"`, "it has: box")
	a.call("read", args{"id": "box:"}).isRefused("HOST:ID")
	a.eval("bash", "true", "session", own.id, "host", "ssh://127.0.0.1").isRefused("is on box")
}

func TestRemoteCommandLine(t *testing.T) {
	testkit.Need(t, "bash")
	p := newPaddock(t)
	p.configure(hostEntry("box", p.another().proxyArgv()...))
	data := strings.Repeat("\x00\xff\r\n~.", 200_000)
	p.pipe(data, "run", "--host", "box", "--", "cat; echo $SIDE >&2; exit 3").want(t, 3, data, "far")
	p.cli("run", "--host", "box", "--", "no-such-program", "x").want(t, 127, "", "on box")
	p.cli("eval", "--host", "box", "bash", "x=7").want(t, 0, "")
	p.cli("eval", "-s", "box:bash", "-", "echo $x").want(t, 0, "7\n")
	p.cli("logs", "--host", "box", "bash").want(t, 0, "7\n")
	p.cli("stop", "box:bash").want(t, 0, "", "[id=box:")
	p.cli("doctor", "--host", "box").want(t, 125, "", "unknown flag")
	if p.daemonPID() != 0 {
		t.Error("remote calls started a daemon here")
	}
}
