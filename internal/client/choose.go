package client

import (
	"context"
	"errors"
	"net"
	"slices"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/platform"
)

// A client starts a daemon only if all that run decline it, and the one that it starts
// has its own confinement. So each kind of caller needs one start at most, and these bound
// the kinds. Sandboxes cannot use up the places that other callers need.
const (
	maxDaemons          = 8
	maxSandboxedDaemons = 6
)

func daemonLimit(own platform.Confinement) int {
	if own.NoNewPrivs || (own.Namespaces["user"] != 0 && !own.IsInitial("user")) {
		return maxSandboxedDaemons
	}
	return maxDaemons
}

// A search is the outcome of greeting the home's daemons.
type search struct {
	// conn is the connection that a daemon has admitted, if one has, and build is that daemon's.
	conn  net.Conn
	build api.Build
	// leaving means that a daemon is on its way out, and declined counts those that will not serve.
	leaving  bool
	declined int
}

// daemonDirs yields where the home's daemons listen: the usual place, and only then the
// others, which a home with one daemon thus never looks for. A daemon may listen at two.
func daemonDirs(run string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		if yield(run) {
			slices.Values(config.OtherDaemonDirs(run))(yield)
		}
	}
}

// search greets daemons until one admits this client or is leaving.
func (l Local) search(ctx context.Context, run string, greeting api.Greeting) (found search, err error) {
	dirs := daemonDirs(run)
	if greeting.IfConfined == api.ServeAnyway {
		// The newest is the likeliest to be like this client.
		all := slices.Collect(dirs)
		slices.Reverse(all)
		dirs = slices.Values(all)
	}
	declined := map[string]bool{}
	for dir := range dirs {
		conn, welcome, err := l.greetForCalls(ctx, dir, greeting)
		switch {
		case errors.Is(err, ErrNoDaemon):
		case err != nil:
			return search{}, err
		case conn != nil || welcome.Leaving:
			return search{conn: conn, build: welcome.Build, leaving: welcome.Leaving}, nil
		default:
			declined[welcome.Name] = true
		}
	}
	return search{declined: len(declined)}, nil
}

// Statuses describes each of the home's daemons without starting one. The first is the one
// that would serve this client, if any would. The error is ErrNoDaemon if none runs.
func (l Local) Statuses(ctx context.Context) ([]api.Welcome, error) {
	welcomes, err := l.askAll(ctx, api.AskStatus)
	if serving := slices.IndexFunc(welcomes, func(w api.Welcome) bool { return !w.Declined }); serving > 0 {
		welcomes[0], welcomes[serving] = welcomes[serving], welcomes[0]
	}
	return welcomes, err
}

// Status is the first of Statuses.
func (l Local) Status(ctx context.Context) (api.Welcome, error) {
	welcomes, err := l.Statuses(ctx)
	if err != nil {
		return api.Welcome{}, err
	}
	return welcomes[0], nil
}

// Stop ends every session and every daemon of the home and of the former homes, and returns when
// they have gone. It describes the first daemon, but counts the live sessions of all.
func (l Local) Stop(ctx context.Context) (api.Welcome, error) {
	welcomes, err := l.askAll(ctx, api.AskStop)
	former, formerErr := l.askFormer(ctx, api.AskStop)
	welcomes = append(welcomes, former...)
	if errors.Is(err, ErrNoDaemon) && (len(former) > 0 || formerErr != nil) {
		err = nil
	}
	err = errors.Join(err, formerErr)
	if len(welcomes) == 0 {
		return api.Welcome{}, err
	}
	for _, other := range welcomes[1:] {
		welcomes[0].Sessions += other.Sessions
	}
	return welcomes[0], err
}

// askAll goes on past a daemon that fails, and returns one welcome from each other.
func (l Local) askAll(ctx context.Context, purpose string) (welcomes []api.Welcome, failure error) {
	run, err := l.Home.Run()
	if err != nil {
		return nil, err
	}
	for dir := range daemonDirs(run) {
		welcome, err := l.ask(ctx, dir, purpose)
		switch {
		case errors.Is(err, ErrNoDaemon):
		case err != nil:
			failure = errors.Join(failure, err)
		case !slices.ContainsFunc(welcomes, func(w api.Welcome) bool { return w.Name == welcome.Name }):
			welcomes = append(welcomes, welcome)
		}
	}
	if len(welcomes) == 0 && failure == nil {
		return nil, ErrNoDaemon
	}
	return welcomes, failure
}
