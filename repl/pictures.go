package repl

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/supervisor"
)

// latePictureTime is how long Paddock spends on a command's pictures after its timeout. A loop
// can announce them faster than they are stored, and its end mark waits behind them all. Storing
// each would use up recoveryTime, and cost a REPL that has long obeyed Ctrl-C its variables.
const latePictureTime = recoveryTime / 3

// latePictures accounts for the pictures that arrive after a command's timeout.
type latePictures struct {
	spent   time.Duration
	dropped []string
}

// showPicture takes over a file that the hook has announced. It runs between two pieces of
// output without the process's lock, so the REPL's later output waits for it and nobody else does.
func (p *process) showPicture(name string) {
	var err error
	if isHookFile(p.preset, name) {
		err = errors.New("it is one of the preset's own files")
	} else {
		err = p.storePicture(name)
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

// storePicture keeps a picture with the log, unless its command has used up latePictureTime.
func (p *process) storePicture(name string) error {
	p.mu.Lock()
	tooLate := p.late.spent > latePictureTime
	if tooLate {
		p.late.dropped = append(p.late.dropped, name)
	}
	p.mu.Unlock()
	if tooLate {
		return errors.New("too many pictures were waiting at the timeout")
	}
	start := time.Now()
	err := p.session.ShowPicture(name)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.expired != nil {
		p.late.spent += time.Since(start)
	}
	return err
}

// deleteDroppedPictures deletes the files that storePicture left, once their code has ended.
// One that stays goes with the hook's folder.
func (p *process) deleteDroppedPictures() {
	p.mu.Lock()
	names := p.late.dropped
	p.mu.Unlock()
	if len(names) == 0 {
		return
	}
	sessions, id := filepath.Split(p.session.Folder())
	folder, err := platform.OpenFolder(sessions, id, supervisor.DriverFolder)
	if err != nil {
		return
	}
	defer folder.Close()
	for _, name := range names {
		_ = folder.Remove(name)
	}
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
