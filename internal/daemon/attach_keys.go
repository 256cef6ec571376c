package daemon

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
)

// eraseUnsent goes back to where the unsent line begins, and clears the screen from there.
const eraseUnsent = "\x1b8\x1b[J"

// typeKeys passes keys on. If the session does not take them, it rings the bell and says why.
func (a *attachment) typeKeys(keys []byte) {
	a.showing.Lock()
	defer a.showing.Unlock()
	typing, err := a.viewer.Edit(keys)
	echo := typing.Echo
	switch {
	case err == nil:
	case typing.Broken != nil && !a.broken && a.session.TakesInput():
		echo += a.warning(err.Error() + "; the rest of the line is held back too, until Enter or Ctrl-U")
	case echo == "" && !a.broken:
		echo = a.warning(err.Error())
	default:
		echo += "\a"
	}
	a.broken = typing.Broken != nil
	_ = a.showLocked(api.FrameStdout, []byte(echo), typing.Unsent) // If the client has gone, the call ends too.
}

// reportUndelivered is the viewer's Undelivered.
func (a *attachment) reportUndelivered(err error) {
	a.showing.Lock()
	defer a.showing.Unlock()
	_ = a.showLocked(api.FrameStdout, []byte(a.warning("the end of your earlier input: "+err.Error())), a.unsent)
}

// warning only rings the bell in a full-screen program, whose screen a line would spoil.
func (a *attachment) warning(cause string) string {
	if a.session.FullScreen() {
		return "\a"
	}
	return "\a\r\n[not sent: " + render.OneLine(cause, 300) + "]\r\n"
}

// finish says that a line which is still being typed was never sent. Nothing is shown after it.
func (a *attachment) finish() {
	a.showing.Lock()
	defer a.showing.Unlock()
	if a.unsent != "" {
		_ = a.out.emit(api.FrameStdout, []byte(" [not sent]")) // The call is ending in any case.
	}
	a.finished = true
}

// showLocked sends data with the unsent line after it, so that output never splits that line.
func (a *attachment) showLocked(kind api.FrameKind, data []byte, unsent string) error {
	if a.finished || (kind == api.FrameStdout && len(data) == 0 && unsent == a.unsent) {
		return nil
	}
	if a.unsent != "" && kind != api.FrameRepaint {
		data = append([]byte(eraseUnsent), data...)
	}
	if unsent != "" {
		data = append(data[:len(data):len(data)], unsentLine(unsent, a.size)...)
	}
	a.unsent = unsent
	return a.out.emit(kind, data)
}

// unsentLine draws as much of the line's end as fits, underlined. It makes room first, since
// a saved position does not follow the screen when that scrolls.
func unsentLine(line string, size api.Size) string {
	cols, rows := cmp.Or(size.Cols, 80), cmp.Or(size.Rows, 24)
	perRow := max(1, cols-1) // A wide character may leave the last cell empty.
	line = strings.ReplaceAll(line, "\t", " ")
	if excess := ansi.StringWidth(line) - perRow*max(1, rows-3); excess > 0 {
		line = ansi.TruncateLeft(line, excess+1, "…")
	}
	room := ansi.StringWidth(line)/perRow + 1
	return fmt.Sprintf("%s\x1b[%dA\x1b7\x1b[0;4m%s\x1b[0m", strings.Repeat("\x1bD", room), room, line)
}
