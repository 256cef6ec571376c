package platform

import (
	"errors"
	"os"
	"sync/atomic"

	"golang.org/x/sys/windows"

	"github.com/paddock/paddock/platform/internal/keeper"
)

// stdio is our ends of a tree's terminal or pipes, and the keeper on its console.
type stdio struct {
	keeper      *keeperProcess
	terminal    *terminal // It is nil on pipes.
	input       *os.File  // It is nil if stdin is empty.
	inputClosed atomic.Bool
	outputs     []*outputReader
}

func (s *stdio) open(h *Host, spec Spec) (err error) {
	// Reading starts in any case: a pseudoconsole that cannot write does not close.
	defer func() {
		for _, r := range s.outputs {
			go r.run()
		}
	}()
	addOutput := func(stream Stream, file *os.File, convert converter) {
		s.outputs = append(s.outputs, newOutputReader(file, stream, spec, convert))
	}
	var theirs [3]windows.Handle
	defer func() { closeHandles(theirs[:]...) }()
	if spec.Cols > 0 || spec.Stdin {
		s.input, theirs[0], err = pipe(windows.PIPE_ACCESS_OUTBOUND)
	} else {
		theirs[0], err = windows.Open(os.DevNull, windows.O_RDONLY|windows.O_CLOEXEC, 0)
	}
	for stream := Stdout; stream <= Stderr && err == nil && s.terminal == nil; stream++ {
		if stream == Stderr && spec.Merge {
			self := windows.CurrentProcess()
			err = windows.DuplicateHandle(self, theirs[Stdout], self, &theirs[Stderr], 0, false, windows.DUPLICATE_SAME_ACCESS)
			break
		}
		var file *os.File
		file, theirs[stream], err = pipe(windows.PIPE_ACCESS_INBOUND)
		if err != nil {
			break
		}
		switch {
		case spec.Cols > 0:
			s.terminal, err = openTerminal(spec.Cols, spec.Rows, s.input, theirs[0], theirs[1])
			if err != nil {
				_ = file.Close()
				break
			}
			addOutput(stream, file, s.terminal)
		case spec.Verbatim:
			addOutput(stream, file, nil)
		default:
			addOutput(stream, file, &decoder{consolePage: s.codePage})
		}
	}
	if err != nil {
		return err
	}
	if s.terminal != nil {
		s.keeper, err = h.startKeeper(s.terminal.handle, [3]windows.Handle{})
	} else {
		s.keeper, err = h.startKeeper(0, theirs)
	}
	return err
}

// codePage returns the page of the console's output. Without a keeper to ask, that is the one that it set.
func (s *stdio) codePage() uint32 {
	page, err := s.keeper.order(keeper.CodePage, 0)
	if err != nil {
		return codePageUTF8
	}
	return uint32(page)
}

// close does not wait for the end of a pipe, whose handle may have been passed
// to a process outside the tree.
func (s *stdio) close() {
	if s.terminal == nil {
		s.closeOutputs() // This comes first, while the keeper can still name the code page.
	}
	if s.keeper != nil {
		s.keeper.close()
	}
	if s.input != nil {
		_ = s.input.Close()
	}
	if s.terminal != nil {
		s.terminal.close()
		s.closeOutputs()
	}
}

func (s *stdio) closeOutputs() {
	for _, r := range s.outputs {
		r.close()
	}
}

// Write types on the terminal or writes to stdin. It blocks while the program
// does not read a pipe, until the tree has gone.
func (t *Tree) Write(p []byte) (n int, err error) {
	switch {
	case t.input == nil:
		return 0, errors.New("its stdin is not open")
	case t.terminal == nil:
		n, err = t.input.Write(p)
	default:
		err = t.terminal.write(t.keeper, p)
		if err == nil {
			n = len(p)
		}
	}
	if errors.Is(err, os.ErrClosed) || errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_BROKEN_PIPE) {
		err = errors.New("its stdin is closed")
	}
	return n, err
}

// CloseInput gives the program an end of file: on a terminal, which stays open,
// Ctrl-Z and Enter.
func (t *Tree) CloseInput() error {
	if t.terminal != nil {
		_, err := t.Write([]byte("\x1a\r"))
		return err
	}
	if t.input != nil {
		t.inputClosed.Store(true)
		_ = t.input.Close() // An error means that it is closed already.
	}
	return nil
}

// CloseOutput stops reading a pipe, so that writes to it fail. It does not wait,
// and so may be called from Spec.Output.
func (t *Tree) CloseOutput(stream Stream) {
	for _, r := range t.outputs {
		if r.stream == stream && t.terminal == nil {
			r.abandoned.Store(true)
		}
	}
}

// Sync returns when all that was printed before the call has been delivered.
func (t *Tree) Sync() {
	if t.terminal != nil {
		t.terminal.awaitPaint(t.keeper, t.outputs[0])
	}
	for _, r := range t.outputs {
		r.drain()
	}
}
