package platform

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/windows"

	"github.com/paddock/paddock/platform/internal/conpty"
	"github.com/paddock/paddock/platform/internal/keeper"
)

const ctrlC = 0x03

// A terminal is a pseudoconsole. It is the converter of its own output.
type terminal struct {
	renderer renderer
	input    *os.File
	closing  sync.Once
	started  atomic.Bool   // It is set just before the program runs.
	finished chan struct{} // It is closed at the end of the output.

	mu     sync.Mutex
	handle windows.Handle // It is 0 once the console is being closed.
	filter *conpty.Filter

	syncing sync.Mutex
	titles  int
	titled  chan string

	typing  sync.Mutex
	afterCR bool
}

func openTerminal(cols, rows int, input *os.File, in, out windows.Handle) (*terminal, error) {
	r, err := findRenderer()
	if err != nil {
		return nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	t := &terminal{renderer: r, input: input, filter: conpty.NewFilter(r.dialect, cols, rows), titled: make(chan string, 1), finished: make(chan struct{})}
	t.filter.Title = func(title string) {
		select {
		case <-t.titled:
		default:
		}
		t.titled <- title
	}
	syscall.ForkLock.Lock() // The console's host is a new process.
	defer syscall.ForkLock.Unlock()
	if err := r.create(windows.Coord{X: int16(cols), Y: int16(rows)}, in, out, 0, &t.handle); err != nil {
		return nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	return t, nil
}

func (t *terminal) Feed(p []byte) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	p = t.filter.Feed(p)
	// A pass-through console asks what terminal it has, and holds its first process up for
	// seconds until it is told. Our caller has no Tree yet to answer through.
	if query := []byte("\x1b[c"); !t.started.Load() && bytes.Contains(p, query) {
		_, _ = t.input.WriteString("\x1b[?62;22c") // This answers as a VT220 with colour. The pipe is empty, so it cannot block.
		p = bytes.Replace(p, query, nil, 1)
	}
	return p
}

func (t *terminal) Finish() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	close(t.finished)
	return t.filter.Finish()
}

// close gives the console's processes a CTRL_CLOSE event. It can block until the
// console's output has been read, so the reader must go on and need no lock.
func (t *terminal) close() {
	t.closing.Do(func() {
		t.mu.Lock()
		handle := t.handle
		t.handle = 0
		t.mu.Unlock()
		t.renderer.close(handle)
		if t.renderer.closesEarly {
			select {
			case <-t.finished:
			case <-time.After(time.Second):
			}
		}
	})
}

// awaitPaint returns when the console has sent all that was written to it. It
// may paint on a timer, and sends a new title after the text of the same frame.
func (t *terminal) awaitPaint(k *keeperProcess, output *outputReader) {
	t.syncing.Lock()
	defer t.syncing.Unlock()
	// A program that sets the title in the same frame hides ours.
	for range 10 {
		t.titles++
		if _, err := k.order(keeper.SetTitle, t.titles); err != nil {
			return
		}
		for timeout, waiting := time.After(200*time.Millisecond), true; waiting; {
			select {
			case title := <-t.titled:
				if title == keeper.Title(t.titles) {
					return
				}
			case <-output.ended:
				return
			case <-timeout:
				waiting = false
			}
		}
		output.drain() // A slow consumer is no reason to give up.
	}
}

// write makes Enter of a newline, as a Unix terminal does; to a console it would
// be Ctrl-J.
func (t *terminal) write(k *keeperProcess, p []byte) error {
	t.mu.Lock()
	p = t.filter.CorrectReports(p)
	t.mu.Unlock()
	t.typing.Lock()
	keys := make([]byte, 0, len(p))
	for _, b := range p {
		if b != '\n' {
			keys = append(keys, b)
		} else if !t.afterCR {
			keys = append(keys, '\r')
		}
		t.afterCR = b == '\r'
	}
	t.typing.Unlock()
	for len(keys) > 0 {
		text, rest, interrupt := keys, []byte(nil), false
		if underWine() { // Wine's console takes the byte for the end of its input.
			text, rest, interrupt = bytes.Cut(keys, []byte{ctrlC})
		}
		var err error
		if len(text) > 0 {
			_, err = t.input.Write(text)
		}
		if err == nil && interrupt {
			_, err = k.order(keeper.TypeCtrlC, 0)
		}
		keys = rest
		if err != nil {
			return err
		}
	}
	return nil
}

// Resize sets the terminal's size.
func (t *Tree) Resize(cols, rows int) error {
	if t.terminal == nil {
		return errors.New("it has no terminal")
	}
	t.terminal.mu.Lock()
	defer t.terminal.mu.Unlock()
	if t.terminal.handle == 0 {
		return ErrGone
	}
	if err := t.terminal.renderer.resize(t.terminal.handle, windows.Coord{X: int16(cols), Y: int16(rows)}); err != nil {
		return fmt.Errorf("cannot resize the terminal: %w", err)
	}
	t.terminal.filter.Resize(cols, rows)
	return nil
}

// LineLimit is 0: a console passes on as long a line as its reader has room for.
func (t *Tree) LineLimit() int { return 0 }

// Hidden reports whether the terminal reads a line without echo, as for a password.
func (t *Tree) Hidden() bool { return t.inputState()&keeper.Hidden != 0 }

func (t *Tree) inputState() (state int) {
	if t.terminal != nil {
		state, _ = t.keeper.order(keeper.InputState, 0)
	}
	return state
}

// Input reports whether the tree may wait for input. Windows does not say who
// reads a console or a pipe, so the answer is never Blocked.
func (t *Tree) Input() Input {
	t.mu.RLock()
	stopped := t.job == 0 || len(t.suspended) > 0
	t.mu.RUnlock()
	if stopped || t.input == nil || t.inputClosed.Load() {
		return Input{}
	}
	state := t.inputState()
	if state&keeper.Unread != 0 {
		return Input{}
	}
	return Input{Waiting: Maybe, Hidden: state&keeper.Hidden != 0}
}
