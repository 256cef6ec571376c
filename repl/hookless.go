package repl

import (
	"cmp"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/repl/internal/conversation"
	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

// promptQuiet is how long a prompt must stand where the OS cannot confirm that
// the program waits behind it.
const promptQuiet = 40 * time.Millisecond

// guessedEnd is the status of a command whose end only a prompt has shown.
var guessedEnd = supervisor.Status{State: supervisor.Done, Guessed: true}

// A guessedCommand is a command in a REPL without a hook, whose end is guessed from
// the prompt. One goroutine follows it from prompt to prompt.
type guessedCommand struct {
	repl    *REPL
	command *supervisor.Command
	recheck chan struct{}
	// typing is set while a continuation prompt asks for our next line, and is
	// no question to the caller.
	typing atomic.Bool
	// held counts the lines of the code that have not been typed.
	held atomic.Int64
}

// HeldLines counts the lines of c's code that have not been typed. Without a hook, each
// waits for a prompt. Those that are left when c ends are dropped. Only the latest such
// command is remembered.
func (r *REPL) HeldLines(c *supervisor.Command) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.guessed == nil || r.guessed.command != c {
		return 0
	}
	return int(r.guessed.held.Load())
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
		prompt, continuation := r.match(r.withoutTypedAhead(line))
		return prompt != "" && (!continuation || g.typing.Load())
	})
	r.mu.Lock()
	r.guessed, r.line, r.ahead = g, conversation.Line{}, conversation.Line{}
	r.mu.Unlock()
	return g
}

// watch begins a command that we do not type, and ends it at the next prompt.
func (r *REPL) watch(text string, typed bool) *guessedCommand {
	g := r.beginGuessed(text, typed)
	go func() {
		if prompt, _, ok := g.awaitPrompt(nil); ok {
			r.recordTypedAhead(g.command)
			g.command.FinishAtPrompt(guessedEnd, prompt)
		}
	}()
	return g
}

// atNestedPrompt reports whether a running command shows a prompt that we know.
func (r *REPL) atNestedPrompt() bool { return r.takesNestedCode(false) }

// takesNestedCode is atNestedPrompt. With continuing, a prompt for the rest of a block counts too.
func (r *REPL) takesNestedCode(continuing bool) bool {
	r.mu.Lock()
	g := r.guessed
	r.mu.Unlock()
	if g != nil && g.command.Running() {
		return false // The prompt is that command's end.
	}
	_, continuation, sure := r.shownPrompt(false)
	return sure && (continuing || !continuation)
}

// shownPrompt returns the prompt on the last line, and whether the program is
// known to wait behind it. With typedAhead, keys that stand after the prompt count as part of it.
func (r *REPL) shownPrompt(typedAhead bool) (prompt string, continuation, sure bool) {
	line := r.lastLine()
	bare := line
	if typedAhead {
		bare = r.withoutTypedAhead(line)
	}
	prompt, continuation = r.match(bare)
	if prompt == "" {
		return "", false, false
	}
	prompt += line[len(bare):]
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
		prompt, continuation, sure := g.repl.shownPrompt(true)
		wanted := prompt != "" && (!continuation || g.typing.Load())
		if wanted && sure {
			return prompt, continuation, true
		}
		if prompt == "" && g.command.Outer() == nil {
			wanted = g.repl.reclaimScreen()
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
	r.noteTypingAt(prompt)
	scope := tree.NewScope(cmp.Or(r.session.Reading().PID, tree.PID()))
	r.session.ErasePrompt(prompt)
	g := r.beginGuessed(request.text(), false)
	lines := request.lines()
	g.typing.Store(true)
	if err := r.session.TypeLine(lines[0]); err != nil {
		scope.Close()
		r.session.Print(supervisor.ToLog, []byte(prompt))
		g.command.FinishAtPrompt(guessedEnd, prompt)
		return nil, err
	}
	g.held.Store(int64(len(lines) - 1))
	go g.follow(lines[1:], scope, request)
	return g.command, nil
}

// lines returns the lines to type. Empty ones at the end count only in code that is left
// open, where one may close a block.
func (r Request) lines() []string {
	code := strings.ReplaceAll(r.Code, "\r\n", "\n")
	if !r.LeaveOpen {
		code = strings.TrimRight(code, "\n")
	}
	return strings.Split(code, "\n")
}

// follow types each further line at the prompt for it.
func (g *guessedCommand) follow(lines []string, scope *platform.Scope, request Request) {
	s := g.repl.session
	var limit <-chan time.Time
	if request.Timeout > 0 {
		limit = time.After(request.Timeout)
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
		case len(lines) > 0 || (continuation && !closed && !request.LeaveOpen):
			// A block at the end needs an empty line, in Python for one.
			closed = len(lines) == 0
			if closed {
				lines = []string{""}
			}
			if !continuation {
				g.repl.noteTypingAt(prompt)
			}
			s.ErasePrompt(prompt)
			g.held.Store(int64(len(lines) - 1))
			if err := s.TypeLine(lines[0]); err != nil {
				g.held.Store(0)
				s.Print(supervisor.ToLog, fmt.Appendf(nil, "[paddock: the rest of the code was not typed: %v]\n%s", err, prompt))
				lines, closed = lines[:1], true
			}
			lines = lines[1:]
			continue
		case continuation && !request.LeaveOpen:
			g.typing.Store(false) // The code is incomplete, so now the prompt is a question.
			continue
		default:
			status := guessedEnd
			status.Warning = g.repl.current().takeWarning()
			g.repl.recordTypedAhead(g.command)
			g.command.FinishAtPrompt(status, prompt)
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
