package daemon

import (
	"fmt"

	"github.com/paddock/paddock/internal/digest"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/supervisor"
)

// summary returns the digest of a command's output, and counts the spans as read.
func (h *handle) summary(status supervisor.Status, spans ...supervisor.Span) (content, error) {
	found, err := h.source.Summary(h.ctx, spans, reading.Selection{}, outcome(status))
	return content{Excerpt: found, from: &spans[0].From, read: spans, isSummary: true, hint: h.watcherHint(status, spans[0])}, err
}

// selectedSummary returns the digest of a part of the log, and leaves that unread.
func (h *handle) selectedSummary(chosen reading.Selection, status supervisor.Status) (content, error) {
	span := chosen.Span(h.log)
	found, err := h.source.Summary(h.ctx, []supervisor.Span{span}, chosen, outcome(status))
	body := h.findings(found, span)
	body.isSummary = true
	if chosen.Lines == 0 && chosen.Grep == nil && body.hint == "" {
		body.hint = h.watcherHint(status, span)
	}
	return body, err
}

// watcherHint tells how to summarise one run of a program that may be a watcher, whose earlier
// errors would pass for present ones.
func (h *handle) watcherHint(status supervisor.Status, span supervisor.Span) string {
	asks := status.State == supervisor.Input && h.session.Awaits() != supervisor.AwaitsUnknown
	if h.session.Info().REPL || !isUnderWay(status) || asks || h.session.FullScreen() {
		return ""
	}
	if before := h.delivery.ReportSummary(span.To.Line); before > span.From.Line {
		return fmt.Sprintf("lines up to %d were in an earlier summary, and their errors may be mended: view=summary from=%d has only what is new", before, before+1)
	}
	return fmt.Sprintf("for a watcher's next run alone: view=summary from=%d", span.To.Line+1)
}

func isUnderWay(status supervisor.Status) bool {
	return status.State == supervisor.Running || status.State == supervisor.Input
}

func outcome(status supervisor.Status) digest.Outcome {
	switch {
	case hasFailed(status):
		return digest.Failed
	case status.Exit != nil && *status.Exit == 0:
		return digest.Succeeded
	case isUnderWay(status):
		return digest.Running
	}
	return digest.Unknown
}
