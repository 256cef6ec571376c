package repl

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

// recoveryTime is how long code has to end after its timeout before the REPL is restarted.
const recoveryTime = 3 * time.Second

// usualInterrupts is when Ctrl-C is sent, in milliseconds from the timeout. It is often
// lost just after the code's start, and may be caught by a child that has gone by the
// last try.
var usualInterrupts = []int{0, 300, 1500}

// An expiry ends a command that has run out of time, with or without a hook.
type expiry struct {
	repl    *REPL
	process *process // nil in a session that was not started from a preset
	scope   *platform.Scope
	// interrupt sends Ctrl-C, and awaitEnd reports whether the code has ended within a limit.
	interrupt func()
	awaitEnd  func(limit time.Duration) bool
	// settle, if set, follows the code's end. It reports whether the REPL is fit to go on,
	// and whether it has ended work that may have started processes meanwhile.
	settle func() (fit, cancelled bool)
}

// run returns when nothing of the command goes on, and the REPL is either fit for more
// code or has been restarted.
func (x expiry) run() supervisor.Status {
	defer x.scope.Close()
	status := supervisor.Status{State: supervisor.Timeout}
	sweep := func() {
		result := x.scope.End(nil)
		status.Killed, status.Survivors = status.Killed+result.Killed, result.Survivors
	}
	fit, killed := x.interruptUntilEnded()
	status.Killed = killed
	cancelled := false
	if fit {
		sweep() // The code's last moments may have started more.
	}
	if fit && x.settle != nil {
		fit, cancelled = x.settle()
	}
	if !fit || !x.repl.session.Live() {
		status.Restarted = x.restart()
	}
	if !fit || cancelled {
		sweep()
	}
	return status
}

// interruptUntilEnded interrupts the REPL before it ends the processes, since a shell
// whose child is merely killed goes on with the next one. Each interrupt costs the code
// only the processes that it has then: killing each new one at once would speed up a
// loop that catches the interrupt.
func (x expiry) interruptUntilEnded() (ended bool, killed int) {
	schedule := usualInterrupts
	if x.process != nil && len(x.process.preset.InterruptMS) > 0 {
		schedule = x.process.preset.InterruptMS
	}
	var count atomic.Int64
	rounds, over := make(chan struct{}, 1), make(chan struct{})
	go func() {
		defer close(over)
		for range rounds {
			count.Add(int64(x.scope.EndPresent(signals.Cancel()).Killed))
		}
	}()
	round := func() {
		x.interrupt()
		select {
		case rounds <- struct{}{}:
		default: // The last round has yet to begin, and will take these processes too.
		}
	}
	start := time.Now()
	round()
	for _, ms := range schedule {
		if ms > 0 && !x.awaitEnd(time.Duration(ms)*time.Millisecond-time.Since(start)) {
			round()
		}
	}
	ended = x.awaitEnd(recoveryTime - time.Since(start))
	close(rounds)
	if ended { // A restart must not wait, and ends these processes itself.
		<-over
	}
	return ended, int(count.Load())
}

// restart replaces a REPL that is stuck or that Ctrl-C has ended, and reports whether it
// did. It leaves alone one that somebody has stopped or restarted meanwhile.
func (x expiry) restart() bool {
	session := x.repl.session
	if x.process != nil && x.process.gone.Load() {
		x.repl.restarts(context.Background(), x.process) // This waits to see what becomes of the session.
	}
	if x.repl.current() != x.process {
		return true
	}
	if !session.Live() && session.Info().Status.State != supervisor.Exited {
		return false
	}
	if x.repl.Reset() != nil {
		session.Stop(0)
		return false
	}
	return true
}

// Cancel ends a command that Eval returned, as its timeout would, unless it is
// over. Code that was typed at a prompt only gets Ctrl-C.
func (r *REPL) Cancel(c *supervisor.Command) {
	if p := r.current(); p != nil {
		p.mu.Lock()
		e, expired := p.evaluation, p.expired == c
		ours := e != nil && e.command == c
		p.mu.Unlock()
		if expired {
			return
		}
		if ours {
			p.expire(e)
			return
		}
	}
	if c.Running() {
		_ = r.session.Signal(signals.Interrupt) // It fails only if the session has gone.
	}
}
