package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/testkit"
)

// apiClient starts the daemon if need be, and returns a client for requests that no
// tool or command makes.
func (p *paddock) apiClient() *client.Client {
	p.t.Helper()
	p.cli("ls")
	local := client.Local{Home: config.Home(p.home)}
	welcome, err := local.Status(p.t.Context())
	if err != nil {
		p.t.Fatal(err)
	}
	local.Build = welcome.Build
	c := client.NewClient(local)
	p.t.Cleanup(c.Close)
	return c
}

func TestOmissionsComeAsData(t *testing.T) {
	p := newPaddock(t)
	id := p.agent().play("seq", "20000").id
	reply, err := p.apiClient().Read(t.Context(), api.ReadRequest{Target: api.Target{ID: id}}, nil)
	if err != nil || len(reply.Omissions) != 1 {
		t.Fatalf("got %+v, %v", reply.Omissions, err)
	}
	o := reply.Omissions[0]
	note := fmt.Sprintf("[… %d bytes omitted; to see them: read id=%s from=%d]\n", reply.Omitted, id, o.Line)
	if reply.Output[o.Start:o.End] != note || !strings.HasSuffix(reply.Output[:o.Start], fmt.Sprintf("\n%d\n", o.Line-1)) {
		t.Errorf("%+v points at %q", o, reply.Output[o.Start:o.End])
	}
}

func TestJSONOutputHasNoOmissions(t *testing.T) {
	var printed map[string]any
	newPaddock(t).json(&printed, append([]string{"run", "-d", "--json", "--until", "20000", "--"}, testkit.Helper("seq", "20000", "sleep")...)...)
	if _, listed := printed["omissions"]; listed || printed["omitted"] == nil {
		t.Errorf("omitted is %v, and omissions %v", printed["omitted"], printed["omissions"])
	}
}

func TestReadFiltersUnreadLines(t *testing.T) {
	p := newPaddock(t)
	target := api.Target{ID: p.agent().play("seq", "30").id}
	c := p.apiClient()
	if _, err := c.Read(t.Context(), api.ReadRequest{Target: target, Filter: "0$", Tail: 1}, nil); err == nil {
		t.Error("a filter was taken with tail")
	}
	for _, step := range []struct {
		request api.ReadRequest
		want    string
	}{
		{api.ReadRequest{Target: target, Lines: 2}, "1\n2\n"},
		{api.ReadRequest{Target: target, Filter: "2$"}, "12\n22\n"},
		{api.ReadRequest{Target: target}, ""},
	} {
		if reply, err := c.Read(t.Context(), step.request, nil); err != nil || reply.Output != step.want {
			t.Errorf("%+v gave %q, %v", step.request, reply.Output, err)
		}
	}
}

func TestRequestKeepsTheFirstFrames(t *testing.T) {
	testkit.Need(t, "python3")
	p := newPaddock(t)
	a := p.agent()
	id := a.eval("python", "def f(n): return g(n - 1) if n else 1 / 0\ndef g(n): return f(n)").id
	waiting := api.Waiting{Wait: testkit.Patience, FirstFrames: 3}
	reply, err := p.apiClient().Eval(t.Context(), api.EvalRequest{Session: id, Code: "f(10)", Waiting: waiting}, nil)
	if err != nil || len(reply.Omissions) != 1 || strings.Count(reply.Output, `File "`) != 3 || !strings.Contains(reply.Output, "ZeroDivisionError") {
		t.Fatalf("got %+v, %v", reply, err)
	}
	o := reply.Omissions[0]
	rest := a.call("read", args{"id": id, "from": o.Line}).out
	if frames := strings.Count(rest, `File "`); o.Kind != api.OmittedFrames || frames != o.Count {
		t.Errorf("%+v leads to %d frames", o, frames)
	}
}
