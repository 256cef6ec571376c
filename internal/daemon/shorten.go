package daemon

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

const (
	// noteBytes is room for the lines that say what was left out.
	noteBytes = 220
	// scanBytes is how much of each end of what is left out is searched for errors.
	// view=summary searches it all.
	scanBytes = 8 << 20
	maxErrors = 20
)

// shorten returns the spans' text within reply_bytes, and the bytes left out.
// Small spans come whole, and large ones share the rest.
func (v *view) shorten(spans []supervisor.Span) (text string, omitted int64) {
	sizes := make([]int64, len(spans))
	for i, span := range spans {
		sizes[i] = v.size(span)
	}
	share, left := int64(v.config.ReplyBytes), int64(v.config.ReplyBytes)
	for i, size := range slices.Sorted(slices.Values(sizes)) {
		if share = left / int64(len(sizes)-i); size > share {
			break
		}
		left -= size
	}
	var out strings.Builder
	for i, span := range spans {
		if sizes[i] <= share {
			out.Write(v.log.Slice(span.From.Offset, span.To.Offset, span.Stream))
		} else {
			omitted += sizes[i] - v.writeEnds(&out, span, sizes[i], int(share))
		}
	}
	return out.String(), omitted
}

func (v *view) size(span supervisor.Span) int64 {
	size := span.To.Offset - max(span.From.Offset, v.log.Stats().Dropped)
	if span.Stream != logstore.Both && size > 0 {
		size, _ = io.Copy(io.Discard, v.log.Reader(span.From, span.To, span.Stream)) // Stats has any error
	}
	return max(0, size)
}

// writeEnds writes a span's head, the errors in its middle and its tail, and
// returns how many of its bytes that shows.
func (v *view) writeEnds(out *strings.Builder, span supervisor.Span, size int64, budget int) int64 {
	budget = max(0, budget-noteBytes)
	head, rest := v.head(span, budget*3/10)
	middle := supervisor.Span{From: rest, To: span.To, Stream: span.Stream}
	tail := v.tail(middle, budget/2)
	errors := v.errorLines(middle, tail, budget/5)
	if errors == "" {
		tail = v.tail(middle, budget-len(head))
	}
	shown := int64(len(head) + len(tail))
	out.WriteString(endLine(head))
	fmt.Fprintf(out, "[… %d bytes omitted; %s]\n", size-shown, v.continuation(rest, span.Stream))
	if errors != "" {
		out.WriteString("[errors among them, by line:]\n" + errors + "[… the end:]\n")
	}
	out.WriteString(tail)
	return shown
}

// continuation names the call that reads on from pos.
func (v *view) continuation(pos logstore.Pos, stream logstore.Stream) string {
	with := map[logstore.Stream]string{logstore.Stdout: " stream=stdout", logstore.Stderr: " stream=stderr"}[stream]
	return fmt.Sprintf("to see them: read id=%s from=%d%s", v.remoteID(v.session.ID()), pos.Line+1, with)
}

func endLine(text string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		return text + "\n"
	}
	return text
}

// head returns the span's first whole lines within budget, and where the next
// starts. If even the first is too long, it returns the start of that.
func (v *view) head(span supervisor.Span, budget int) (text string, rest logstore.Pos) {
	var out []byte
	for line := range v.log.Lines(span.From, span.To, span.Stream) {
		if len(out)+len(line.Text)+1 > budget || line.Cut > 0 {
			if len(out) < budget/4 {
				out = append(out, prefix(line.Text, budget-len(out))...)
			}
			return string(out), line.Start
		}
		if out = append(out, line.Text...); !line.Open {
			out = append(out, '\n')
		}
	}
	return string(out), span.To
}

// prefix is at most n bytes of whole characters.
func prefix(text []byte, n int) []byte {
	if n >= len(text) {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

// tail returns the end of the span within budget, from a line's start unless
// that would waste most of it.
func (v *view) tail(span supervisor.Span, budget int) string {
	var text []byte
	// One stream may be a small part of the log, so go back a block at a time.
	for to, step := span.To.Offset, int64(budget)+1; len(text) <= budget && to > span.From.Offset; step = min(4*step, 1<<20) {
		from := max(span.From.Offset, to-step)
		text, to = append(v.log.Slice(from, to, span.Stream), text...), from
	}
	if len(text) <= budget {
		return string(text)
	}
	text = text[len(text)-budget-1:]
	start := 1
	if i := bytes.IndexByte(text, '\n'); i >= 0 && i < budget*3/4 {
		start = i + 1
	}
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return string(text[start:])
}

// errorLines returns the span's most telling error lines that are not in shown.
func (v *view) errorLines(span supervisor.Span, shown string, budget int) string {
	found := v.config.matcher.Digest()
	from := span.From
	if span.To.Offset-from.Offset > 2*scanBytes {
		for line := range v.log.Lines(from, span.To, span.Stream) {
			if found.Add(line.Number, line.Text); line.End.Offset-span.From.Offset > scanBytes {
				from = line.End
				break
			}
		}
		// A line about scanBytes from the end, if lines are of even length.
		lines := (span.To.Line - from.Line) * scanBytes / max(scanBytes, span.To.Offset-from.Offset)
		from = later(from, v.log.LinePos(span.To.Line-lines))
	}
	for line := range v.log.Lines(from, span.To, span.Stream) {
		found.Add(line.Number, line.Text)
	}
	// Fewer, rather than the first few: the digest knows which matter most.
	for limit := maxErrors; limit > 0; limit = limit * 2 / 3 {
		var out strings.Builder
		for _, hit := range found.Errors(limit) {
			if !strings.Contains(shown, hit.Text) {
				fmt.Fprintf(&out, "%d:%s\n", hit.Number, hit.Text)
			}
		}
		if out.Len() <= budget {
			return out.String()
		}
	}
	return ""
}
