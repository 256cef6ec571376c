package repl

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/repl/internal/conversation"
)

// uncancelled is the warning of a timeout whose REPL somebody else was using.
const uncancelled = "somebody was using the prompt, so threads, tasks or timers that the code started may go on: manage reset ends them"

// expire is the timeout of code that a hook runs.
func (p *process) expire(e *evaluation) {
	tree := p.session.Tree()
	if tree == nil || !p.claim(e) {
		return
	}
	interrupts, warning := 0, ""
	status := expiry{
		repl: p.repl, process: p, scope: e.scope, awaitEnd: p.awaitCodeEnd,
		interrupt: func() {
			interrupts++
			p.interrupt(tree, interrupts > 1)
		},
		settle: func() (fit, cancelled bool) {
			if p.preset.Cancel == "" {
				return p.awaitCalm(), false
			}
			fit, warning = p.cancelBackgroundWork(tree)
			return fit, warning == ""
		},
	}.run()
	if !status.Restarted {
		p.deleteDroppedPictures()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !status.Restarted {
		status.Dir = e.dir
	}
	status.Warning = cmp.Or(warning, p.takeWarning())
	p.expired, p.late = nil, latePictures{}
	e.command.Finish(status)
}

// claim makes the end of e the caller's business, unless it is over or has expired already.
func (p *process) claim(e *evaluation) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.evaluation != e || p.conversation.State() != conversation.Evaluating || !e.command.Claim() {
		return false
	}
	p.expired = e.command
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

// awaitCodeEnd reports whether the code has ended within limit.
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

// awaitCalm waits until the last interrupt has done all that it will, and reports
// whether the REPL has lived through it. One that came just after the code's end can
// still kill the REPL, and the timeout's own reply must say so.
func (p *process) awaitCalm() (alive bool) {
	for deadline := time.Now().Add(recoveryTime); time.Now().Before(deadline); time.Sleep(readerPause) {
		switch p.state() {
		case conversation.Ended:
			return false
		case conversation.Between, conversation.Prompting:
		case conversation.AtPrompt:
			if p.session.Reading().Waiting != platform.Busy {
				return p.state() != conversation.Ended
			}
		default:
			return true // Somebody has typed a command.
		}
	}
	return true // Its prompt is slow or was lost, which the next Eval deals with.
}

// cancelBackgroundWork runs the preset's code that ends what the expired code left going
// inside the REPL. The REPL is unfit if that fails, or if it does not answer.
func (p *process) cancelBackgroundWork(tree *platform.Tree) (fit bool, warning string) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*recoveryTime)
	defer cancel()
	e := &evaluation{request: Request{Code: p.preset.Cancel}, hidden: true}
	for !e.triggered {
		err := p.awaitEmptyLine(ctx)
		if err == nil {
			err = p.submit(tree, e)
		}
		switch {
		case errors.Is(err, errOvertaken) && ctx.Err() == nil:
			time.Sleep(readerPause)
		case err != nil && p.inUse():
			return true, uncancelled
		case err != nil:
			return false, ""
		}
	}
	if _, err := p.awaitCode(tree, e, recoveryTime); err != nil || !p.awaitCodeEnd(recoveryTime) {
		return false, ""
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return e.exit != nil && *e.exit == 0 && p.conversation.State() != conversation.Ended, ""
}

// inUse reports whether a person types at the prompt, or has a command running.
func (p *process) inUse() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	step, _ := p.conversation.NextStep(time.Now())
	return step == conversation.AwaitTypist || (step == conversation.Yield && p.conversation.State() != conversation.Ended)
}
