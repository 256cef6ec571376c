package agentrepl

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
)

func viewerModes() []string { return []string{"auto", "tmux", "file", "off"} }

// A logViewer copies each call and its output to a text file, and may show that in tmux.
type logViewer struct {
	window tmuxWindow

	mu      sync.Mutex
	path    string
	pending string // This is the mode to set on first use.
	file    *os.File
	session string // This is the one that has written last.
	failure error  // This is a failed write that no reply has reported yet.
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
	text, _, err := t.watch(ctx, cmp.Or(a.Text("mode"), "auto"))
	return text, err
}

// watch sets the mode, and says how to watch. It reports whether that is by a link.
func (t *toolset) watch(ctx context.Context, mode string) (text string, link bool, err error) {
	v := t.viewer
	if mode == "off" {
		v.off()
		return "Log viewer disabled.", false, nil
	}
	path, err := v.open()
	if err != nil {
		return "", false, fmt.Errorf("cannot keep the log (JULIA_REPL_LOG moves it): %w", err)
	}
	location := "Log file: " + path + "\n"
	if mode == "tmux" || (mode == "auto" && hasTmux()) {
		if err := v.window.open(tmuxSession, "tail", "-n", "200", "-F", path); err != nil {
			return "", false, fmt.Errorf("%scannot show that in tmux: %w; use tail -f on it", location, err)
		}
		return "Log viewer enabled (tmux).\n" + location + "Attach with: tmux attach -t " + tmuxSession, false, nil
	}
	v.window.close()
	text = "Log viewer enabled.\n" + location
	if mode == "file" || !t.GivesLinks() {
		return text + "Run in another terminal: tail -f " + path + "\nIn PowerShell, use Get-Content -Wait.", false, nil
	}
	url, err := t.sessions.currentOrDefault().link(ctx)
	return text + "Watch the session in a browser: " + url, true, err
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

// begin logs a call.
func (v *logViewer) begin(session, heading string) {
	lines := strings.Split(heading, "\n")
	for i, line := range lines {
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		lines[i] = indent + render.OneLine(line, api.MaxInput) // A terminal will show it.
	}
	v.write(session, []byte("\n"+strings.Join(lines, "\n       ")+"\n"))
}

// write logs a session's output. Sessions run side by side, so a line marks each change of session.
func (v *logViewer) write(session string, data []byte) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.file == nil || v.failure != nil {
		return
	}
	if session != cmp.Or(v.session, defaultSession) {
		data = append([]byte("\n# session "+render.OneLine(session, maxName)+"\n"), data...)
	}
	v.session = session
	_, v.failure = v.file.Write(data)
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
	v.window.close()
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.file != nil {
		v.failure, v.file = v.file.Close(), nil
	}
}
