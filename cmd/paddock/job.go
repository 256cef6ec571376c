package main

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/platform"
)

// foregroundPoll is how often a job in the background looks whether it has the terminal
// again. A shell's fg sends no signal to a job that is running.
const foregroundPoll = 50 * time.Millisecond

// A foregroundJob suspends and resumes this program and its command together.
//
// On pipes Ctrl-Z reaches this program, which suspends the command and then itself. With a raw
// terminal the key reaches the command's own terminal, and this program follows if the command stops.
type foregroundJob struct {
	client    *client.Client
	job       *platform.Job
	frames    io.Writer     // leads to the command
	suspended chan struct{} // has a value when the command has stopped

	mu            sync.Mutex
	wantsTerminal bool   // The user's terminal is to be raw while this is the foreground job.
	restoreModes  func() // It is nil unless the terminal is raw.
}

// takeTerminal makes the user's terminal raw until leaveTerminal, except during a suspension.
func (j *foregroundJob) takeTerminal() (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.wantsTerminal = true
	j.restoreModes, err = platform.MakeRaw(os.Stdin, os.Stdout)
	return err
}

// leaveTerminal restores the terminal's modes for good.
func (j *foregroundJob) leaveTerminal() {
	j.mu.Lock()
	j.wantsTerminal = false
	j.mu.Unlock()
	j.lendTerminal()
}

// lendTerminal restores the terminal's modes until retakeTerminal.
func (j *foregroundJob) lendTerminal() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.restoreModes != nil {
		j.restoreModes()
		j.restoreModes = nil
	}
}

// retakeTerminal undoes lendTerminal, and reports false if it must wait for the foreground.
func (j *foregroundJob) retakeTerminal() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.wantsTerminal || j.restoreModes != nil {
		return true
	}
	if platform.InBackground(os.Stdin) {
		return false
	}
	j.restoreModes, _ = platform.MakeRaw(os.Stdin, os.Stdout) // It fails only if the terminal has gone.
	// Only the foreground job is told of a new size.
	if cols, rows, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		go func() { _, _ = j.frames.Write(api.JSONFrame(api.FrameSize, api.Size{Cols: cols, Rows: rows})) }()
	}
	return true
}

// commandSuspended is told of an api.FrameSuspended.
func (j *foregroundJob) commandSuspended() {
	select {
	case j.suspended <- struct{}{}:
	default:
	}
}

// follow serves suspensions until ctx ends. reported is api.RunRequest.Job.
func (j *foregroundJob) follow(ctx context.Context, target api.Target, reported bool) {
	send := func(signal string) {
		_, _ = j.client.Signal(ctx, api.SignalRequest{Target: target, Signal: signal}) // It may have ended meanwhile.
	}
	var lookAgain <-chan time.Time
	for {
		resumed := true
		select {
		case <-ctx.Done():
			return
		case <-lookAgain:
			resumed = false
		case <-j.suspended:
			j.job.Suspend(true, j.lendTerminal)
		case <-j.job.Asked:
			if reported {
				send("TSTP")
				continue
			}
			j.job.Suspend(false, func() {
				send("STOP") // A command that is not a job has no shell, so the kernel would discard a TSTP.
				j.lendTerminal()
			})
		}
		if !j.retakeTerminal() {
			lookAgain = time.After(foregroundPoll)
		}
		if resumed {
			send("CONT")
		}
	}
}

// readInForeground reads stdin. A terminal refuses that to a job in the background, so
// it then waits for fg.
func readInForeground(buffer []byte) (int, error) {
	// A refusal in the foreground is tried again once, because fg may have come just after it.
	for retried := false; ; {
		n, err := os.Stdin.Read(buffer)
		switch {
		case !errors.Is(err, syscall.EIO):
			return n, err
		case platform.InBackground(os.Stdin):
			time.Sleep(foregroundPoll)
		case retried:
			return n, err
		default:
			retried = true
		}
	}
}
