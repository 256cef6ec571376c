package daemon

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/platform"
)

const (
	// editorQuiet is how long an editor that has drawn its screen must be silent to count as stuck.
	editorQuiet = 500 * time.Millisecond
	// warningPause outlasts the two seconds for which vim shows its warning. After them it may
	// still carry out its arguments and quit.
	warningPause = 2500 * time.Millisecond
)

// awaitStuckEditor waits for as long as w does on a program on pipes. It reports whether it has
// stopped early, because an editor has said that it lacks a terminal and now waits for keys
// that cannot come.
func (h *handle) awaitStuckEditor(w wait) bool {
	var warned time.Time
	for {
		changed := h.session.Changed()
		if !w.Command.Running() || !time.Now().Before(w.deadline) {
			return false
		}
		select {
		case <-changed:
		case <-h.ctx.Done():
			return false
		case <-time.After(min(editorQuiet/2, time.Until(w.deadline))):
		}
		if warned.IsZero() && w.Command.Running() && slices.ContainsFunc(suspectLines(h.outputHead()), isWarning) {
			warned = time.Now()
		}
		if !warned.IsZero() && time.Since(warned) >= warningPause && h.hasIdleEditor() {
			return true
		}
	}
}

func (h *handle) hasIdleEditor() bool {
	if time.Since(h.session.LastActive()) < editorQuiet {
		return false
	}
	tree := h.session.Tree()
	return tree != nil && slices.ContainsFunc(tree.Processes(), isVim)
}

// isVim reports whether a process has one of the names under which vim is installed.
func isVim(process platform.Process) bool {
	if len(process.Argv) == 0 {
		return false
	}
	name, _, _ := strings.Cut(filepath.Base(process.Argv[0]), ".")
	return slices.Contains([]string{"vi", "vim", "view", "vimdiff", "rvim", "nvim", "editor"}, name)
}
