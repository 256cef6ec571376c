package repl

import (
	"errors"
	"fmt"
	"io/fs"
)

// showPicture takes over a file that the hook has announced. It runs between two pieces of
// output without the process's lock, so the REPL's later output waits for it and nobody else does.
func (p *process) showPicture(name string) {
	var err error
	if isHookFile(p.preset, name) {
		err = errors.New("it is one of the preset's own files")
	} else {
		err = p.session.ShowPicture(name)
	}
	if err == nil {
		return
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("there is no such file")
	} else if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	p.warn(fmt.Sprintf("picture %.80q is not shown: %v", p.session.Conceal(name), err))
}

// warn gives a warning to the command that runs. The start-up, hidden code and the prompt have
// no reply, so there it goes to the log.
func (p *process) warn(warning string) {
	p.mu.Lock()
	inCommand := p.command != nil && p.command != p.startUp
	p.mu.Unlock()
	if !inCommand || !p.session.Warn(warning) {
		p.session.Note(warning)
	}
}
