package stack

import (
	"context"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/stack/plan"
	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func TestASummaryDescribesOneMoment(t *testing.T) {
	p := newProject(t)
	web := p.service("web", "print", "serving", "await", "go", "exit", "1")
	web.ReadyLine = "serving"
	launch := p.launch(web)
	session := p.expect(launch, "web:ready").Services[0].Session

	// The lock keeps the watcher from learning of the end.
	p.runner.mu.Lock()
	p.touch("go")
	for session.Live() {
		time.Sleep(time.Millisecond)
	}
	before := launch.summary().Services[0]
	p.runner.mu.Unlock()
	if before.State != Ready || before.Info.Status.State != supervisor.Running {
		t.Errorf("before the end is known, it is %s with %+v", before.State, before.Info.Status)
	}
	if after := launch.Summary().Services[0]; after.State != Failed || *after.Info.Status.Exit != 1 {
		t.Errorf("afterwards it is %s with %+v", after.State, after.Info.Status)
	}
}

func TestSettlingWaitsForRest(t *testing.T) {
	t.Parallel()
	const step = time.Microsecond
	busyFor := func(steps int) func() time.Duration {
		var used time.Duration
		return func() time.Duration {
			used = min(used+time.Second, time.Duration(steps)*time.Second)
			return used
		}
	}
	for _, c := range []struct {
		name                 string
		busySteps, wantSteps int
		patience             time.Duration
		wantBusy             bool
	}{
		{"quiet", 0, 1, time.Hour, false},
		{"slow to start", 20, 21, time.Hour, false},
		{"always at work", 1000, 1, -time.Second, true},
	} {
		steps, busy := 0, false
		awaitRest(context.Background(), step, c.patience, busyFor(c.busySteps), func(lastBusy time.Time, _ bool) {
			steps, busy = steps+1, !lastBusy.IsZero()
		})
		if steps != c.wantSteps || busy != c.wantBusy {
			t.Errorf("%s: it settled after %d steps, and busy is %v", c.name, steps, busy)
		}
	}
}

func TestAOneOffIsNotReadyBeforeItsEnd(t *testing.T) {
	p := newProject(t)
	launch := p.launch(p.service("migrate", "await", "go"), after(p.server("api"), "migrate", plan.Succeeded))
	testkit.Eventually(t, "migrate settles", func() bool {
		p.runner.mu.Lock()
		defer p.runner.mu.Unlock()
		trial := launch.stack.services["migrate"].trial
		return trial != nil && trial.settled
	})
	if got := states(launch.Summary().Services); got != "migrate:starting api:pending" {
		t.Errorf("they are %s", got)
	}
	p.touch("go")
	p.expect(launch, "migrate:ready api:ready")
}
