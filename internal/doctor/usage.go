package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/api"
)

const (
	memoryLimitMB = 96
	// belowLimitTime is long enough for the daemon to measure a tree a few times.
	belowLimitTime = 300 * time.Millisecond
)

func checkPorts(ctx context.Context, b *testbed) (string, error) {
	request := api.RunRequest{Waiting: api.Waiting{Until: helperReady}}
	return "a loopback port was awaited, and listed with its session", b.withHelper(ctx, "listener", request, func(s *session) error {
		var port int
		if _, err := fmt.Sscanf(s.reply.Output, "port %d:", &port); err != nil {
			return s.unexpected("the helper prints its port")
		}
		if err := s.wait(ctx, api.Waiting{Wait: patience(ctx), UntilPort: port}); err != nil {
			return err
		}
		if !s.reply.Matched {
			return s.unexpected("until_port sees the port %d", port)
		}
		listing, err := s.daemon.List(ctx, api.ListRequest{Target: s.Target})
		if err != nil {
			return err
		}
		if ports := listing.Sessions[0].Ports; !slices.Equal(ports, []int{port}) {
			return mismatch{expected: fmt.Sprintf("the session is listed with the ports [%d]", port), got: fmt.Sprintf("the ports %v", ports)}
		}
		return nil
	})
}

func checkMemory(ctx context.Context, b *testbed) (string, error) {
	request := api.RunRequest{MemoryMB: memoryLimitMB, Waiting: api.Waiting{Until: helperReady}}
	detail := fmt.Sprintf("a program ran below %d MB, and was ended above it", memoryLimitMB)
	return detail, b.withHelper(ctx, "glutton", request, func(s *session) error {
		if err := s.wait(ctx, api.Waiting{Wait: belowLimitTime}); err != nil {
			return err
		}
		if s.reply.State != api.Running && s.reply.State != api.Input {
			return s.unexpected("a small program runs on under a limit of %d MB", memoryLimitMB)
		}
		if err := s.sendLine(ctx, "", ""); err != nil {
			return err
		}
		if s.reply.State != api.Limit {
			return s.unexpected("state=limit for a program that takes twice its %d MB", memoryLimitMB)
		}
		return nil
	})
}
