package daemon

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/supervisor"
)

// The values of api.ReadRequest.View and api.Waiting.ReplyView.
const (
	textView    = "text"
	screenView  = "screen"
	summaryView = "summary"
)

// screenHeading stands between text that was printed earlier and a screen.
const screenHeading = "[the screen:]\n"

// checkView accepts "", which leaves the choice to the daemon.
func checkView(view string) error {
	if view != "" && view != textView && view != screenView && view != summaryView {
		return fmt.Errorf("view is text, screen or summary, not %q", view)
	}
	return nil
}

// checkScreen refuses to show the screen of a command that has no terminal.
func (w wait) checkScreen(terminal bool) error {
	if w.view == screenView && !terminal {
		return errors.New("view=screen needs a terminal: run the command with tty, or leave view out")
	}
	return nil
}

// watchScreen returns the wait with a watch for a full-screen program, if its reply may be a screen.
func (h *handle) watchScreen(w wait) wait {
	if w.Screen == nil && (w.view == screenView || (w.view == "" && w.followScreen)) {
		w.Screen = h.session.WatchScreen()
	}
	return w
}

// viewOf returns the output in the span as the finished wait is to show it. A summary
// stands for all of it, so that counts as read.
func (h *handle) viewOf(w wait, status supervisor.Status, span supervisor.Span) (content, error) {
	switch {
	case w.view == screenView:
		return h.screen(w)
	case w.view == summaryView:
		return h.summary(status, span)
	case w.Screen.Snapshot() != nil:
		return h.textAndScreen(w, status, span), nil
	}
	return h.excerpt(w, status, span), nil
}

// screen returns the screen alone, and leaves the text unread.
func (h *handle) screen(w wait) (content, error) {
	if frame := w.Screen.Snapshot(); frame != nil {
		return h.snapshotContent(frame), nil
	}
	lines, col, row, err := h.session.Screen()
	return h.snapshotContent(&supervisor.Snapshot{Lines: lines, Col: col, Row: row}), err
}

// screenWithScrollback is bounded by its rows, and not by the reply's budget.
func (h *handle) screenWithScrollback(rows int) (content, error) {
	lines, err := h.session.ScreenWithScrollback(rows)
	return content{Excerpt: reading.Screen(lines, math.MaxInt)}, err
}

func (h *handle) snapshotContent(frame *supervisor.Snapshot) content {
	return content{Excerpt: reading.Screen(frame.Lines, h.source.Budget), cursor: fmt.Sprintf("%d,%d", frame.Row, frame.Col)}
}

// textAndScreen returns the frame with which the wait ended, below any text in the spans that
// was printed before it. Text for which the screen leaves no room stays unread.
func (h *handle) textAndScreen(w wait, status supervisor.Status, spans ...supervisor.Span) content {
	frame := w.Screen.Snapshot()
	body := h.snapshotContent(frame)
	printed, drawn := splitAtDrawings(spans, frame)
	body.read = drawn
	if len(printed) == 0 {
		return body
	}
	const leastRoom = 500
	above := *h
	above.source.Budget -= len(body.Text) + len(screenHeading) + len("\n")
	if above.source.Budget < leastRoom {
		body.hint = "text was printed before this screen: read with view=text"
		return body
	}
	text := above.excerpt(w, status, printed...)
	if !strings.Contains(body.Text, strings.TrimSpace(text.Text)) {
		body.Text = strings.TrimSuffix(text.Text, "\n") + "\n" + screenHeading + body.Text
		body.Omissions, body.from = text.Omissions, text.from
	}
	body.read = spans
	return body
}

// splitAtDrawings parts the spans into text, and the drawings of the frame's program. It
// leaves empty spans out.
func splitAtDrawings(spans []supervisor.Span, frame *supervisor.Snapshot) (printed, drawn []supervisor.Span) {
	for _, span := range spans {
		if start := frame.Logged; start != nil && start.Offset < span.To.Offset {
			drawing := span
			if start.Offset > span.From.Offset {
				drawing.From = *start
			}
			drawn, span.To = append(drawn, drawing), drawing.From
		}
		if span.From.Offset < span.To.Offset {
			printed = append(printed, span)
		}
	}
	return printed, drawn
}
