package agentrepl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

const (
	tmuxSession  = "julia-repl"
	tmuxPatience = 10 * time.Second
	// paneFormat tells a pane from one that a later server gave the same id.
	paneFormat = "#{pane_id} #{pane_pid}"
)

func viewerModes() []string { return []string{"auto", "tmux", "file", "off"} }

// A logViewer copies each call and its output to a text file, and may show that in tmux.
type logViewer struct {
	mu      sync.Mutex
	path    string
	pending string // This is the mode to set on first use.
	file    *os.File
	failure error  // This is a failed write that no reply has reported yet.
	pane    string // It is in paneFormat.
}

func newLogViewer() (*logViewer, error) {
	v := &logViewer{path: os.Getenv("JULIA_REPL_LOG"), pending: strings.ToLower(os.Getenv("JULIA_REPL_VIEWER"))}
	switch {
	case v.pending == "none" || v.pending == "off":
		v.pending = ""
	case v.pending == "" && v.path != "":
		v.pending = "file"
	case v.pending != "" && !slices.Contains(viewerModes(), v.pending):
		return nil, fmt.Errorf("JULIA_REPL_VIEWER is auto, tmux, file or off, not %q", v.pending)
	}
	return v, nil
}

func (t *toolset) logViewer(ctx context.Context, a mcptool.Arguments) (string, error) {
	t.viewer.pendingMode() // The call's mode outranks the environment's.
	text, _, err := t.watch(ctx, a.Text("mode"))
	return text, err
}

// watch sets the mode, and says how to watch. It reports whether that is by a link.
func (t *toolset) watch(ctx context.Context, mode string) (text string, link bool, err error) {
	v := t.viewer
	if mode == "off" {
		v.off()
		return "Log viewer is off.", false, nil
	}
	path, err := v.open()
	if err != nil {
		return "", false, fmt.Errorf("cannot keep the log (JULIA_REPL_LOG moves it): %w", err)
	}
	text = "Logging to " + path + "\n"
	_, noTmux := exec.LookPath("tmux")
	if mode == "tmux" || (mode == "auto" && noTmux == nil) {
		if err := v.show(); err != nil {
			return "", false, fmt.Errorf("%scannot show that in tmux: %w; use tail -f on it", text, err)
		}
		return text + "Watch it with: tmux attach -t " + tmuxSession, false, nil
	}
	v.hide()
	if mode == "file" || !t.GivesLinks() {
		return text + "Watch it with tail -f, or in PowerShell with Get-Content -Wait.", false, nil
	}
	id, err := t.session(ctx)
	if err != nil {
		return "", false, err
	}
	reply, err := t.Manage(ctx, api.ManageRequest{Target: api.Target{ID: id}, Action: "url"}, nil)
	return text + "Watch the session in a browser: " + reply.URL, true, err
}

// pendingMode returns the mode from the environment, once.
func (v *logViewer) pendingMode() (mode string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	mode, v.pending = v.pending, ""
	return mode
}

// open starts the log if it is not kept yet, and returns its path.
func (v *logViewer) open() (path string, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.file != nil {
		return v.file.Name(), nil
	}
	path = cmp.Or(v.path, "~/.julia/logs/repl.log")
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		path = filepath.Join(home, rest)
	}
	path, err = filepath.Abs(path)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		v.file, err = os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	}
	return path, err
}

// begin logs a call, and returns the stream that logs its output.
func (v *logViewer) begin(heading string) *client.Stream {
	lines := strings.Split(heading, "\n")
	for i, line := range lines {
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		lines[i] = indent + render.OneLine(line, api.MaxInput) // A terminal will show it.
	}
	v.write([]byte("\n" + strings.Join(lines, "\n       ") + "\n"))
	return &client.Stream{Output: func(kind api.FrameKind, data []byte) error {
		if kind == api.FrameStdout {
			v.write(data)
		}
		return nil
	}}
}

func (v *logViewer) write(data []byte) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.file != nil && v.failure == nil {
		_, v.failure = v.file.Write(data)
	}
}

// problem tells of a failed write, which fails no call.
func (v *logViewer) problem() (note string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.failure != nil {
		note, v.failure = fmt.Sprintf("[The viewer's log is incomplete: %v]", v.failure), nil
	}
	return note
}

func (v *logViewer) off() {
	v.hide()
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.file != nil {
		v.failure, v.file = v.file.Close(), nil
	}
}

// show opens a window on the log, beside any that the tmux session has already.
func (v *logViewer) show() (err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.file == nil || v.shownLocked() != "" {
		return nil
	}
	command := []string{"new-session", "-d", "-s", tmuxSession}
	if _, err := tmux("has-session", "-t", "="+tmuxSession); err == nil {
		command = []string{"new-window", "-t", "=" + tmuxSession + ":"}
	}
	path := v.file.Name()
	if rest, ok := strings.CutSuffix(path, ";"); ok {
		path = rest + `\;` // Otherwise tmux would take it for the command's end.
	}
	v.pane, err = tmux(append(command, "-P", "-F", paneFormat, "--", "tail", "-n", "200", "-F", path)...)
	return err
}

// hide closes our window alone.
func (v *logViewer) hide() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if id := v.shownLocked(); id != "" {
		_, _ = tmux("kill-pane", "-t", id) // It fails only if the pane has gone.
	}
	v.pane = ""
}

// shownLocked returns the id of our pane, if that is still there.
func (v *logViewer) shownLocked() string {
	if id, _, _ := strings.Cut(v.pane, " "); id != "" {
		if now, _ := tmux("display-message", "-p", "-t", id, paneFormat); now == v.pane {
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
