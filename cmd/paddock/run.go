package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/platform"
)

func (a *app) run() *cobra.Command {
	var request api.RunRequest
	var w waitFlags
	var stdin string
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND...",
		Short: "Run a command as a new session",
		Long: `Run a command as a new session. One argument is shell text; several are a program and its arguments.

In the foreground stdin, stdout and stderr pass through byte for byte, other open descriptors are passed on,
Ctrl-C and Ctrl-Z are forwarded, and the tree ends if this program is killed.
With -d it prints the session's id and leaves it running.`,
		Example: `  paddock run --timeout 30s -- make test
  paddock run --view summary -- cargo build
  paddock run -t -- vim notes.txt
  paddock run -d --name web --until-port 3000 --restart on-failure -- npm run dev`,
		Args: takes(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Argv = args
			if len(args) == 1 {
				request.Command, request.Argv = args[0], nil
			}
			request.Waiting, request.Stdin = w.waiting(api.Forever), []byte(stdin)
			switch {
			case request.Background:
				return a.runDetached(cmd, request)
			case w != waitFlags{view: w.view}:
				return errors.New("--wait, --until and --until-port leave the command running, so they need -d")
			}
			if err := checkForegroundView(w.view, request.TTY); err != nil {
				return err
			}
			return a.runForeground(cmd.Context(), request, cmd.Flags().Changed("stdin"))
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVarP(&request.Name, "name", "n", "", "a `name` to use as its id")
	flags.BoolVarP(&request.Background, "detach", "d", false, "run in the background, and print the id")
	flags.BoolVar(&request.Background, "background", false, "the same as --detach")
	flags.BoolVarP(&request.TTY, "tty", "t", false, "run on a terminal")
	flags.BoolVar(&request.Merge, "merge", false, "give it one pipe for stdout and stderr, so that their order is exact")
	flags.StringVar(&request.Shell, "shell", "", "the `program` that runs shell text (default "+strings.Join(platform.DefaultShells(), ", else ")+")")
	flags.StringVar(&stdin, "stdin", "", "give it this `text` as input")
	flags.StringVar(&request.Restart, "restart", "", "start it again: `on-failure` or always")
	flags.IntVar(&request.MemoryMB, "memory-mb", 0, "end the tree if it uses more memory than this")
	startFlags(cmd, &request.Start)
	w.addWait(cmd, "no limit")
	w.addUntil(cmd)
	w.addPort(cmd)
	w.addView(cmd)
	return a.withClient(cmd)
}

// checkForegroundView refuses a view before the command runs. The daemon is asked for it only afterwards.
func checkForegroundView(view string, terminal bool) error {
	switch {
	case !slices.Contains([]string{"", "text", "screen", "summary"}, view):
		return fmt.Errorf("view is text, screen or summary, not %q", view)
	case view == "screen" && !terminal:
		return errors.New("--view screen needs a terminal: add --tty")
	}
	return nil
}

// runDetached prints only the id, so that a script can keep it.
func (a *app) runDetached(cmd *cobra.Command, request api.RunRequest) error {
	request.Whole = false
	reply, err := a.client.Run(cmd.Context(), request, nil)
	if err != nil {
		return err
	}
	missed := (request.Until != "" || request.UntilPort != 0) && !reply.Matched
	if a.json {
		err = printJSON(reply)
	} else {
		_, err = fmt.Println(reply.ID)
		if missed || request.ReplyView != "" {
			fmt.Fprintln(os.Stderr, render.Reply(reply))
		} else if reply.Warning != "" {
			fmt.Fprintln(os.Stderr, render.Status(reply.Status))
		}
	}
	if err != nil || !missed {
		return err
	}
	return exitUnmatched(reply.Status)
}

// exitUnmatched is the exit status when what was awaited never came. It is a failure
// even if the command succeeded.
func exitUnmatched(status api.Status) error {
	if err := exitFor(status); err != nil {
		return err
	}
	return exitStatus(1)
}
