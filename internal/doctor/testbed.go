package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
)

const testbedPrefix = "paddock-doctor"

// A daemon is the calls that the checks make. A client.Client makes them in earnest, and
// a test can stand between to break a guarantee.
type daemon interface {
	Run(context.Context, api.RunRequest, *client.Stream) (api.Reply, error)
	Eval(context.Context, api.EvalRequest, *client.Stream) (api.Reply, error)
	Send(context.Context, api.SendRequest, *client.Stream) (api.Reply, error)
	Read(context.Context, api.ReadRequest, *client.Stream) (api.Reply, error)
	Manage(context.Context, api.ManageRequest, *client.Stream) (api.Reply, error)
	Signal(context.Context, api.SignalRequest) (api.Reply, error)
	Stop(context.Context, api.StopRequest) (api.Reply, error)
	List(context.Context, api.ListRequest) (api.Listing, error)
	Close()
}

// A testbed is a temporary folder with an empty workspace, and a home that has copies
// of the user's settings and presets.
type testbed struct {
	root, workspace string
	// origin is the directory to go back to.
	origin string
	// program is this one's file.
	program     string
	maxSessions int
	local       client.Local
	daemon      daemon
	// connect starts the daemon at its first call, and says why that cannot be used.
	connect func() error
	// host runs programs without a daemon.
	host *platform.Host
}

// newTestbed moves the process to the new workspace, which the daemon takes from its
// client's directory. If there is an obstacle, no daemon is started, and connect returns that.
func newTestbed(users client.Local, obstacle error) (*testbed, error) {
	root, err := os.MkdirTemp("", testbedPrefix)
	if err != nil {
		return nil, fmt.Errorf("the live checks need a temporary folder: %w", err)
	}
	b := &testbed{root: root, origin: workingDirectory(), local: users, maxSessions: atOnce}
	if err := b.furnish(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(b.root))
	}
	if settings, err := users.Home.Load(); err == nil {
		b.maxSessions = settings.MaxSessions
	}
	// Without linger, the sessions end at once even if the doctor is killed.
	b.daemon = client.NewAgentClient(b.local, new(time.Duration(0)))
	b.connect = sync.OnceValue(func() error {
		if obstacle != nil {
			return obstacle
		}
		if err := copySettings(users.Home, b.local.Home); err != nil {
			return err
		}
		// A start that was cut short could leave a daemon that close does not find. The client bounds it.
		_, err := b.daemon.List(context.Background(), api.ListRequest{Brief: true})
		return err
	})
	return b, nil
}

func (b *testbed) furnish() error {
	root, err := filepath.Abs(b.root)
	if err != nil {
		return err
	}
	b.root, b.workspace, b.local.Home = root, filepath.Join(root, "work"), config.Home(filepath.Join(root, "home"))
	b.program, err = os.Executable()
	if err != nil {
		return err
	}
	// This ends the search for a workspace, which could otherwise find a project further up.
	if err := os.MkdirAll(filepath.Join(b.workspace, ".git"), 0o700); err != nil {
		return err
	}
	b.host, err = platform.NewHost(false)
	if err != nil {
		return err
	}
	if err := os.Chdir(b.workspace); err != nil {
		b.host.Close()
		return err
	}
	return nil
}

// copySettings copies what links point to, since a relative link would lead nowhere from the copy.
func copySettings(from, to config.Home) error {
	if err := platform.MakePrivateDir(string(to)); err != nil {
		return err
	}
	paths := []string{configFile}
	for _, name := range presets.Names(from.Presets()) {
		if _, err := presets.Load(from.Presets(), name); err != nil {
			continue // Its own check reports that, and its files may be of any size.
		}
		entries, _ := os.ReadDir(from.Path("presets", name)) // A built-in one has no folder.
		for _, entry := range entries {
			paths = append(paths, filepath.Join("presets", name, entry.Name()))
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(from.Path(path)); err == nil && info.Mode().IsRegular() {
			if err := copyFile(from.Path(path), to.Path(path), info.Mode()); err != nil {
				return err
			}
		}
	}
	return nil
}

func copyFile(from, to string, mode fs.FileMode) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.WriteFile(to, data, mode.Perm()|0o600)
}

// close stops the daemon and removes the folder, whether or not ctx has ended.
func (b *testbed) close(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	b.daemon.Close()
	b.host.Close()
	_, stopErr := b.local.Stop(ctx)
	if errors.Is(stopErr, client.ErrNoDaemon) {
		stopErr = nil
	}
	_ = os.Chdir(b.origin) // It may have been deleted.
	// Windows keeps a file until the process that had it open has quite gone.
	var removeErr error
	eventually(ctx, 5*time.Second, func() bool {
		removeErr = os.RemoveAll(b.root)
		return removeErr == nil
	})
	return errors.Join(stopErr, removeErr)
}

// workingDirectory returns "" if the directory has been deleted.
func workingDirectory() string {
	dir, _ := os.Getwd()
	return dir
}
