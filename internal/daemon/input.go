package daemon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/supervisor"
)

const (
	escapeKey = "\x1b"
	// escapeGap keeps Escape and the next key from reading as one Alt key.
	escapeGap = 60 * time.Millisecond
	// echoWindow is how much other output may come before the echo of typed text.
	echoWindow = 4096
)

// An input is what one send types into a session.
type input struct {
	session  *supervisor.Session
	terminal bool
	text     []byte
	enter    bool
	keyNames []string
	keys     [][]byte // what the terminal sends for each of keyNames
	eof      bool
	// enterImplied means that nobody asked for the Enter. Write clears enter if it leaves that out.
	enterImplied bool
	// declared is set if the caller says that the input is secret. Then secret is set
	// too, as it is if the program asks for a password or has half of one.
	declared, secret bool
	// stalled is set by write if some of the input is still queued.
	stalled bool
}

func newInput(s *supervisor.Session, r api.SendRequest) (*input, error) {
	keys, err := s.Keys(r.Keys...)
	if err != nil {
		return nil, fmt.Errorf("keys: %w", err)
	}
	return &input{
		session: s, terminal: s.Info().Terminal, text: r.Text, enter: r.Enter, enterImplied: r.EnterImplied,
		keyNames: r.Keys, keys: keys, eof: r.EOF, declared: r.Secret, secret: r.Secret || s.TakesSecret(),
	}, nil
}

// echo returns what the session will add to its log when the text is typed.
func (in *input) echo() string {
	if !in.terminal {
		return ""
	}
	echo := ""
	if !in.secret {
		echo = strings.ReplaceAll(string(in.text), "\r\n", "\n")
	}
	if in.enter {
		echo += "\n"
	}
	return echo
}

// endsInEscape reports whether the last thing typed is Escape, which might begin a longer key.
func (in *input) endsInEscape() bool {
	if len(in.keys) > 0 {
		return string(in.keys[len(in.keys)-1]) == escapeKey
	}
	return !in.enter && bytes.HasSuffix(in.text, []byte(escapeKey))
}

// auditText puts the text in the audit log. Call it before write, and call finish
// when the wait is over. Text that a program reads key by key is recorded only then,
// and only if the program has shown it: it may have its own kind of password prompt.
func (in *input) auditText(log *logstore.Log, reader inputReader) (finish func()) {
	tree := in.session.Tree()
	switch {
	case tree == nil || (len(in.text) == 0 && !in.enter):
	case in.secret:
		in.session.Audit("input", "[secret]")
	case in.terminal && reader != replPrompt && tree.LineLimit() == 0:
		from := log.End()
		return func() { in.auditIfEchoed(log, from) }
	default:
		in.session.Audit("input", string(in.text))
	}
	return func() {}
}

func (in *input) auditIfEchoed(log *logstore.Log, from logstore.Pos) {
	firstLine, _, _ := bytes.Cut(in.text, []byte("\n"))
	shown := log.Slice(log.Resume(from).Offset, from.Offset+int64(len(firstLine))+echoWindow, logstore.Both)
	if bytes.Contains(shown, firstLine) {
		in.session.Audit("input", string(in.text))
	} else {
		in.session.Audit("input", "[not echoed]")
	}
}

// write types the text, the keys and the end of file, in that order. What the
// program has not taken by ctx's deadline stays queued, which is no error.
func (in *input) write(ctx context.Context) error {
	if err := in.writeText(ctx); err != nil {
		return err
	}
	if err := in.writeKeys(ctx); err != nil {
		return err
	}
	if !in.eof {
		return nil
	}
	in.session.Audit("eof", "")
	return in.unlessQueued(in.session.SendEOF(ctx))
}

func (in *input) writeText(ctx context.Context) error {
	text := in.text
	if in.enter {
		text = append(slices.Clip(text), '\n')
	}
	if in.terminal {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\r")), []byte("\n"), []byte("\r"))
	}
	switch {
	case len(text) == 0:
		return nil
	case in.secret:
		return in.unlessQueued(in.session.SendSecret(ctx, text))
	case in.enter && in.enterImplied && len(text) > 1 && in.session.TakenOver():
		return in.writeToScreen(ctx, text[:len(text)-1])
	}
	return in.unlessQueued(in.session.Send(ctx, text))
}

// writeToScreen types text into a full-screen program, and then Enter unless the text has made
// the program leave. Whatever reads next would take that Enter for an answer.
func (in *input) writeToScreen(ctx context.Context, text []byte) error {
	left, err := in.session.SendToScreen(ctx, text)
	if err := in.unlessQueued(err); err != nil {
		return err
	}
	if left {
		in.enter = false
		return nil
	}
	return in.unlessQueued(in.session.Send(ctx, []byte("\r")))
}

func (in *input) writeKeys(ctx context.Context) error {
	switch {
	case len(in.keys) == 0:
	case in.secret:
		in.session.Audit("keys", "[secret]")
	default:
		in.session.Audit("keys", strings.Join(in.keyNames, " "))
	}
	for i, key := range in.keys {
		if i > 0 && string(in.keys[i-1]) == escapeKey {
			time.Sleep(escapeGap)
		}
		followsInput := i > 0 || len(in.text) > 0 || in.enter
		if in.terminal && string(key) == escapeKey && followsInput {
			in.awaitReader()
		}
		if err := in.unlessQueued(in.press(ctx, key)); err != nil {
			return err
		}
	}
	return nil
}

// press sends a key. One that types a character is a part of a declared secret.
func (in *input) press(ctx context.Context, key []byte) error {
	if in.declared && !bytes.ContainsFunc(key, unicode.IsControl) {
		return in.session.SendSecret(ctx, key)
	}
	return in.session.Press(ctx, key)
}

// unlessQueued returns the error of a write, unless that only ran out of time.
func (in *input) unlessQueued(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		in.stalled = true
		return nil
	}
	return err
}

// awaitReader lets the program finish with what was typed. Vim draws nothing while
// it waits to see whether an Escape that came with the text begins a longer key.
func (in *input) awaitReader() {
	deadline := time.Now().Add(time.Second)
	for in.session.Reading().Waiting == platform.Busy && time.Now().Before(deadline) {
		time.Sleep(2 * time.Millisecond)
	}
}
