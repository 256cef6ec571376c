package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/paddock/paddock/internal/api"
)

// FormerDaemons describes the daemons that clients of the first release have started in a
// former default home. This client's calls do not reach their sessions.
func (l Local) FormerDaemons(ctx context.Context) ([]api.Welcome, error) {
	return l.askFormer(ctx, api.AskStatus)
}

func (l Local) askFormer(ctx context.Context, purpose string) (welcomes []api.Welcome, failure error) {
	for _, home := range l.Home.FormerInUse() {
		former := l
		former.Home = home
		found, err := former.askAll(ctx, purpose)
		welcomes = append(welcomes, found...)
		if !errors.Is(err, ErrNoDaemon) {
			failure = errors.Join(failure, err)
		}
	}
	return welcomes, failure
}

// DescribeFormer words one of FormerDaemons, with the way out.
func DescribeFormer(w api.Welcome) string {
	return fmt.Sprintf("another daemon runs in the former home %s (pid %d, live sessions: %d), and its sessions are not listed here: "+
		"restart your MCP clients, then run paddock daemon stop, which ends the sessions of both and lets their logs be copied over",
		w.Home, w.PID, w.Sessions)
}
