package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/platform"
)

const configFile = "config.toml"

func (e *examination) checkHome(context.Context) (string, error) {
	home := string(e.Local.Home)
	info, err := os.Stat(home)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = platform.MakePrivateDir(home)
	case err == nil && !info.IsDir():
		err = fmt.Errorf("%s is not a folder", home)
	}
	if err != nil {
		return "", fmt.Errorf("%w: set PADDOCK_HOME to a folder of your own", err)
	}
	if err := platform.CheckPrivateDir(home); err != nil {
		return "", fmt.Errorf("%w: it holds your sessions' logs, and a daemon makes it private as it starts if you own it", err)
	}
	return home + " is yours alone", nil
}

func (e *examination) checkConfig(context.Context) (string, error) {
	path := e.Local.Home.Path(configFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "no config.toml, so the defaults apply", nil
	}
	_, err := e.Local.Home.Load()
	return path + " is valid", err
}

func (e *examination) checkDaemon(ctx context.Context) (string, error) {
	before, err := e.Local.Status(ctx)
	if err != nil && !errors.Is(err, client.ErrNoDaemon) {
		return "", err
	}
	// A call starts a daemon, replaces an older one that is idle, or uses the one that runs.
	caller := client.NewClient(e.Local)
	defer caller.Close()
	if _, err := caller.List(ctx, api.ListRequest{Brief: true}); err != nil {
		return "", err
	}
	daemons, err := e.Local.Statuses(ctx)
	if err != nil {
		return "", err
	}
	now := daemons[0]
	detail := "version " + now.Version
	if now.PID != 0 { // A daemon in another pid namespace has none here.
		detail += fmt.Sprintf(", pid %d", now.PID)
	}
	detail += fmt.Sprintf(", live sessions: %d", now.Sessions)
	if others := len(daemons) - 1; others > 0 {
		detail += fmt.Sprintf("; daemons in other confinement: %d (see paddock daemon status)", others)
	}
	if before.Version != "" && !before.Same(now.Build) {
		detail += fmt.Sprintf("; it replaced one of version %s, so a client may still use that copy of Paddock", before.Version)
	}
	if note := e.CompareBuilds(now.Build, e.Local.Build); note != "" {
		detail += "; " + note
	}
	return detail, nil
}

func (e *examination) checkFormerHomes(ctx context.Context) (string, error) {
	daemons, err := e.Local.FormerDaemons(ctx)
	for _, w := range daemons {
		err = errors.Join(err, errors.New(client.DescribeFormer(w)))
	}
	return "no daemon runs in a former home", err
}
