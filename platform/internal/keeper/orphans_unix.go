//go:build unix

package keeper

import (
	"errors"
	"slices"
	"syscall"
)

// An orphanFailure has the status of the latest orphan to fail, or 0. Only Linux gives
// a tree's orphans to its keeper.
type orphanFailure struct{ code int }

func (f *orphanFailure) note(status syscall.WaitStatus) {
	if code := exitCode(status); code != 0 {
		f.code = code
	}
}

// dismissals are the signals by which a program gets rid of a helper that it no longer needs.
var dismissals = []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGKILL, syscall.SIGPIPE, syscall.SIGTERM}

// noteUnlessDismissed is note for an orphan that the program itself may have ended.
func (f *orphanFailure) noteUnlessDismissed(status syscall.WaitStatus) {
	if !status.Signaled() || !slices.Contains(dismissals, status.Signal()) {
		f.note(status)
	}
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// childless reaps the children that have ended, gives each one's status to ended unless
// that is nil, and reports whether that was all.
func childless(ended func(syscall.WaitStatus)) bool {
	for {
		var status syscall.WaitStatus
		if pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil); pid <= 0 {
			return errors.Is(err, syscall.ECHILD)
		}
		if ended != nil {
			ended(status)
		}
	}
}
