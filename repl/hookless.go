package repl

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/internal/terminal"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/repl/internal/conversation"
	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

// promptQuiet is how long a prompt must stand where the OS cannot confirm that
// the program waits behind it.
const promptQuiet = 40 * time.Millisecond

// A guessedCommand is a command in a REPL without a hook, whose end is guessed from
// the prompt. One goroutine follows it from prompt to prompt.
type guessedCommand struct {
	repl    *REPL
	command *supervisor.Command
	recheck chan struct{}
	// typing is set while a continuation prompt asks for our next line, and is
	// no question to the caller.
	typing atomic.Bool
}

// lookAgain makes the goroutine judge the last line anew, as after a prompt was taught.
func (g *guessedCommand) lookAgain() {
	select {
	case g.recheck <- struct{}{}:
	default:
	}
}

func (r *REPL) beginGuessed(text string, typed bool) *guessedCommand {
	g := &guessedCommand{repl: r, recheck: make(chan struct{}, 1)}
	g.command = r.session.BeginAtPrompt(text, typed, func(line string) bool {
		prompt, continuation := r.match(line)
		return prompt != "" && (!continuation || g.typing.Load())
	})
	r.mu.Lock()
	r.guessed, r.line = g, conversation.Line{}
	r.mu.Unlock()
	return g
}

// watch begins a command that we do not type, and ends it at the next prompt.
func (r *REPL) watch(text string, typed bool) *guessedCommand {
	g := r.beginGuessed(text, typed)
	go func() {
		if prompt, _, ok := g.awaitPrompt(nil); ok {
			g.command.FinishAtPrompt(supervisor.Status{State: supervisor.Done, Guessed: true}, prompt)
		}
	}()
	return g
}

// watchTyped follows the lines that somebody enters at the prompt.
func (r *REPL) watchTyped(keys []byte, secret bool) {
	running := r.session.Last().Running()
	r.mu.Lock()
	if !running {
		r.line.Type(keys)
	}
	text, exact, entered := r.line.TakeEntered()
	r.mu.Unlock()
	if !entered {
		return
	}
	line := r.lastLine()
	if !exact {
		text = r.echoAfterPrompt(line) + terminal.Clean(keys[:bytes.IndexAny(keys, "\r\n")])
	}
	text = cmp.Or(strings.TrimSpace(text), "(typed)")
	if secret {
		text = "[secret]"
	}
	// The old prompt must not pass for the new one.
	r.session.ErasePrompt(line)
	r.watch(text, true)
}

// echoAfterPrompt takes the prompt to be the longest start of the line that is one.
func (r *REPL) echoAfterPrompt(line string) string {
	for end := len(line); end > 0; end-- {
		if prompt, _ := r.match(line[:end]); prompt != "" {
			return line[end:]
		}
	}
	return ""
}

// atNestedPrompt reports whether a running command shows a prompt that we know.
func (r *REPL) atNestedPrompt() bool {
	r.mu.Lock()
	g := r.guessed
	r.mu.Unlock()
	if g != nil && g.command.Running() {
		return false // The prompt is that command's end.
	}
	_, continuation, sure := r.shownPrompt()
	return sure && !continuation
}

// shownPrompt returns the prompt on the last line, and whether the program is
// known to wait behind it.
func (r *REPL) shownPrompt() (prompt string, continuation, sure bool) {
	line := r.lastLine()
	prompt, continuation = r.match(line)
	if prompt == "" {
		return "", false, false
	}
	waiting := r.session.Reading().Waiting
	sure = waiting == platform.Blocked || (waiting == platform.Maybe && time.Since(r.session.LastActive()) >= promptQuiet)
	return prompt, continuation, sure && r.lastLine() == line
}

// awaitPrompt waits for a prompt behind which the program waits. It gives up when
// the command ends otherwise, or limit fires.
func (g *guessedCommand) awaitPrompt(limit <-chan time.Time) (prompt string, continuation, ok bool) {
	s := g.repl.session
	for pause := time.Millisecond; ; {
		printed, changed := s.Printed(), s.Changed()
		if !g.command.Running() || g.orphaned() {
			return "", false, false
		}
		prompt, continuation, sure := g.repl.shownPrompt()
		wanted := prompt != "" && (!continuation || g.typing.Load())
		if wanted && sure {
			return prompt, continuation, true
		}
		var again <-chan time.Time
		if wanted { // The program is about to read, or the line only looks like a prompt.
			again, pause = time.After(pause), min(2*pause, 200*time.Millisecond)
		}
		select {
		case <-printed:
			pause = time.Millisecond
		case <-changed:
		case <-again:
		case <-g.recheck:
		case <-limit:
			return "", false, false
		}
	}
}

// orphaned reports whether the command that showed the prompt has ended, as it
// does after "continue" in a debugger.
func (g *guessedCommand) orphaned() bool {
	outer := g.command.Outer()
	return outer != nil && !outer.Running()
}

// typeCode evaluates code by typing it at the prompt that is shown.
func (r *REPL) typeCode(request Request) (*supervisor.Command, error) {
	tree := r.session.Tree()
	if tree == nil {
		return nil, r.errEnded()
	}
	if !r.session.Info().Terminal {
		return nil, problem.Errorf("session %s has no terminal, so no prompt to evaluate at: use send", r.id())
	}
	prompt, _ := r.match(r.lastLine())
	if prompt == "" && r.lastLine() != "" {
		// Somebody has half typed a line. Ctrl-C would end some programs, so erase it.
		if err := r.session.Type([]byte("\x05\x15")); err != nil {
			return nil, err
		}
		time.Sleep(conversation.SettleTime)
		prompt = r.lastLine()
	}
	scope := tree.NewScope(cmp.Or(r.session.Reading().PID, tree.PID()))
	r.session.ErasePrompt(prompt)
	g := r.beginGuessed(request.text(), false)
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(request.Code, "\r\n", "\n"), "\n"), "\n")
	g.typing.Store(true)
	if err := r.session.TypeLine(lines[0]); err != nil {
		scope.Close()
		r.session.Print(supervisor.ToLog, []byte(prompt))
		g.command.FinishAtPrompt(supervisor.Status{State: supervisor.Done, Guessed: true}, prompt)
		return nil, err
	}
	go g.follow(lines[1:], scope, request.Timeout)
	return g.command, nil
}

// follow types each further line at the prompt for it.
func (g *guessedCommand) follow(lines []string, scope *platform.Scope, timeout time.Duration) {
	s := g.repl.session
	var limit <-chan time.Time
	if timeout > 0 {
		limit = time.After(timeout)
	}
	for closed := false; ; {
		prompt, continuation, ok := g.awaitPrompt(limit)
		switch {
		case !ok && g.orphaned():
			g.command.Finish(g.command.Outer().Info().Status)
		case !ok && g.command.Claim():
			g.expire(scope)
			return
		case !ok:
		case len(lines) > 0 || (continuation && !closed):
			// A block at the end needs an empty line, in Python for one.
			closed = len(lines) == 0
			if closed {
				lines = []string{""}
			}
			s.ErasePrompt(prompt)
			if err := s.TypeLine(lines[0]); err != nil {
				s.Print(supervisor.ToLog, fmt.Appendf(nil, "[paddock: the rest of the code was not typed: %v]\n%s", err, prompt))
				lines, closed = lines[:1], true
			}
			lines = lines[1:]
			continue
		case continuation:
			g.typing.Store(false) // The code is incomplete, so now the prompt is a question.
			continue
		default:
			g.command.FinishAtPrompt(supervisor.Status{State: supervisor.Done, Guessed: true, Warning: g.repl.current().takeWarning()}, prompt)
		}
		scope.Close()
		return
	}
}

func (g *guessedCommand) expire(scope *platform.Scope) {
	s := g.repl.session
	g.typing.Store(false)
	var prompt string
	status := expiry{
		repl: g.repl, process: g.repl.current(), scope: scope,
		// This types the key itself, since the REPL may be on another machine.
		interrupt: func() { _ = s.Signal(signals.Interrupt) },
		awaitEnd: func(limit time.Duration) bool {
			if prompt == "" {
				prompt, _, _ = g.awaitPrompt(time.After(limit))
			}
			return prompt != "" || g.orphaned() || !s.Live()
		},
	}.run()
	g.command.FinishAtPrompt(status, prompt)
}
