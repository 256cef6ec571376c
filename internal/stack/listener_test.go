package stack

import (
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/paddock/paddock/internal/stack/plan"
	"github.com/paddock/paddock/internal/testkit"
)

// probeOfAnother returns a probe that a server outside the stack passes, and its port.
func (p project) probeOfAnother() (*plan.Probe, int) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	p.Cleanup(server.Close)
	probe := p.probe()
	probe.Exec, probe.HTTP = nil, &plan.HTTPGet{URL: server.URL, Status: http.StatusOK}
	return probe, server.Listener.Addr().(*net.TCPAddr).Port
}

func TestAnEarlierListenerStartsNoDependant(t *testing.T) {
	p := newProject(t)
	web := p.service("web", "await", "go", "exit", "1")
	probe, port := p.probeOfAnother()
	web.Readiness, probe.InitialDelay = probe, testkit.Patience
	launch := p.launch(web, after(p.server("tests"), "web", plan.Healthy))
	testkit.Eventually(t, "the port is seen to be taken", func() bool { return launch.Summary().Services[0].PortWasTaken == port })
	p.touch("go")
	p.expect(launch, "web:failed tests:skipped")
}

func TestAServiceThatOutlivesAnEarlierListenerIsReady(t *testing.T) {
	p := newProject(t)
	container := p.service("container", "sleep")
	probe, port := p.probeOfAnother()
	container.Readiness = probe
	if got := p.up("container:ready", container)[0].PortWasTaken; got != port {
		t.Errorf("the taken port is %d, not %d", got, port)
	}
}
