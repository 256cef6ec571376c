package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/render"
)

// A stackView prints the lines of a stack's services on stdout, and says on stderr what
// becomes of each.
type stackView struct {
	client *client.Client
	lines  namedLines
	// fail is told of an error that keeps the view from going on.
	fail      context.CancelCauseFunc
	following sync.WaitGroup

	mu sync.Mutex
	// The key of logs is a session's id.
	logs map[string]*followedLog
}

// A followedLog is how far one session has been shown. A session that is started again
// is announced again, perhaps while its earlier lines are still being printed.
type followedLog struct {
	// ctx ends at leave, for a service that outlasts the view.
	ctx   context.Context
	leave context.CancelFunc
	// turn is held while the log is being printed, and guards nextLine.
	turn     sync.Mutex
	nextLine int64
	// starts counts the announcements. The view's mu guards it.
	starts int
}

func newStackView(c *client.Client, fail context.CancelCauseFunc) *stackView {
	return &stackView{client: c, lines: namedLines{out: os.Stdout}, fail: fail, logs: map[string]*followedLog{}}
}

func (v *stackView) makeRoom(services []api.Service) {
	for _, service := range services {
		v.lines.makeRoom(service.Name)
	}
}

func (v *stackView) say(text string) { v.lines.note(os.Stderr, text) }

func (v *stackView) sayState(service api.Service) {
	v.say(strings.TrimSuffix(render.ServiceText(service), "\n"))
}

// show begins to print a service that has started, or says why it has not.
func (v *stackView) show(ctx context.Context, service api.Service) {
	if service.ID == "" {
		v.sayState(service)
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	log := v.logs[service.ID]
	if log == nil {
		log = &followedLog{nextLine: max(1, service.LogLine)}
		log.ctx, log.leave = context.WithCancel(ctx)
		v.logs[service.ID] = log
	}
	log.starts++
	start := log.starts
	v.following.Go(func() {
		log.turn.Lock()
		defer log.turn.Unlock()
		if err := v.follow(log.ctx, service, log, start); err != nil && log.ctx.Err() == nil {
			v.fail(fmt.Errorf("cannot show %s: %w", service.Name, err))
		}
	})
}

// follow prints a service's lines until it ends. It then says how, unless the service has
// been started again meanwhile.
func (v *stackView) follow(ctx context.Context, service api.Service, log *followedLog, start int) error {
	if v.superseded(log, start) {
		return nil
	}
	target := api.Target{ID: service.ID}
	request := api.LogsRequest{Target: target, From: log.nextLine, Follow: true}
	shown, err := v.client.Logs(ctx, request, &client.Stream{Output: func(kind api.FrameKind, data []byte) error {
		if kind != api.FrameStdout {
			return nil
		}
		log.nextLine += int64(bytes.Count(data, []byte("\n")))
		return v.lines.write(service.Name, data)
	}})
	if err != nil {
		return err
	}
	end, err := v.client.Read(ctx, api.ReadRequest{Target: target, Quiet: true}, nil)
	if err != nil || v.superseded(log, start) {
		return err
	}
	end.Name, end.Dropped = service.Name, shown.Dropped
	v.sayState(api.Service{Status: end.Status})
	return nil
}

func (v *stackView) superseded(log *followedLog, start int) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return log.starts > start
}

// leaveRunning stops printing the services that still run at the end, because others need them.
func (v *stackView) leaveRunning(services []api.Service) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, service := range services {
		if log := v.logs[service.ID]; log != nil && (service.State == api.Running || service.State == api.Input) {
			log.leave()
			v.following.Go(func() { v.say(render.Quote(service.Name) + ": left running, since another service needs it") })
		}
	}
}

// awaitLastLines returns when every service that was announced has been printed to its end.
func (v *stackView) awaitLastLines() { v.following.Wait() }

// conclude says what the services' own ends have not.
func (v *stackView) conclude(reply api.StackReply) {
	for _, service := range reply.Services {
		if service.Failed && service.ID != "" && service.Problem != "" {
			service.Cause = "" // It is among the lines above.
			v.sayState(service)
		}
	}
	if reply.EndedBy != "" {
		v.say(render.EndedBy(reply))
	}
	if reply.Warning != "" {
		v.say(reply.Warning)
	}
}
