package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func TestSeveralOnARemoteHost(t *testing.T) {
	p := newPaddock(t)
	p.configure(hostEntry("box", p.another().proxyArgv()...))
	a := p.agent()
	for _, name := range []string{"box:a", "box:b", "near"} {
		p.startService(name, "up", "print", "up", "sleep")
	}
	for _, id := range []string{"box:a,b", "box:a, box:b", "box:*"} {
		a.call("read", args{"id": id, "tail": 1}).is("name=box:a").has("[id=box:", "name=box:b").lacks("near")
	}
	a.call("read", args{"id": "*"}).is("name=near").has("the services on box are box:*")
	a.call("list", args{}).has("not shown (list with host): box")
	a.call("stop", args{"id": "near,box:a"}).isRefused("nothing was done", "box")
	a.call("stop", args{"id": "box:a,near"}).isRefused("on box", `"near"`)
	p.expect(0, "a | up\nb | up\n", "logs", "--host", "box", "a", "b")
	p.expect(125, "", "logs", "box:a", "near")
	p.expect(0, "", "stop", "box:a", "near")
	if r := p.expect(0, "", "stop", "--all", "--host", "box"); !strings.Contains(r.stderr, "name=box:b state=stopped") {
		t.Errorf("%+v", r)
	}
}

func TestSeveralAcrossDaemons(t *testing.T) {
	p := newPaddock(t)
	p.needWrapper(withoutNewPrivs)
	steps := testkit.Helper("print", "up", "await", p.gate("print"), "print", "served", "sleep")
	p.confined(withoutNewPrivs, append([]string{"run", "-d", "--name", "inner", "--until", "up", "--"}, steps...)...)
	p.startService("outer", "up", "print", "up", "sleep")
	if len(p.daemons()) != 2 {
		t.Fatal("want two daemons")
	}
	a := p.agent()
	a.call("read", args{"id": "*"}).has("name=inner", "name=outer")
	p.write("print", "")
	a.call("read", args{"id": "outer,inner", "until": "served", "wait_s": long}).is("name=inner matched=true").prints("served")
	if r := p.cli("logs", "inner", "outer"); !strings.Contains(r.stdout, "inner | served\n") || !strings.Contains(r.stdout, "outer | up\n") {
		t.Errorf("%+v", r)
	}
	a.call("stop", args{"id": "*"}).has("name=inner state=stopped", "name=outer state=stopped")
}

func TestAContainersPortCountsForItsClient(t *testing.T) {
	p := newPaddock(t)
	sleep, err := exec.LookPath("sleep")
	if err != nil || os.Symlink(sleep, p.gate("docker")) != nil {
		t.Fatal("cannot make a stand-in for docker", err)
	}
	a := p.agent()
	a.startService("other", "sleep")
	a.call("run", args{"name": "db", "argv": []string{p.gate("docker"), "60"}, "background": true})
	_, port := listenOnLoopback(t, 0)
	a.call("read", args{"id": "*", "until_port": port, "wait_s": long}).is("name=db matched=true")
}
