package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
)

// upForeground shows a stack until its services have ended. The daemon brings the stack
// down if the call is cut off, so that no way of ending this program leaves a service.
func (a *app) upForeground(ctx context.Context, request api.UpRequest) error {
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	request.Foreground = true
	view := newStackView(a.client, abandon)
	stopper := &stackStopper{client: a.client, view: view, caught: make(chan os.Signal, 2), first: make(chan os.Signal, 1)}
	defer signal.Stop(stopper.caught)

	reply, err := a.client.Up(ctx, request, &client.Stream{Output: func(kind api.FrameKind, data []byte) error {
		switch {
		case kind == api.FrameStack:
			var stack api.StackReply
			if err := json.Unmarshal(data, &stack); err != nil {
				return err
			}
			view.makeRoom(stack.Services)
			stopper.start(ctx, api.DownRequest{File: stack.File, Only: request.Only}, abandon)
		case kind == api.FrameService && !a.json:
			var service api.Service
			if err := json.Unmarshal(data, &service); err != nil {
				return err
			}
			view.show(ctx, service)
		}
		return nil
	}})
	if err != nil {
		abandon(err)
	}
	view.leaveRunning(reply.Services)
	view.awaitLastLines()
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if a.json {
		err = printJSON(reply)
	} else {
		view.conclude(reply)
	}
	return cmp.Or(err, survivorsOf(reply), stopper.exit(), exitForStack(reply.Status))
}

// A stackStopper brings a stack down when this program gets a signal, while the last lines
// are still shown.
type stackStopper struct {
	client *client.Client
	view   *stackView
	caught chan os.Signal
	first  chan os.Signal // It holds the signal that began the stop.
}

// start serves signals until ctx ends. The first stops the services in order, the second
// kills them, and a third has its usual effect on this program.
func (s *stackStopper) start(ctx context.Context, request api.DownRequest, abandon context.CancelCauseFunc) {
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		if !signal.Ignored(sig) {
			signal.Notify(s.caught, sig)
		}
	}
	down := func(grace *time.Duration) {
		request := request
		request.Grace = grace
		if _, err := s.client.Down(ctx, request); err != nil {
			abandon(fmt.Errorf("cannot stop the services: %w", err))
		}
	}
	go func() {
		select {
		case <-ctx.Done():
			return
		case sig := <-s.caught:
			s.first <- sig
		}
		go s.view.say("stopping the services; Ctrl-C again kills them") // A reader that has stalled must not delay the stop.
		go down(nil)
		select {
		case <-ctx.Done():
		case <-s.caught:
			signal.Stop(s.caught)
			down(new(time.Duration))
		}
	}()
}

// exit ends this program as the first signal would have. It returns nil if none came.
func (s *stackStopper) exit() error {
	select {
	case sig := <-s.first:
		if sig != os.Interrupt {
			return exitStatus(128 + syscall.SIGTERM)
		}
		dieOfInterrupt()
		return exitStatus(128 + syscall.SIGINT)
	default:
		return nil
	}
}
