package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/platform"
)

// The runaway holds a lock in a folder of the doctor's, so the OS and not the
// daemon says whether it lives. It leaves when the leash file does, or after
// runawayLife: a machine that fails the check is not left with a stray process.
const (
	runawayLock  = "lock"
	runawayLeash = "leash"
	runawayReady = "the runaway is loose"
	runawayLife  = 2 * time.Minute
	runawayPoll  = 20 * time.Millisecond
)

func checkRunaway(ctx context.Context, client *client.Client) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "paddock-doctor")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	dir, err = filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(dir, runawayLeash), nil, 0o600); err != nil {
		return "", err
	}
	reply, err := client.Run(ctx, api.RunRequest{
		Argv: []string{self, "doctor", "runaway", "parent", dir}, Background: true,
		Start: api.Start{Timeout: new(runawayLife)}, Waiting: api.Waiting{Wait: runawayLife / 2, Until: runawayReady},
	}, nil)
	if err != nil {
		return "", err
	}
	if alive, err := runawayLives(dir); err != nil || !alive || !reply.Matched {
		return "", errors.Join(fmt.Errorf("the child did not start, so nothing was shown: %s", render.Reply(reply)), err)
	}
	const grace = 100 * time.Millisecond
	reply, err = client.Stop(ctx, api.StopRequest{Target: api.Target{ID: reply.ID}, Grace: grace})
	if err != nil {
		return "", err
	}
	// Windows may take a moment to free a dead process's lock.
	for deadline := time.Now().Add(2 * time.Second); time.Now().Before(deadline); time.Sleep(runawayPoll) {
		if alive, err := runawayLives(dir); !alive {
			return "a stop killed a detached child that ignored signals", err
		}
	}
	return "", fmt.Errorf("a detached child survived a stop %s, so sessions can leak processes on this machine: see docs/platforms.md", render.Status(reply.Status))
}

func runawayLives(dir string) (bool, error) {
	lock, err := platform.TryLock(filepath.Join(dir, runawayLock))
	if lock != nil {
		return false, lock.Close()
	}
	return err == nil, err
}

func runawayCommand() *cobra.Command {
	return &cobra.Command{
		Use: "runaway parent|child DIR", Hidden: true, Args: takes(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			if args[0] == "child" {
				return playRunaway(args[1])
			}
			self, err := os.Executable()
			if err != nil {
				return err
			}
			// This is how the daemon itself gets away from its client.
			if _, err := platform.Detach([]string{self, "doctor", "runaway", "child", args[1]}, os.Environ(), os.Stdout, os.Stderr); err != nil {
				return err
			}
			awaitLeash(args[1])
			return nil
		},
	}
}

func playRunaway(dir string) error {
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	lock, err := platform.TryLock(filepath.Join(dir, runawayLock))
	if lock == nil {
		return errors.Join(errors.New("cannot take the runaway's lock"), err)
	}
	defer lock.Close()
	fmt.Println(runawayReady)
	awaitLeash(dir)
	return nil
}

func awaitLeash(dir string) {
	for deadline := time.Now().Add(runawayLife); time.Now().Before(deadline); time.Sleep(runawayPoll) {
		if _, err := os.Stat(filepath.Join(dir, runawayLeash)); err != nil {
			return
		}
	}
}
