package repl

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/repl/internal/conversation"
	"github.com/paddock/paddock/supervisor"
)

const (
	// triggerPatience is how long a REPL may take to show its prompt, and then to
	// act on the trigger. A busy machine must not make it fail.
	triggerPatience = 20 * time.Second
	// doubtPatience replaces it once a new prompt has come without the code.
	doubtPatience = 2 * time.Second
	// suspicionTime is when to look whether a silent REPL has been suspended.
	suspicionTime = time.Second
	// readerPause is the time between looks at whether the REPL has read its input.
	readerPause = 5 * time.Millisecond
)

// uncertainRun is the warning of a command that cannot be called done, nor refused.
const uncertainRun = "the REPL did not confirm that it took the code in time, so the code may have run in whole, in part or not at all"

// errOvertaken means that the prompt was no longer free, so the code was not run.
var errOvertaken = errors.New("something else got to the prompt first")

// errSwallowed means that the REPL is at a new prompt, and has not run the code: something
// else read the trigger, such as a reader that earlier code left behind.
var errSwallowed = errors.New("the trigger was swallowed")

// An evaluation is one Request in a REPL with a hook. Its process's mutex guards it.
type evaluation struct {
	request Request
	// hidden means that the code is Paddock's own, so it has no command and no scope.
	hidden  bool
	scope   *platform.Scope
	command *supervisor.Command // nil until the code starts
	timeout *time.Timer

	triggered, started bool
	// withdrawn means that the code's file was emptied, perhaps before the hook read it.
	withdrawn bool
	exit      *int   // how the code ended, if the hook has said
	dir       string // where it ended, if that is new
}

func (e *evaluation) release() {
	if e.timeout != nil {
		e.timeout.Stop()
	}
	if e.scope != nil {
		e.scope.Close()
	}
}

// runCode has the hook run the code. After an error it has not run, and never will.
func (p *process) runCode(ctx context.Context, request Request) (*supervisor.Command, error) {
	command, err := p.tryCode(ctx, request)
	if errors.Is(err, errSwallowed) {
		command, err = p.tryCode(ctx, request)
	}
	if errors.Is(err, errSwallowed) {
		return nil, p.errUnresponsive("did not take the code")
	}
	return command, err
}

func (p *process) tryCode(ctx context.Context, request Request) (*supervisor.Command, error) {
	if err := p.awaitEmptyLine(ctx); err != nil {
		return nil, err
	}
	tree := p.session.Tree()
	if tree == nil {
		return nil, p.repl.errEnded()
	}
	e := &evaluation{request: request}
	if err := p.submit(tree, e); err != nil {
		return nil, err
	}
	// From here the caller cannot withdraw, since the code may already be starting.
	return p.awaitCode(tree, e, triggerPatience)
}

// submit writes the code and types the trigger.
func (p *process) submit(tree *platform.Tree, e *evaluation) error {
	if err := p.files.writeCode(e.request); err != nil {
		p.files.eraseCode()
		return problem.Errorf("cannot pass the code to session %s: %w", p.repl.id(), err)
	}
	if !e.hidden {
		e.scope = tree.NewScope(p.replPID(tree))
	}
	err := p.typeTrigger(e)
	if err != nil {
		p.files.eraseCode()
		e.release()
	}
	return err
}

// awaitEmptyLine takes the conversation's steps until the trigger may be typed.
func (p *process) awaitEmptyLine(ctx context.Context) error {
	for start := time.Now(); ctx.Err() == nil; {
		p.mu.Lock()
		step, wait := p.conversation.NextStep(time.Now())
		changed, state := p.changed, p.conversation.State()
		p.mu.Unlock()
		waited := time.Since(start)
		switch {
		case state == conversation.Ended:
			return p.repl.errEnded()
		case step == conversation.Yield:
			return errOvertaken
		case step == conversation.Proceed:
			return nil
		case waited > triggerPatience && step == conversation.AwaitTypist:
			return problem.Errorf("session %s is %w: somebody is typing at its prompt, and the code was not run", p.repl.id(), ErrBusy)
		case waited > triggerPatience || (waited > suspicionTime && p.suspended()):
			return p.errUnresponsive("has not shown its prompt")
		case step == conversation.InspectLine || step == conversation.AbandonLine:
			if p.session.Reading().Waiting != platform.Busy {
				p.takeStep(step)
				continue
			}
			wait = readerPause
		}
		select {
		case <-changed:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// takeStep inspects or abandons the line, unless another step has become due meanwhile.
func (p *process) takeStep(step conversation.Step) {
	abandoned := false
	p.handle(func(now time.Time) {
		due, _ := p.conversation.NextStep(now)
		if due == step && step == conversation.InspectLine {
			_ = p.conversation.LineRead() // The step is due, so the event is possible.
		} else if due == step {
			abandoned = p.conversation.Abandon(now) == nil
		}
	})
	tree := p.session.Tree()
	if !abandoned || tree == nil {
		return
	}
	// These fail only if the REPL has gone, which the conversation will then say.
	if p.preset.Abandon != "" {
		_ = p.session.Type([]byte(p.preset.Abandon))
	} else {
		_ = tree.Interrupt(p.replPID(tree))
	}
}

func (p *process) typeTrigger(e *evaluation) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.handleLocked(func(now time.Time) error {
		if step, _ := p.conversation.NextStep(now); step != conversation.Proceed || p.evaluation != nil {
			return errOvertaken
		}
		if err := p.session.Type([]byte(p.trigger + "\r")); err != nil {
			return err
		}
		p.evaluation, e.triggered = e, true
		if e.hidden {
			return p.conversation.Trigger(now, "")
		}
		return p.conversation.Trigger(now, e.request.text())
	})
}

// awaitCode waits for the hook to start the code, and withdraws the code if it does not.
func (p *process) awaitCode(tree *platform.Tree, e *evaluation, patience time.Duration) (*supervisor.Command, error) {
	timer := time.NewTimer(suspicionTime)
	defer timer.Stop()
	for giveUp := time.Now().Add(patience); ; {
		p.mu.Lock()
		started, changed, state := e.started, p.changed, p.conversation.State()
		p.mu.Unlock()
		switch {
		case started:
			return e.command, nil
		case state == conversation.Ended:
			return nil, p.repl.errEnded()
		case state == conversation.Doubted && time.Until(giveUp) > doubtPatience:
			giveUp = time.Now().Add(doubtPatience)
		}
		select {
		case <-changed:
		case <-timer.C:
			if time.Now().After(giveUp) || p.suspended() {
				return p.withdraw(tree, e)
			}
			timer.Reset(min(suspicionTime, time.Until(giveUp)))
		}
	}
}

// withdraw empties the file, so that a trigger that is read later runs nothing. A hook
// marks the start before it reads the file, so if it has printed no mark by the time
// the file is empty, the code cannot run. Otherwise there is a command to return.
func (p *process) withdraw(tree *platform.Tree, e *evaluation) (*supervisor.Command, error) {
	p.mu.Lock()
	started := e.started
	e.withdrawn = !started
	p.mu.Unlock()
	if started {
		return e.command, nil
	}
	p.files.eraseCode()
	tree.Sync()

	p.mu.Lock()
	state := p.conversation.State()
	if state.AwaitsCode() {
		_ = p.handleLocked(p.conversation.Withdraw) // The state allows it.
	}
	started = e.started
	if !started {
		e.release()
		p.evaluation = nil
	}
	p.mu.Unlock()
	if started {
		return e.command, nil
	}
	if state == conversation.Doubted {
		return nil, errSwallowed
	}
	return nil, p.errUnresponsive("did not take the code")
}

// replPID returns the REPL's own process, which a launcher may have started.
func (p *process) replPID(tree *platform.Tree) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if pid := p.conversation.PID(); pid != 0 {
		return pid
	}
	return tree.PID()
}

func (p *process) suspended() bool {
	tree := p.session.Tree()
	if tree == nil {
		return false
	}
	pid := p.replPID(tree)
	return slices.ContainsFunc(tree.Processes(), func(member platform.Process) bool { return member.PID == pid && member.Suspended })
}

func (p *process) errUnresponsive(what string) error {
	if p.suspended() {
		return problem.Errorf("session %s is suspended, so the code was not run: resume it with signal CONT", p.repl.id())
	}
	return problem.Errorf("session %s %s, so the code was not run: try again, or use signal INT or manage reset", p.repl.id(), what)
}
