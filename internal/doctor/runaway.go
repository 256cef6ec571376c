package doctor

import (
	"context"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
)

// settleTime is how long Windows may take to free a dead process's lock, or to apply a size.
const settleTime = 2 * time.Second

func checkRunaway(ctx context.Context, b *testbed) (string, error) {
	request := api.RunRequest{Waiting: api.Waiting{Until: helperReady}}
	return "a stop killed a detached child that ignored signals", b.withHelper(ctx, "parent", request, func(s *session) error {
		if alive, err := s.leash.childLives(); err != nil {
			return err
		} else if !alive {
			return s.unexpected("a detached child runs")
		}
		err := s.call(func(*client.Stream) (api.Reply, error) {
			return s.daemon.Stop(ctx, api.StopRequest{Target: s.Target, Grace: stopGrace})
		})
		if err != nil {
			return err
		}
		return s.expectChildGone(ctx, "a stop ends a detached child")
	})
}

func (s *session) expectChildGone(ctx context.Context, expected string) error {
	var err error
	gone := eventually(ctx, settleTime, func() bool {
		var alive bool
		alive, err = s.leash.childLives()
		return !alive
	})
	if !gone {
		return mismatch{expected: expected, got: "the child survived, so sessions can leak processes on this machine: " + s.status()}
	}
	return err
}
