package daemon

import (
	"time"

	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/internal/traces"
	"github.com/paddock/paddock/supervisor"
)

// causePatience is how long a reply may search the middle of a flood for a failure's cause.
const causePatience = 2 * time.Second

// excerpt returns as much of the spans as a reply may hold, and counts all of them
// as read. Code that has failed has its stack traces shortened.
func (h *handle) excerpt(w wait, status supervisor.Status, spans ...supervisor.Span) content {
	how := reading.Shortening{Frames: w.frames, Condense: w.condense, Failed: hasFailed(status)}
	// A flood that Paddock has ended is its own cause, and its reply must not wait.
	if status.State != supervisor.Timeout && status.State != supervisor.Limit {
		how.Patience = causePatience
	}
	if status.Exit != nil && *status.Exit != 0 {
		how.Traces = h.traceSyntax()
	}
	return content{Excerpt: h.source.Excerpt(h.ctx, spans, how), from: &spans[0].From, read: spans}
}

// traceSyntax returns nil unless the session has a preset that describes stack frames.
func (h *handle) traceSyntax() *traces.Syntax {
	target := h.repl()
	if target == nil {
		return nil
	}
	preset := target.Preset()
	if preset == nil {
		return nil
	}
	return traces.Compile(preset.Frame, preset.FrameDetail)
}
