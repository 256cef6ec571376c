package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/terminal"
	"github.com/paddock/paddock/platform"
)

// runForeground stands in for the command: its streams, signals and status. With a
// ReplyView it prints that view at the end, in place of the output.
func (a *app) runForeground(ctx context.Context, request api.RunRequest, ownStdin bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	request.Foreground = true
	input, frames := io.Pipe()
	defer input.Close()
	files, err := a.inheritFromCaller(ctx, &request)
	if err != nil {
		return err
	}
	view := request.ReplyView
	request.ReplyView, request.FollowScreen = "", false // The daemon only relays a run in the foreground.
	job := &foregroundJob{client: a.client, job: platform.NewJob(), frames: frames, suspended: make(chan struct{}, 1)}
	if request.RealTerminal {
		if err := job.takeTerminal(); err != nil {
			return err
		}
		defer job.leaveTerminal()
		request.Cols, request.Rows, _ = term.GetSize(int(os.Stdout.Fd()))
		go forwardSize(ctx, frames)
	}

	// Signals wait here until there is a session to pass them to. A closed stdout
	// must reach the command as its own, rather than end us.
	caught := make(chan os.Signal, 8)
	for sig := range forwardedSignals() {
		if !signal.Ignored(sig) { // A signal that is ignored, as under nohup, stays so.
			signal.Notify(caught, sig)
		}
	}
	defer signal.Stop(caught)
	platform.SurviveClosedStreams()

	var target api.Target
	var interrupted atomic.Bool
	var kept bytes.Buffer
	var writeErr error
	outputs := map[api.FrameKind]*os.File{api.FrameStdout: os.Stdout, api.FrameStderr: os.Stderr}
	reply, err := a.client.Run(ctx, request, &client.Stream{Input: input, Output: func(kind api.FrameKind, data []byte) error {
		switch out := outputs[kind]; {
		case kind == api.FrameSendFiles:
			return a.client.HandOver(ctx, string(data), files)
		case kind == api.FrameSuspended:
			job.commandSuspended()
		case kind == api.FrameStarted:
			target.ID = string(data)
			go a.forwardSignals(ctx, target, caught, &interrupted, request.Restart != "")
			go job.follow(ctx, target, request.Job)
			go forwardStdin(frames, ownStdin)
		case view != "":
		case a.json:
			kept.Write(data)
		case out != nil:
			if _, err := out.Write(data); err != nil {
				if info, _ := out.Stat(); info == nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 {
					writeErr = err // A reader may leave, but a full disk is a failure.
				}
				delete(outputs, kind)
				name := map[api.FrameKind]string{api.FrameStdout: "stdout", api.FrameStderr: "stderr"}[kind]
				_, _ = a.client.HangUp(ctx, api.HangUpRequest{Target: target, Stream: name}) // It may have ended meanwhile.
			}
		}
		return nil
	}})
	job.leaveTerminal()
	err = cmp.Or(err, writeErr)
	if err != nil {
		return err
	}
	if view != "" {
		viewed, err := a.client.Read(ctx, api.ReadRequest{Target: target, View: view}, nil)
		if err != nil {
			return err
		}
		reply.Output, reply.View, reply.Cursor = viewed.Output, view, viewed.Cursor
	} else if a.json {
		reply.Output = terminal.Clean(kept.Bytes())
	}
	if a.json {
		return a.finish(reply, nil)
	}
	if reply.Output != "" {
		if _, err := fmt.Print(reply.Output); err != nil {
			return err
		}
	}
	// A script gets the command's stderr and nothing else, unless it must know more.
	unusual := reply.State != api.Done || reply.Left > 0 || reply.GaveUp
	if (unusual && isTerminal(os.Stderr)) || reply.State == api.Limit || reply.Survivors != nil || reply.Warning != "" {
		fmt.Fprintln(os.Stderr, render.Status(reply.Status))
	}
	if interrupted.Load() && reply.Exit != nil && *reply.Exit == 128+int(syscall.SIGINT) {
		dieOfInterrupt()
	}
	return exitFor(reply.Status)
}

// inheritFromCaller adds to the request what the command would inherit if it ran in this
// program's place, as far as the daemon can give it. It returns the files of request.Descriptors.
func (a *app) inheritFromCaller(ctx context.Context, request *api.RunRequest) (files []*os.File, err error) {
	inherited := platform.InheritedFiles() // Starting a daemon would hide them.
	daemon, err := a.client.Daemon(ctx)
	if err != nil {
		return nil, err
	}
	request.RealTerminal = request.TTY && !a.json && request.ReplyView == "" && isTerminal(os.Stdin) && isTerminal(os.Stdout)
	request.Job = request.RealTerminal && daemon.Has(api.FeatureJob)
	if !request.TTY && !a.json && daemon.Has(api.FeatureMerge) && platform.SameOutput(os.Stdout, os.Stderr) {
		request.Merge = true
	}
	if a.client.Host == "" && daemon.Has(api.FeatureDescriptors) {
		for number, file := range inherited {
			request.Descriptors, files = append(request.Descriptors, number), append(files, file)
		}
	}
	return files, nil
}

// dieOfInterrupt tells a shell that Ctrl-C was not handled, so that it leaves a loop.
func dieOfInterrupt() {
	signal.Reset(os.Interrupt)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(os.Interrupt) == nil {
		time.Sleep(time.Second) // Another thread may be the one to get it.
	}
}

// forwardedSignals returns the signals that are passed on to the command, with their names.
func forwardedSignals() map[os.Signal]string {
	return map[os.Signal]string{os.Interrupt: "INT", syscall.SIGQUIT: "QUIT", syscall.SIGTERM: "TERM", syscall.SIGHUP: "HUP"}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (a *app) forwardSignals(ctx context.Context, target api.Target, caught <-chan os.Signal, interrupted *atomic.Bool, restarts bool) {
	for {
		select {
		case <-ctx.Done():
			return
		case sig := <-caught:
			if sig == os.Interrupt {
				interrupted.Store(true)
			}
			// An error means that it has ended meanwhile.
			if restarts { // A signal would only make the session start again.
				_, _ = a.client.Stop(ctx, api.StopRequest{Target: target, Grace: api.DefaultGrace})
			} else {
				_, _ = a.client.Signal(ctx, api.SignalRequest{Target: target, Signal: forwardedSignals()[sig]})
			}
		}
	}
}

// forwardStdin sends stdin, unless skip is set, and then an end of file. The call
// has ended if a write fails.
func forwardStdin(frames io.Writer, skip bool) {
	for buffer := make([]byte, 64<<10); !skip; {
		n, err := readInForeground(buffer)
		if n > 0 {
			if _, err := frames.Write(api.AppendFrame(nil, api.FrameInput, buffer[:n])); err != nil {
				return
			}
		}
		skip = err != nil
	}
	_, _ = frames.Write(api.AppendFrame(nil, api.FrameEOF, nil))
}

func forwardSize(ctx context.Context, frames io.Writer) {
	platform.WatchSize(ctx, os.Stdout, func(cols, rows int) {
		_, _ = frames.Write(api.JSONFrame(api.FrameSize, api.Size{Cols: cols, Rows: rows})) // The call may have ended.
	})
}
