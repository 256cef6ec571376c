package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/terminal"
	"github.com/paddock/paddock/platform"
)

var errDetached = errors.New("detached")

func (a *app) attach() *cobra.Command {
	var request api.AttachRequest
	var key string
	cmd := &cobra.Command{
		Use:   "attach ID",
		Short: "Watch a session in this terminal, and take over",
		Long: `Show a session's screen in this terminal, and pass on what you type. Ctrl-] detaches, and the
session goes on. It takes this terminal's size, unless you only watch.`,
		Example: "  paddock attach python\n  paddock attach --read-only web",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.ID = args[0]
			return a.runAttached(cmd.Context(), request, key)
		},
	}
	cmd.Flags().BoolVarP(&request.ReadOnly, "read-only", "r", false, "only watch; q and Ctrl-C detach too")
	cmd.Flags().StringVar(&key, "detach-key", "C-]", "the control `key` that detaches")
	return a.onSession(cmd)
}

func (a *app) runAttached(ctx context.Context, request api.AttachRequest, keyName string) error {
	key, err := terminal.Key(keyName, terminal.Modes{})
	if err != nil || len(key) != 1 || key[0] >= ' ' || strings.Contains("\t\n\r\x1b", string(key)) {
		return fmt.Errorf("--detach-key takes a control key such as C-] or C-q, not %q", keyName)
	}
	if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return errors.New("attach needs a terminal: in a script, use paddock logs -f and paddock send")
	}
	detachKeys := string(key)
	if request.ReadOnly {
		detachKeys += "q\x03"
	}
	ctx, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	go leaveOnSignal(ctx, leave, catchEndingSignals())
	input, frames := io.Pipe()
	defer input.Close()
	request.Cols, request.Rows, _ = term.GetSize(int(os.Stdout.Fd()))

	// The terminal is left alone until the session is reached, because ssh may have a
	// question to ask.
	var screen *borrowedScreen
	defer func() { screen.giveBack() }()
	reply, err := a.client.Attach(ctx, request, &client.Stream{Input: input, Output: func(kind api.FrameKind, data []byte) (err error) {
		if kind != api.FrameStarted {
			return screen.show(data, kind == api.FrameRepaint)
		}
		screen, err = borrowScreen(fmt.Sprintf("%s (%s detaches)", render.OneLine(request.ID, 80), keyName))
		if err != nil {
			return err
		}
		var to io.Writer = frames
		if request.ReadOnly {
			to = io.Discard
		}
		go forwardSize(ctx, to)
		go func() { leave(forwardKeys(to, detachKeys)) }()
		return nil
	}})
	screen.giveBack()
	switch {
	case errors.Is(context.Cause(ctx), errDetached):
		fmt.Fprintf(os.Stderr, "[detached from %s, which goes on]\n", render.OneLine(request.ID, 80))
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	if err := a.report(reply, err); err != nil {
		return err
	}
	return exitFor(reply.Status)
}

func catchEndingSignals() chan os.Signal {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	return caught
}

func leaveOnSignal(ctx context.Context, leave context.CancelCauseFunc, caught chan os.Signal) {
	defer signal.Stop(caught)
	select {
	case sig := <-caught:
		number, _ := sig.(syscall.Signal)
		leave(exitStatus(128 + int(number)))
	case <-ctx.Done():
	}
}

// forwardKeys sends what is typed, up to the first of detachKeys.
func forwardKeys(frames io.Writer, detachKeys string) error {
	for buffer := make([]byte, 32<<10); ; {
		n, err := os.Stdin.Read(buffer)
		keys := buffer[:n]
		if i := bytes.IndexAny(keys, detachKeys); i >= 0 {
			keys, err = keys[:i], errDetached
		}
		if len(keys) > 0 {
			_, _ = frames.Write(api.AppendFrame(nil, api.FrameInput, keys)) // The call says why it has ended.
		}
		if err != nil {
			return errDetached // A terminal that has closed has detached too.
		}
	}
}

// A borrowedScreen is the user's terminal while it shows a session. It follows
// the modes that the session sets, so as to undo them even if the daemon dies.
type borrowedScreen struct {
	shown   *terminal.Screen
	restore func()
}

const saveTitle, restoreTitle = "\x1b[22;0t", "\x1b[23;0t"

func borrowScreen(title string) (*borrowedScreen, error) {
	restore, err := platform.MakeRaw(os.Stdin, os.Stdout)
	if err != nil {
		return nil, err
	}
	cols, rows, _ := term.GetSize(int(os.Stdout.Fd()))
	// What the terminal shows now scrolls into its history, rather than be erased.
	fmt.Printf("%s\x1b]2;%s\a[attached to %[2]s]\r%s", saveTitle, title, strings.Repeat("\n", rows))
	return &borrowedScreen{terminal.NewScreen(cols, rows), restore}, nil
}

func (s *borrowedScreen) show(data []byte, repaint bool) error {
	if repaint {
		data = append(append(s.shown.Undo(), "\x1b[H\x1b[J"...), data...)
	}
	if cols, rows, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		s.shown.Resize(cols, rows)
	}
	s.shown.Write(data)
	_, err := os.Stdout.Write(data)
	return err
}

// giveBack restores the terminal. It does nothing if s is nil, or has been given back.
func (s *borrowedScreen) giveBack() {
	if s != nil && s.shown != nil {
		fmt.Printf("%s%s\r\n\x1b[J", s.shown.Undo(), restoreTitle)
		s.restore()
		s.shown = nil
	}
}
