package agentrepl

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

const (
	tmuxSession  = "julia-repl"
	tmuxPatience = 10 * time.Second
	// paneFormat tells a pane from one that a later server gave the same id.
	paneFormat = "#{pane_id} #{pane_pid}"
)

// specialInTmux is whatever tmux or a shell might take for more than part of a name.
var specialInTmux = regexp.MustCompile(`[^\w-]`)

// tmuxName names the tmux session that shows a Julia session.
func tmuxName(session string) string {
	return tmuxSession + "-" + specialInTmux.ReplaceAllString(session, "_")
}

func hasTmux() bool {
	_, err := exec.LookPath("tmux")
	return err == nil
}

// A tmuxWindow is one window of ours, in a tmux session that may have the user's too.
type tmuxWindow struct {
	mu   sync.Mutex
	pane string // It is in paneFormat.
}

// open runs a program in the window, unless that is open already.
func (w *tmuxWindow) open(session string, argv ...string) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.shownLocked() != "" {
		return nil
	}
	command := []string{"new-session", "-d", "-s", session}
	if _, err := tmux("has-session", "-t", "="+session); err == nil {
		command = []string{"new-window", "-t", "=" + session + ":"}
	}
	command = append(command, "-P", "-F", paneFormat, "--")
	for _, word := range argv {
		if rest, ok := strings.CutSuffix(word, ";"); ok {
			word = rest + `\;` // Otherwise tmux would take it for the command's end.
		}
		command = append(command, word)
	}
	w.pane, err = tmux(command...)
	return err
}

func (w *tmuxWindow) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if id := w.shownLocked(); id != "" {
		_, _ = tmux("kill-pane", "-t", id) // It fails only if the pane has gone.
	}
	w.pane = ""
}

// shownLocked returns the id of our pane, if that is still there.
func (w *tmuxWindow) shownLocked() string {
	if id, _, _ := strings.Cut(w.pane, " "); id != "" {
		if now, _ := tmux("display-message", "-p", "-t", id, paneFormat); now == w.pane {
			return id
		}
	}
	return ""
}

// tmux runs a tmux command. That is not a session, because it may start the user's tmux server, which must
// not end with this client.
func tmux(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), tmuxPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "tmux", args...)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, render.OneLine(string(exit.Stderr), adapter.MaxLabel))
	}
	return strings.TrimSpace(string(out)), err
}
