package stack

import (
	"context"
	"regexp"
	"time"

	"github.com/paddock/paddock/supervisor"
)

const (
	// A program has settled once it has lived through a settleStep in which it used next
	// to no CPU. Most that cannot run die before.
	settleStep = 150 * time.Millisecond
	idleCPU    = 5 * time.Millisecond
	// One that stays busy may be a worker, so it counts as settled after busyPatience, or
	// after probedPatience if a readiness probe has the last word.
	busyPatience   = 5 * time.Second
	probedPatience = time.Second
	// One that has printed its ready line only has to outlive that by afterReadyLine.
	afterReadyLine = 20 * time.Millisecond
	// launchPatience is how long a daemon's launcher gets to exit before it is taken for
	// the service itself.
	launchPatience = 5 * time.Second
)

// A trial finds out whether one run of a service is ready, and stays so. The Runner's
// lock guards what changes.
type trial struct {
	service *service
	run     *supervisor.Run
	// command stands in the history for the start by Up or a reset that the run belongs to.
	command *supervisor.Command
	cancel  context.CancelFunc

	// searching lasts until the ready line has been printed, or no longer can be.
	searching, printed bool
	// healthy is the latest result of the probe that says so, and passed is set by its first success.
	healthy, passed bool
	// probeErr is the last failure of a probe that has not passed since.
	probeErr error
	settled  bool
	wasReady bool
	// takenPort is the port of its probe, for as long as that seems to be another's.
	takenPort int
	// lastBusy is when it was last seen at work while settling. It is zero once it has rested.
	lastBusy time.Time
	// over means that the run had ended, or was being ended, at the service's last refresh.
	over bool
}

// beginTrial replaces the service's trial with one for a new run.
func (s *service) beginTrial(run *supervisor.Run) {
	if last := s.trial; last != nil {
		last.cancel()
		s.falseStarts++
		if last.wasReady || last.run.Succeeded() || last.command != s.session.Last() {
			s.falseStarts = 0
		}
	}
	// The search outlasts the run, so that it reads all that was printed.
	searchCtx, cancel := context.WithCancel(s.ctx)
	ctx, endWithRun := context.WithCancel(searchCtx)
	context.AfterFunc(run.Context(), endWithRun)
	t := &trial{service: s, run: run, command: s.session.Last(), cancel: cancel, searching: s.plan.ReadyLine != ""}
	s.trial = t
	if t.searching {
		go t.searchLog(searchCtx)
	} else {
		go t.settle(ctx)
	}
	if probe := s.plan.Readiness; probe != nil {
		go t.probe(ctx, prober{Probe: *probe, kind: readiness}, true)
	}
	if probe := s.plan.Liveness; probe != nil {
		go t.probe(ctx, prober{Probe: *probe, kind: liveness}, s.plan.Readiness == nil)
	}
}

// ready reports whether the run goes on, and has given every sign of health that it has.
func (t *trial) ready() bool {
	return !t.over && t.settled && (t.healthy || t.service.plan.Readiness == nil)
}

// neverReady reports whether the run has yet to give the sign that the file asks of it.
func (t *trial) neverReady() bool {
	described := t.service.plan
	return (described.ReadyLine != "" && !t.printed) || (described.Readiness != nil && !t.passed)
}

func (t *trial) searchLog(ctx context.Context) {
	session := t.service.session
	line := regexp.MustCompile(regexp.QuoteMeta(t.service.plan.ReadyLine))
	printed := session.Wait(ctx, supervisor.Wait{Command: t.command, Until: line, From: t.run.From, IgnoreInput: true}).Matched
	t.service.update(func() { t.searching, t.printed = false, printed })
	if printed && sleep(ctx, afterReadyLine) {
		t.service.update(func() { t.settled = true })
	}
}

func (t *trial) settle(ctx context.Context) {
	session := t.service.session
	if t.service.plan.Daemon {
		awaitLaunch(ctx, session)
	}
	patience := busyPatience
	if t.service.plan.Readiness != nil {
		patience = probedPatience
	}
	awaitRest(ctx, settleStep, patience, func() time.Duration { return cpuOf(session) }, t.note)
}

// awaitRest calls note after each step, until one has used next to no CPU or patience has run out.
func awaitRest(ctx context.Context, step, patience time.Duration, cpu func() time.Duration, note func(lastBusy time.Time, settled bool)) {
	deadline := time.Now().Add(patience)
	var before time.Duration
	for settled := false; !settled && sleep(ctx, step); {
		used := cpu()
		var lastBusy time.Time
		if (used - before).Abs() >= idleCPU {
			lastBusy = time.Now()
		}
		before, settled = used, lastBusy.IsZero() || lastBusy.After(deadline)
		note(lastBusy, settled)
	}
}

// note takes in one step of settling. Only the last concerns those who wait for the stack.
func (t *trial) note(lastBusy time.Time, settled bool) {
	t.service.stack.runner.mu.Lock()
	defer t.service.stack.runner.mu.Unlock()
	t.lastBusy, t.settled = lastBusy, settled
	if settled {
		t.service.refresh()
	}
}

// awaitLaunch waits for a daemon's launcher to exit.
func awaitLaunch(ctx context.Context, session *supervisor.Session) {
	ctx, cancel := context.WithTimeout(ctx, launchPatience)
	defer cancel()
	for ctx.Err() == nil {
		changed := session.Changed()
		if session.Phase() == supervisor.PhaseDaemonized {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func cpuOf(session *supervisor.Session) (used time.Duration) {
	if tree := session.Tree(); tree != nil {
		for _, process := range tree.Processes() {
			used += process.CPU
		}
	}
	return used
}

// probe ends the run if the prober gives up. With tellsHealth, its results are the run's health.
func (t *trial) probe(ctx context.Context, p prober, tellsHealth bool) {
	if tellsHealth {
		t.outwaitEarlierListener(ctx, p)
	}
	check := func(ctx context.Context) error { return p.check(ctx, t.service.session) }
	err := p.watch(ctx, check, func(result error) {
		t.service.update(func() {
			t.probeErr = result
			if tellsHealth {
				t.healthy = result == nil
				t.passed = t.passed || t.healthy
			}
		})
	})
	if err != nil {
		t.run.Fail(err.Error())
	}
}

// sleep reports whether the time has passed before ctx has ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
