package daemon

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

const (
	summaryLines = 15
	// matchBytes is how much of a long line is shown around a match.
	matchBytes = 600
)

// A selection is a part of the whole log, by line.
type selection struct {
	from, lines, tail int64
	grep              *regexp.Regexp
	stream            logstore.Stream
}

func newSelection(from, lines, tail int64, grep, stream string) (s selection, err error) {
	s = selection{from: from, lines: lines, tail: tail}
	if from < 0 || lines < 0 || tail < 0 {
		return s, errors.New("from, lines and tail count lines, from 1")
	}
	if tail > 0 && (from > 0 || lines > 0) {
		return s, errors.New("tail goes with neither from nor lines: give one or the other")
	}
	if s.grep, err = compile("grep", "", grep); err != nil {
		return s, err
	}
	s.stream, err = parseStream(stream)
	return s, err
}

func (c *call) read(r api.ReadRequest) (api.Reply, error) {
	w, err := newWait(r.Waiting)
	if err != nil {
		return api.Reply{}, err
	}
	chosen, err := newSelection(r.From, r.Lines, r.Tail, r.Grep, r.Stream)
	if err != nil {
		return api.Reply{}, err
	}
	whole := chosen.from > 0 || chosen.tail > 0 || chosen.grep != nil
	switch {
	case r.View != "" && r.View != "text" && r.View != "screen" && r.View != "summary":
		return api.Reply{}, fmt.Errorf("view is text, screen or summary, not %q", r.View)
	case r.View == "screen" && (whole || chosen.lines > 0 || chosen.stream != logstore.Both):
		return api.Reply{}, errors.New("view=screen goes with none of from, lines, tail, grep and stream")
	}
	v, err := c.find(r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	if chosen.stream == logstore.Stderr && v.session.Info().Terminal {
		return api.Reply{}, errors.New("a terminal has one stream: leave stream out, or run the command without tty")
	}
	w.Command, w.Stream = v.place.subject(v.session), chosen.stream
	w.Earlier, w.From = v.place.unread(v.log, chosen.stream)
	if r.Latest {
		w.Command = v.session.Newest()
	}
	if w.Command == nil && w.Until == nil && w.Port == 0 {
		w.deadline = time.Now() // no command's end is to come
	}
	// What a finished command left may yet print, or listen. Only a client that has
	// been waiting for a REPL's command must hear of its end first.
	if (w.Until != nil || w.Port != 0) && !r.Latest && !w.Command.Running() && v.session.Live() &&
		(!v.session.Info().REPL || !v.place.follows(w.Command)) {
		w.Command = nil
	}
	if r.Latest && w.Command != nil {
		w.From = w.Command.Span().From
		return v.conclude(w)
	}
	status := v.await(w)
	switch {
	case r.Quiet:
		return api.Reply{Status: v.statusAlone(status)}, nil
	case r.View == "screen":
		return v.readScreen(w.Command, status)
	case r.View == "summary":
		return v.readSummary(w.Command, status, chosen)
	case chosen.grep != nil:
		return v.readMatches(w.Command, status, chosen)
	case chosen.from > 0:
		return v.readPage(w.Command, status, chosen)
	}
	spans := []supervisor.Span{v.span(chosen)}
	if !whole {
		spans = v.unreadSpans(w.Command, chosen)
	}
	shown := spans
	for i := 0; w.whole && i < len(spans); i++ {
		if _, err := io.Copy(c, v.log.Reader(spans[i].From, spans[i].To, spans[i].Stream)); err != nil {
			return api.Reply{}, err
		}
	}
	if w.whole && !w.excerpt {
		shown = nil
	}
	reply, err := v.reply(w.Command, status, shown...)
	for _, span := range spans {
		if err == nil {
			v.place.markRead(span)
		}
	}
	return reply, err
}

// statusAlone leaves the client's place as it is.
func (v *view) statusAlone(status supervisor.Status) api.Status {
	told := apiStatus(v.session.Info(), status)
	told.ID = v.session.ID()
	return told
}

// unreadSpans stops at the end of the command that the reply is about, if another
// has begun since.
func (v *view) unreadSpans(c *supervisor.Command, chosen selection) []supervisor.Span {
	spans, from := v.place.unread(v.log, chosen.stream)
	end := v.log.End()
	if c != nil && (v.session.Last() != c || c.Info().Status.Guessed) {
		end = v.end(c)
	}
	spans = append(spans, supervisor.Span{From: earlier(from, end), To: end, Stream: chosen.stream})
	left := chosen.lines
	for i := 0; chosen.lines > 0 && i < len(spans); i++ {
		if spans[i], left = v.firstLines(spans[i], left); left == 0 {
			return spans[:i+1]
		}
	}
	return spans
}

// firstLines cuts a span to n lines, and returns how many more it would take.
func (v *view) firstLines(span supervisor.Span, n int64) (supervisor.Span, int64) {
	if span.Stream == logstore.Both && span.From.Line+n <= span.To.Line {
		span.To = v.log.LinePos(span.From.Line + n + 1)
		return span, 0
	}
	for line := range v.log.Lines(span.From, span.To, span.Stream) {
		if n--; n == 0 {
			span.To = line.End
			break
		}
	}
	return span, n
}

// span is the selection's lines. Under grep, lines and tail count matches instead.
func (v *view) span(s selection) supervisor.Span {
	span := supervisor.Span{To: v.log.End(), Stream: s.stream}
	if s.tail > 0 && s.grep == nil {
		span.From = v.log.TailPos(s.tail, s.stream)
	} else {
		span.From = v.log.LinePos(max(1, s.from))
	}
	span.From = earlier(span.From, span.To)
	if s.lines > 0 && s.grep == nil {
		span, _ = v.firstLines(span, s.lines)
	}
	return span
}

// readPage ends early rather than leave a hole, so that paging misses nothing.
func (v *view) readPage(c *supervisor.Command, status supervisor.Status, chosen selection) (api.Reply, error) {
	span := v.span(chosen)
	reply := api.Reply{Status: v.status(c, status)}
	v.noteLoss(&reply.Status, span.From)
	page, budget := span, v.config.ReplyBytes
	if span.To.Offset-span.From.Offset > int64(budget) {
		budget -= noteBytes
		if _, page.To = v.head(span, budget); page.To.Offset == page.From.Offset {
			page, _ = v.firstLines(span, 1) // a line that is too long even alone
		}
	}
	if size := v.size(page); size <= int64(budget) {
		reply.Output = string(v.log.Slice(page.From.Offset, page.To.Offset, page.Stream))
	} else {
		head, _ := v.head(page, budget/2-noteBytes/2)
		tail := v.tail(page, budget/2-noteBytes/2)
		reply.Omitted = size - int64(len(head)+len(tail))
		reply.Output = fmt.Sprintf("%s[… %d bytes of this line omitted; use grep, or paddock logs %s]%s", head, reply.Omitted, v.remoteID(reply.ID), tail)
	}
	if rest := v.size(supervisor.Span{From: page.To, To: span.To, Stream: span.Stream}); rest > 0 {
		reply.Omitted += rest
		reply.Output = fmt.Sprintf("%s[… %d bytes omitted; %s]\n", endLine(reply.Output), rest, v.continuation(page.To, span.Stream))
	}
	v.place.markRead(page)
	return reply, nil
}

func (v *view) readMatches(c *supervisor.Command, status supervisor.Status, chosen selection) (api.Reply, error) {
	span := v.span(chosen)
	reply := api.Reply{Status: v.status(c, status)}
	v.noteLoss(&reply.Status, span.From)
	var matches []string
	var count, size int64
	var more string
	for line := range v.log.Grep(chosen.grep, span.From, span.To, span.Stream) {
		text := fmt.Sprintf("%d:%s\n", line.Number, aroundMatch(line.Text, chosen.grep))
		if size += int64(len(text)); chosen.tail == 0 && count > 0 && size > int64(v.config.ReplyBytes-noteBytes) {
			more = fmt.Sprintf("[… more matches; %s and the same grep]\n", v.continuation(line.Start, span.Stream))
			break
		}
		matches = append(matches, text)
		for chosen.tail > 0 && (int64(len(matches)) > chosen.tail || (size > int64(v.config.ReplyBytes) && len(matches) > 1)) {
			size, matches = size-int64(len(matches[0])), matches[1:]
		}
		if count++; count == chosen.lines || v.ctx.Err() != nil {
			break
		}
	}
	reply.Output = strings.Join(matches, "") + more
	return reply, nil
}

func aroundMatch(line []byte, re *regexp.Regexp) string {
	if len(line) <= matchBytes {
		return string(line)
	}
	start, before := 0, ""
	if at := re.FindIndex(line); at != nil && at[0] > matchBytes/2 {
		start, before = at[0]-matchBytes/2, "…"
	}
	for !utf8.RuneStart(line[start]) {
		start++
	}
	shown := prefix(line[start:], matchBytes)
	if start+len(shown) < len(line) {
		return before + string(shown) + "…"
	}
	return before + string(shown)
}

func (v *view) readSummary(c *supervisor.Command, status supervisor.Status, chosen selection) (api.Reply, error) {
	span := v.span(chosen)
	lines := v.log.Lines(span.From, span.To, span.Stream)
	if chosen.grep != nil {
		lines = v.log.Grep(chosen.grep, span.From, span.To, span.Stream)
	}
	found := v.config.matcher.Digest()
	for line := range lines {
		if found.Add(line.Number, line.Text); line.Number%4096 == 0 && v.ctx.Err() != nil {
			return api.Reply{}, v.ctx.Err()
		}
	}
	reply := api.Reply{Status: v.status(c, status)}
	v.noteLoss(&reply.Status, span.From)
	reply.Output = string(prefix([]byte(found.Summary(summaryLines)+"\n"), v.config.ReplyBytes))
	return reply, nil
}

func (v *view) readScreen(c *supervisor.Command, status supervisor.Status) (api.Reply, error) {
	lines, col, row, err := v.session.Screen()
	if err != nil {
		return api.Reply{}, err
	}
	reply := api.Reply{Status: v.status(c, status)}
	reply.Cursor = fmt.Sprintf("%d,%d", row, col)
	text := []byte(endLine(strings.TrimRight(strings.Join(lines, "\n"), "\n")))
	reply.Output = string(prefix(text, v.config.ReplyBytes))
	reply.Omitted = int64(len(text) - len(reply.Output))
	return reply, nil
}
