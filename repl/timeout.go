package repl

import (
	"time"

	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/repl/internal/conversation"
	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

// recoveryTime is how long a REPL has to come back from a timeout before it is
// restarted.
const recoveryTime = 3 * time.Second

// An expiry ends a command that has run out of time.
type expiry struct {
	repl  *REPL
	scope *platform.Scope
	// interrupt sends Ctrl-C, and back waits up to a limit for the REPL's return.
	interrupt func()
	back      func(limit time.Duration) bool
}

// run interrupts the REPL before it ends the processes: a shell whose child is
// merely killed goes on with the next one.
func (x expiry) run() supervisor.Status {
	defer x.scope.Close()
	// Ctrl-C is often lost just after the start, and may be caught by a child that
	// has gone by the last try.
	schedule := []int{0, 300, 1500}
	if preset := x.repl.Preset(); preset != nil && len(preset.InterruptMS) > 0 {
		schedule = preset.InterruptMS
	}
	start := time.Now()
	x.interrupt()
	ended := make(chan platform.Result)
	go func() { ended <- x.scope.End(signals.Cancel()) }()
	for _, ms := range schedule {
		if wait := time.Duration(ms)*time.Millisecond - time.Since(start); ms > 0 && !x.back(wait) {
			x.interrupt()
		}
	}
	back := x.back(recoveryTime - time.Since(start))
	first := <-ended
	// Its last moments may have started more.
	second := x.scope.End(nil)
	status := supervisor.Status{State: supervisor.Timeout, Killed: first.Killed + second.Killed, Survivors: second.Survivors}
	if !back {
		status.Restarted = x.repl.Reset() == nil
		if !status.Restarted {
			x.repl.session.Stop(0)
		}
	}
	return status
}

// Cancel ends a command that Eval returned, as its timeout would, unless it is
// over. Code that was typed at a prompt only gets Ctrl-C.
func (r *REPL) Cancel(c *supervisor.Command) {
	if p := r.current(); p != nil {
		p.mu.Lock()
		e := p.evaluation
		ours := e != nil && e.command == c
		p.mu.Unlock()
		if ours {
			p.expire(e)
			return
		}
	}
	if c.Running() {
		_ = r.session.Signal(signals.Interrupt) // It fails only if the session has gone.
	}
}

// expire is the timeout of code that a hook runs.
func (p *process) expire(e *evaluation) {
	tree := p.session.Tree()
	if tree == nil || !p.claim(e) {
		return
	}
	interrupts := 0
	status := expiry{
		repl: p.repl, scope: e.scope, back: p.awaitCodeEnd,
		interrupt: func() {
			interrupts++
			p.interrupt(tree, interrupts > 1)
		},
	}.run()
	if p.state() == conversation.Ended && p.repl.current() == p {
		status.Restarted = p.restartIfExited()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	status.Dir, p.evaluation = e.dir, nil
	e.command.Finish(status)
}

// claim makes the end of e the caller's business, unless it is over or has expired already.
func (p *process) claim(e *evaluation) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.evaluation != e || p.conversation.State() != conversation.Evaluating || !e.command.Claim() {
		return false
	}
	e.expired = true
	return p.handleLocked(p.conversation.Expire) == nil
}

// interrupt sends Ctrl-C to the REPL alone, if the expired code still needs it.
func (p *process) interrupt(tree *platform.Tree, repeated bool) {
	p.mu.Lock()
	needed := p.conversation.State() == conversation.Interrupting && p.handleLocked(p.conversation.Interrupt) == nil
	question, _ := p.conversation.Question()
	p.mu.Unlock()
	if !needed {
		return
	}
	// These fail only if the REPL has gone, which the conversation will then say.
	_ = tree.Interrupt(p.replPID(tree))
	if repeated && question == conversation.Asking {
		_ = p.session.Type([]byte{'\x04'}) // A read that Ctrl-C cannot break, as in .NET, ends at an end of file.
	}
}

// awaitCodeEnd reports whether the expired code has ended within limit.
func (p *process) awaitCodeEnd(limit time.Duration) bool {
	for timer := time.After(limit); ; {
		p.mu.Lock()
		changed, state := p.changed, p.conversation.State()
		p.mu.Unlock()
		if !state.RunsCode() {
			return true
		}
		select {
		case <-changed:
		case <-timer:
			return !p.state().RunsCode()
		}
	}
}

func (p *process) state() conversation.State {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.conversation.State()
}

// restartIfExited brings back a REPL that Ctrl-C ended, but not one that
// somebody stopped meanwhile.
func (p *process) restartIfExited() bool {
	return p.session.Stop(0).State == supervisor.Exited && p.repl.Reset() == nil
}
