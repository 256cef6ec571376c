//go:build unix

package platform

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Job is this process as its shell sees it, which Ctrl-Z suspends and fg or bg resumes.
type Job struct {
	// Asked gets a value at Ctrl-Z, which then suspends nothing by itself. It gets
	// none on Windows, or if this process was started with SIGTSTP ignored.
	Asked <-chan os.Signal

	asked, continued chan os.Signal
	ignored          bool
}

// NewJob takes over Ctrl-Z for the rest of this process's life.
func NewJob() *Job {
	j := &Job{asked: make(chan os.Signal, 1), continued: make(chan os.Signal, 1), ignored: ignoresSuspension()}
	j.Asked = j.asked
	if !j.ignored {
		signal.Notify(j.asked, syscall.SIGTSTP)
		signal.Notify(j.continued, syscall.SIGCONT)
	}
	return j
}

// Suspend calls prepare, stops this process, and returns when it has been resumed. With
// group it stops the whole process group, as the terminal would have done at Ctrl-Z.
func (j *Job) Suspend(group bool, prepare func()) {
	j.wasContinued()
	prepare()
	// The shell may have seen the rest of the group stop, and have resumed it already.
	if j.ignored || j.wasContinued() {
		return
	}
	signal.Ignore(syscall.SIGTSTP)
	defer signal.Notify(j.asked, syscall.SIGTSTP)
	if group {
		_ = syscall.Kill(0, syscall.SIGTSTP)
	}
	stopSelf(j.continued)
}

func (j *Job) wasContinued() bool {
	select {
	case <-j.continued:
		return true
	default:
		return false
	}
}

// InBackground reports whether file is this process's terminal, and another job has it.
func InBackground(file *os.File) (background bool) {
	_ = control(file, func(fd int) error {
		group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		background = err == nil && group > 0 && group != syscall.Getpgrp()
		return err
	})
	return background
}
