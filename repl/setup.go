package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/supervisor"
)

// setUp waits for the first prompt, and evaluates the preset's set-up commands.
func (p *process) setUp() {
	defer close(p.ready)
	ctx := context.Background()
	await := func(c *supervisor.Command) supervisor.Status {
		return p.session.Wait(ctx, supervisor.Wait{Command: c, IgnoreInput: true})
	}
	obstacle := p.awaitFirstPrompt()
	switch status := p.startUp.Info().Status; {
	case obstacle != "" && p.startUpFiles != nil:
		p.failure = p.restartBare(obstacle)
		return
	case status.State != supervisor.Done:
		p.failure = fmt.Errorf("it ended before its first prompt (%s)%s", outcome(status), excerpt(p.startUp))
		return
	case obstacle != "":
		p.failure = errors.New(obstacle)
		p.stop()
		return
	}
	p.fillCache()
	for _, code := range p.preset.Setup {
		c, err := p.repl.evaluate(ctx, p, Request{Code: code, Patience: time.Minute})
		if err == nil {
			status := await(c)
			if status.State == supervisor.Done && (status.Exit == nil || *status.Exit == 0) {
				continue
			}
			err = fmt.Errorf("%s%s", outcome(status), excerpt(c))
		}
		p.failure = problem.Errorf("the set-up command %q failed: %w", code, err)
		p.stop()
		return
	}
}

// stop ends the session, unless another process has taken it over.
func (p *process) stop() {
	if p.repl.current() == p {
		p.session.Stop(0)
	}
}

func (p *process) isReady() bool {
	select {
	case <-p.ready:
		return true
	default:
		return false
	}
}

// awaitReady waits for the set-up, and says why if the REPL cannot take code. The
// process is nil in a session that was not started as a REPL.
func (p *process) awaitReady(ctx context.Context, patience time.Duration) error {
	if p == nil {
		return nil
	}
	if !p.isReady() {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if p.session.Wait(ctx, supervisor.Wait{Command: p.startUp}).State == supervisor.Input && !p.takenOver() {
			if p.hooked() && p.repl.atNestedPrompt() {
				return nil // A start-up file has started another REPL.
			}
			return p.repl.errAsking("while it starts")
		}
		select {
		case <-p.ready:
		case <-ctx.Done():
			return problem.Errorf("session %s is %w starting, and the code was not run: try again, or read it to see why%s",
				p.repl.id(), ErrBusy, excerpt(p.startUp))
		}
	}
	if errors.Is(p.failure, errReplaced) {
		return p.repl.current().awaitReady(ctx, patience)
	}
	if p.failure != nil {
		return problem.Errorf("cannot start preset %q: %w", p.preset.Name, p.failure)
	}
	return nil
}

func outcome(status supervisor.Status) string {
	if status.Exit != nil {
		return fmt.Sprintf("status %d", *status.Exit)
	}
	return string(status.State)
}

// excerpt is the start of a command's output, to follow an error message.
func excerpt(c *supervisor.Command) string {
	const enough = 4000
	data, _ := io.ReadAll(io.LimitReader(c.Output(), enough))
	if text := strings.TrimSpace(strings.ToValidUTF8(string(data), "")); text != "" {
		return ":\n" + text
	}
	return ""
}
