package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/repl/internal/conversation"
	"github.com/paddock/paddock/supervisor"
)

// startPatience is how long a REPL may take to start, whatever a Request's
// Patience. It is under the time after which MCP clients give up on a call.
const startPatience = 50 * time.Second

// A Request is code to evaluate.
type Request struct {
	Code string
	// Timeout, if not zero, ends the code and every process that it started, that
	// long after it starts. The REPL is restarted only if it does not respond.
	Timeout time.Duration
	// Patience is how long to queue while the REPL is busy.
	Patience time.Duration
	// Title, if set, is shown and recorded in place of the code.
	Title string
	// LeaveOpen is for a part of a block, at a prompt without a hook. The code may be typed
	// at a continuation prompt, and its command ends at one. No empty line is added.
	LeaveOpen bool

	args []string
}

func (r Request) text() string { return cmp.Or(r.Title, r.Code) }

// ErrBusy is wrapped by the error for code that did not get its turn.
var ErrBusy = errors.New("busy")

// ErrEnded is wrapped by the error for code whose REPL ended before its turn.
var ErrEnded = errors.New("has ended")

// Eval starts the code when the REPL is free, in order of arrival, and returns it
// as a command to wait for. After an error the code has not run and never will.
// If the REPL leaves that in doubt, the command's Status has a Warning instead.
func (r *REPL) Eval(ctx context.Context, request Request) (*supervisor.Command, error) {
	deadline, err := r.takeTurn(ctx, request.Patience)
	if err != nil {
		return nil, err
	}
	defer func() { <-r.turn }()
	for {
		p := r.current()
		if err := p.awaitReady(ctx, max(request.Patience, startPatience)); err != nil {
			return nil, err
		}
		if r.current() != p {
			continue // Another process has taken its place meanwhile.
		}
		request.Patience = time.Until(deadline)
		command, err := r.evaluate(ctx, p, request)
		if !errors.Is(err, ErrEnded) || p == nil || !r.restarts(ctx, p) {
			return command, err
		}
	}
}

// takeTurn waits for the Evals that came earlier, and returns when the patience ends.
func (r *REPL) takeTurn(ctx context.Context, patience time.Duration) (deadline time.Time, err error) {
	deadline = time.Now().Add(patience)
	select {
	case r.turn <- struct{}{}:
		return deadline, nil
	default:
	}
	// The Eval ahead of this one may only be waiting for the REPL to start.
	if p := r.current(); p != nil && !p.isReady() {
		deadline = time.Now().Add(max(patience, startPatience))
	}
	select {
	case r.turn <- struct{}{}:
		return deadline, nil
	case <-time.After(max(time.Until(deadline), conversation.SettleTime)):
		return deadline, r.errBusy()
	case <-ctx.Done():
		return deadline, ctx.Err()
	}
}

// Ready waits until the REPL has shown its first prompt and run its set-up.
func (r *REPL) Ready(ctx context.Context) error { return r.current().awaitReady(ctx, startPatience) }

// AtPrompt reports whether Eval would go ahead at once.
func (r *REPL) AtPrompt() bool {
	if p := r.current(); !r.session.Live() || (p != nil && !p.isReady()) {
		return false
	}
	if r.session.Last().Running() {
		return r.atNestedPrompt()
	}
	return r.session.Info().REPL
}

// Unfinished reports whether the REPL waits for the rest of a line or a block that has been
// typed. Eval would abandon that, or be refused.
func (r *REPL) Unfinished() bool {
	if !r.session.Live() {
		return false
	}
	if r.session.Last().Running() {
		_, continuation, sure := r.shownPrompt(false)
		return continuation && sure
	}
	if p := r.current(); p != nil && p.hooked() {
		return p.unfinished()
	}
	_, continuation := r.AtKnownPrompt()
	r.mu.Lock()
	defer r.mu.Unlock()
	return continuation || r.line.Unfinished() != ""
}

// restarts reports whether another process follows p, and waits until it has.
func (r *REPL) restarts(ctx context.Context, p *process) bool {
	for {
		changed := r.session.Changed()
		if r.current() != p {
			return true
		}
		if !r.session.Live() {
			return false
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// evaluate waits for the REPL to be free, or at a prompt that it knows.
func (r *REPL) evaluate(ctx context.Context, p *process, request Request) (*supervisor.Command, error) {
	// A question needs a moment to be recognised, even by a caller with no patience.
	queued, cancel := context.WithTimeout(ctx, max(request.Patience, 3*conversation.SettleTime))
	defer cancel()
	for {
		if !r.session.Live() {
			return nil, r.errEnded()
		}
		last := r.session.Last()
		if !last.Running() {
			if p == nil || !p.hooked() {
				return r.typeCode(request)
			}
			command, err := p.runCode(ctx, request)
			if errors.Is(err, errOvertaken) {
				continue
			}
			if err == nil && r.session.Conceal(request.Code) != request.Code {
				end := supervisor.Wait{Command: command, IgnoreInput: true}
				p.files.eraseCodeAfter(request.Code, func() { r.session.Wait(context.WithoutCancel(ctx), end) })
			}
			return command, err
		}
		if r.takesNestedCode(request.LeaveOpen) {
			return r.typeCode(request)
		}
		switch status := r.session.Wait(queued, supervisor.Wait{Command: last}); {
		case status.State == supervisor.Input && r.takesNestedCode(request.LeaveOpen):
			return r.typeCode(request)
		case status.State == supervisor.Input:
			return nil, r.errAsking("in another command")
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case status.State == supervisor.Running && queued.Err() != nil:
			return nil, r.errBusy()
		}
	}
}

func (r *REPL) errEnded() error {
	return problem.Errorf("session %s %w, and the code was not run", r.id(), ErrEnded)
}

func (r *REPL) errBusy() error {
	doing := ""
	if last := r.session.Last(); last != nil && last.Info().Text != "" {
		line, _, _ := strings.Cut(last.Info().Text, "\n")
		doing = fmt.Sprintf(" with %.80q", line)
	}
	return problem.Errorf("session %s is %w%s, and the code was not run: wait with read, or use send or signal%s",
		r.id(), ErrBusy, doing, r.aboutLastLine())
}

func (r *REPL) errAsking(when string) error {
	return problem.Errorf("session %s is %w: it waits for input %s, and the code was not run; use send or signal%s",
		r.id(), ErrBusy, when, r.aboutLastLine())
}

// aboutLastLine ends a refusal: it says how to teach the prompt that the session shows,
// or quotes the end of its question. It is "" if the session shows neither.
func (r *REPL) aboutLastLine() string {
	if hint := r.Hint(); hint != "" {
		return "; " + hint
	}
	question, _ := r.session.Question()
	if question == "" {
		return ""
	}
	const enough = 80
	return fmt.Sprintf("; it asks '%s'", strings.ToValidUTF8(question[max(0, len(question)-enough):], ""))
}
