package supervisor

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/paddock/paddock/signals"
)

// maxTypedLine bounds the unfinished line that a viewer keeps.
const maxTypedLine = 1 << 20

var (
	errLineTooLong = fmt.Errorf("the line is longer than %d bytes", maxTypedLine)
	errPromptGone  = errors.New("the prompt at which the password was begun is gone")
)

// An unsentSecret is what viewers have typed of a password on pipes. They cannot see
// it, so it must be there when they come back or another goes on with it.
type unsentSecret struct {
	mu     sync.Mutex
	line   []byte
	prompt promptPlace
}

// A lineEditor does a terminal's part for one batch of keys on pipes.
type lineEditor struct {
	*Viewer
	// entered holds the lines that have been ended. They are queued together, so that a
	// paste is taken whole or not at all.
	entered []byte
	echo    strings.Builder
}

// typeOnPipes returns the echo of what has been sent, and of nothing else.
func (v *Viewer) typeOnPipes(keys []byte) (echo string, err error) {
	e := lineEditor{Viewer: v}
	keys = bytes.ReplaceAll(keys, []byte("\r\n"), []byte("\n"))
	if len(keys) > 0 && keys[0] != ansi.ETX {
		err = v.session.checkTakesInput()
	}
	if err == nil && len(keys) > 0 {
		keys, err = e.takeSecret(keys)
	}
	for i := 0; i < len(keys) && err == nil; i++ {
		err = e.press(keys[i])
	}
	if err == nil {
		err = e.flush()
	}
	if len(e.entered) > 0 { // They were not sent, and so are part of the line to give up.
		v.keyboard.line = append(e.entered, v.keyboard.line...)
	}
	return e.echo.String(), err
}

func (e *lineEditor) press(key byte) (err error) {
	k := e.keyboard
	switch key {
	case '\r', '\n':
		e.entered, k.line = append(append(e.entered, k.line...), '\n'), nil
	case ansi.EOT:
		if len(k.line) > 0 { // In the middle of a line, Ctrl-D only hands it over.
			e.entered, k.line = append(e.entered, k.line...), nil
			return nil
		}
		if err := e.flush(); err != nil {
			return err
		}
		return e.write(inputItem{eof: true}, false)
	case ansi.ETX:
		if err := e.flush(); err != nil {
			return err
		}
		e.echo.WriteString(printable(k.line) + "^C")
		k.line = nil
		return e.session.Signal(signals.Interrupt)
	default:
		k.line, err = editLine(k.line, key)
	}
	return err
}

// flush sends the lines that have been entered, and echoes them.
func (e *lineEditor) flush() error {
	if len(e.entered) == 0 {
		return nil
	}
	echo := printable(e.entered)
	send := func() error { return e.write(inputItem{data: e.entered}, false) }
	if e.SharesEcho {
		if err := e.session.sendShown(echo, send); err != nil {
			return err
		}
	} else {
		if err := send(); err != nil {
			return err
		}
		e.echo.WriteString(echo)
	}
	e.entered = nil
	return nil
}

// takeSecret handles the keys that belong to a password, if any do, and returns the others.
func (e *lineEditor) takeSecret(keys []byte) (rest []byte, err error) {
	k, s := e.keyboard, e.session
	if k.secretAt == nil && (len(k.line) > 0 || !s.TakesSecret()) {
		return keys, nil
	}
	unsent, place := &s.unsentSecret, s.promptPlace()
	unsent.mu.Lock()
	defer unsent.mu.Unlock()
	if unsent.prompt != place {
		unsent.line, unsent.prompt = nil, place
	}
	promptGone := k.secretAt != nil && (*k.secretAt != place || len(unsent.line) == 0)
	if promptGone && strings.IndexByte(cancelKeys, keys[0]) < 0 {
		return nil, errPromptGone
	}
	for ; len(keys) > 0 && strings.IndexByte("\r\n\x03\x04", keys[0]) < 0; keys = keys[1:] {
		unsent.line, err = editLine(unsent.line, keys[0])
		if err != nil {
			unsent.line = nil
			return nil, err
		}
	}
	k.secretAt = nil
	if len(unsent.line) == 0 {
		return keys, nil
	}
	if len(keys) == 0 {
		k.secretAt = &place
		return nil, nil
	}
	secret := unsent.line
	unsent.line = nil
	if keys[0] == ansi.ETX {
		return keys, nil
	}
	if keys[0] == ansi.EOT {
		keys = keys[1:] // It only hands the password over.
	}
	return keys, e.write(inputItem{data: secret}, true)
}

// forgetSecret drops the password that the viewer is typing, if there is one.
func (v *Viewer) forgetSecret() {
	k, unsent := v.keyboard, &v.session.unsentSecret
	unsent.mu.Lock()
	defer unsent.mu.Unlock()
	if k.secretAt != nil && *k.secretAt == unsent.prompt {
		unsent.line = nil
	}
	k.secretAt = nil
}

// giveUpLine drops the unsent line, and returns the echo that says so. With no line to
// show, it says so only at a line's end, rather than at each refused key.
func (v *Viewer) giveUpLine(cause error, atLineEnd bool) (echo string) {
	// shownBytes keeps a refused paste from filling the screen.
	const shownBytes = 200
	v.forgetSecret()
	line := bytes.TrimRight(v.keyboard.line, " \n")
	v.keyboard.line = nil
	if len(line) == 0 && !atLineEnd {
		return ""
	}
	start, _, _ := bytes.Cut(line[:min(len(line), shownBytes)], []byte("\n"))
	echo = printable(start)
	if len(start) < len(line) {
		echo += "…"
	}
	if echo != "" {
		echo += " "
	}
	return echo + "[not sent: " + printable([]byte(cause.Error())) + "]\r\n"
}

// editLine applies a key that does not end the line.
func editLine(line []byte, key byte) ([]byte, error) {
	switch {
	case key == ansi.DEL || key == ansi.BS:
		_, size := utf8.DecodeLastRune(line)
		return line[:len(line)-size], nil
	case key == ansi.NAK:
		return nil, nil
	case key == ansi.ETB:
		return line[:bytes.LastIndexAny(bytes.TrimRight(line, " \t"), " \t")+1], nil
	case key < ' ' && key != '\t':
		return line, nil
	case len(line) >= maxTypedLine:
		return line, errLineTooLong
	}
	return append(line, key), nil
}

// printable makes typed text fit to show: nothing in it can hide or move a part of it.
func printable(text []byte) string {
	visible := bytes.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
	return string(withReturns(visible))
}
