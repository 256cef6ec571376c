package supervisor

import (
	"bytes"
	"context"
	"errors"
	"strings"
)

var errNoStdin = errors.New("the session's stdin is not open: start it with background or tty")

// Send types p on the terminal or writes it to stdin. It returns when the OS has
// taken all of it. If ctx ends first it returns ctx's error, and the rest
// follows when the program reads. While TakesSecret is true, the line that p begins
// or continues is concealed as by SendSecret.
func (s *Session) Send(ctx context.Context, p []byte) error {
	return s.send(ctx, inputItem{data: p}, false)
}

// SendSecret is Send for text that must reach no log, screen or history, even if
// the terminal echoes it or the program prints it back.
func (s *Session) SendSecret(ctx context.Context, p []byte) error {
	return s.send(ctx, inputItem{data: p}, true)
}

// SendEOF closes stdin, or types the terminal's end-of-file key.
func (s *Session) SendEOF(ctx context.Context) error { return s.send(ctx, inputItem{eof: true}, false) }

func (s *Session) send(ctx context.Context, item inputItem, secret bool) error {
	done, err := s.queueInput(item, secret)
	if err != nil {
		return err
	}
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// queueInput queues all of item or none of it. The channel gets the result of writing it.
func (s *Session) queueInput(item inputItem, secret bool) (<-chan error, error) {
	l, r := s.lifecycle.current()
	if r == nil {
		return nil, s.errNoProcess()
	}
	if !l.spec.takesInput() {
		return nil, errNoStdin
	}
	if err := r.input.checkLines(item.data); err != nil {
		return nil, err
	}
	s.noteTyped(item.data, secret, &l.spec)
	if l.spec.Driver != nil {
		l.spec.Driver.Typed(item.data, secret)
	}
	s.noteAnswer(item.data, l.spec.Terminal)
	return r.input.add(item)
}

// TakesInput reports whether the session has a terminal or an open stdin now. That the
// program has closed its own end is known from the first write that fails.
func (s *Session) TakesInput() bool { return s.checkTakesInput() == nil }

// checkTakesInput returns why the session takes no input now, or nil.
func (s *Session) checkTakesInput() error {
	switch l, r := s.lifecycle.current(); {
	case r == nil:
		return s.errNoProcess()
	case !l.spec.takesInput():
		return errNoStdin
	case !l.spec.Terminal && r.input.ended.Load():
		return errors.New("its stdin is closed")
	}
	return nil
}

// Type is Send for a Driver: it does not wait for the program to read, and
// Driver.Typed is not told.
//
// Deprecated: It exists only for package repl.
func (s *Session) Type(p []byte) error {
	r := s.lifecycle.currentRun()
	if r == nil {
		return s.errNoProcess()
	}
	if err := r.input.checkLines(p); err != nil {
		return err
	}
	_, err := r.input.add(inputItem{data: p})
	return err
}

// TypeLine is Type for one line and Enter, whose echo is kept out of the log.
//
// Deprecated: It exists only for package repl.
func (s *Session) TypeLine(line string) error {
	typed := s.protectTabs(line)
	s.output.echo.expect(line)
	err := s.Type([]byte(typed + "\r"))
	if err != nil {
		s.output.echo.flush()
	}
	return err
}

// protectTabs returns the keys for a line whose tabs must not ask for completion. It is
// pasted if the line editor knows pastes. libedit does not, so there each tab is quoted.
func (s *Session) protectTabs(line string) string {
	tree := s.Tree()
	switch {
	case tree == nil || !strings.Contains(line, "\t"):
		return line
	case s.output.modes().BracketedPaste:
		return "\x1b[200~" + line + "\x1b[201~"
	}
	return strings.ReplaceAll(line, "\t", tree.QuoteKey()+"\t")
}

// ErasePrompt removes prompt from the end of the log, where the program has left
// it while it waits. Viewers still see it.
//
// Deprecated: It exists only for package repl.
func (s *Session) ErasePrompt(prompt string) {
	defer s.output.guard.catch()
	if before, ok := strings.CutSuffix(s.output.lastLine(), prompt); ok && prompt != "" {
		s.output.log.Load().Write(Stdout, []byte("\r\x1b[K"+before))
	}
}

// SkipEcho returns where the log goes on from a place where echo was typed: after
// the echo, or after as much of it as has come.
func (s *Session) SkipEcho(from Pos, echo string) Pos {
	log, err := s.Log()
	if err != nil {
		return from
	}
	from = log.Resume(from)
	if echo == "" {
		return from
	}
	shown := log.Slice(from.Offset, min(log.End().Offset, from.Offset+int64(len(echo))), Both)
	if strings.HasPrefix(echo, string(shown)) {
		from.Offset += int64(len(shown))
		from.Line += int64(bytes.Count(shown, []byte("\n")))
	}
	return from
}
