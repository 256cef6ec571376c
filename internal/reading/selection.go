package reading

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// A Selection is a part of a log, by line. The zero value selects all of it.
type Selection struct {
	// From is the first line, counted from 1. Lines and Tail keep that many lines at
	// the start or at the end. With Grep they count matches instead.
	From, Lines, Tail int64
	Grep              *regexp.Regexp
	Stream            logstore.Stream
	// Context is the number of lines before and after each match. Offset is the number
	// of bytes to skip of line From.
	Context, Offset int64
}

// maxContext bounds the lines around a match, which a reply holds in memory.
const maxContext = 1000

// Refined checks a request's context and offset, and returns the selection with them.
func (s Selection) Refined(context, offset int64) (Selection, error) {
	s.Context, s.Offset = context, offset
	switch {
	case context < 0 || context > maxContext:
		return s, fmt.Errorf("context counts lines, from 0 to %d", maxContext)
	case context > 0 && s.Grep == nil:
		return s, errors.New("context is the lines around each match, so it needs grep")
	case offset < 0:
		return s, errors.New("offset counts bytes, from 0")
	case offset > 0 && s.From == 0:
		return s, errors.New("offset counts bytes into line from, so it needs from")
	case offset > 0 && s.Grep != nil:
		return s, errors.New("offset does not go with grep, which searches whole lines")
	}
	return s, nil
}

// CheckOffset returns an error unless the log has the place that From and Offset name.
func (s Selection) CheckOffset(log *logstore.Log) error {
	if s.Offset == 0 {
		return nil
	}
	start := log.LinePos(s.From)
	if lines := log.Stats().Lines; s.From > lines {
		return fmt.Errorf("offset is into line %d, but the log ends at line %d", s.From, lines)
	}
	if start.Line >= s.From {
		return fmt.Errorf("offset is into line %d, but the log now begins at line %d", s.From, start.Line+1)
	}
	if _, lacking := log.WithinLine(start, s.Offset, s.Stream); lacking > 0 {
		return fmt.Errorf("offset %d is past the end of line %d, which has %s", s.Offset, s.From, plural(s.Offset-lacking, "byte"))
	}
	return nil
}

// WhyEmpty says why the selection has found nothing in the log, or is "" if that needs no words.
func (s Selection) WhyEmpty(log *logstore.Log) string {
	lines := log.Stats().Lines
	switch {
	case s.From > lines || s.Grep != nil && lines == 0:
		return "the log has " + plural(lines, "line")
	case s.Grep != nil && s.From > 1:
		return fmt.Sprintf("no match from line %d on; the log has %s", s.From, plural(lines, "line"))
	case s.Grep != nil:
		return "no match; the log has " + plural(lines, "line")
	}
	return ""
}

func plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// NewSelection checks a request's arguments.
func NewSelection(from, lines, tail int64, grep, stream string) (Selection, error) {
	if from < 0 || lines < 0 || tail < 0 {
		return Selection{}, errors.New("from, lines and tail count lines, from 1")
	}
	if tail > 0 && (from > 0 || lines > 0) {
		return Selection{}, errors.New("tail goes with neither from nor lines: give one or the other")
	}
	pattern, err := CompilePattern("grep", "", grep)
	if err != nil {
		return Selection{}, err
	}
	parsed, err := ParseStream(stream)
	return Selection{From: from, Lines: lines, Tail: tail, Grep: pattern, Stream: parsed}, err
}

// CompilePattern compiles the value of a request's argument, with flags such as
// "(?m)" before it. It returns nil for an empty pattern.
func CompilePattern(argument, flags, pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	// The flags are left out at first, so that an error quotes only what the caller wrote.
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid regular expression (RE2 syntax): %s", argument, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	if flags == "" {
		return re, nil
	}
	return regexp.Compile(flags + pattern)
}

// IgnoresCursor reports whether the selection says where in the log it is.
// Otherwise a read applies it to what the client has not read.
func (s Selection) IgnoresCursor() bool { return s.From > 0 || s.Tail > 0 || s.Grep != nil }

// Span returns the part of the log that has the selected lines. With Grep, that is
// the part to search.
func (s Selection) Span(log *logstore.Log) supervisor.Span {
	span := supervisor.Span{To: log.End(), Stream: s.Stream}
	if s.Tail > 0 && s.Grep == nil {
		span.From = log.TailPos(s.Tail, s.Stream)
	} else {
		span.From = log.LinePos(max(1, s.From))
	}
	if s.Offset > 0 {
		span.From, _ = log.WithinLine(span.From, s.Offset, s.Stream)
	}
	span.From = earlier(span.From, span.To)
	if s.Lines > 0 && s.Grep == nil {
		span, _ = firstLines(log, span, s.Lines)
	}
	return span
}

// lines yields the lines of a span, or only those that match Grep. A search ends early when ctx does.
func (s Selection) lines(ctx context.Context, log *logstore.Log, span supervisor.Span) iter.Seq[logstore.Line] {
	if s.Grep != nil {
		return log.GrepContext(ctx, s.Grep, span.From, span.To, span.Stream)
	}
	return log.Lines(span.From, span.To, span.Stream)
}

// FirstLines cuts the spans to their first n lines in all. An n of 0 is no limit.
func FirstLines(log *logstore.Log, spans []supervisor.Span, n int64) []supervisor.Span {
	if n == 0 {
		return spans
	}
	var first []supervisor.Span
	for _, span := range spans {
		span, n = firstLines(log, span, n)
		first = append(first, span)
		if n == 0 {
			break
		}
	}
	return first
}

// firstLines cuts a span to n lines, and returns how many of the n it lacks.
func firstLines(log *logstore.Log, span supervisor.Span, n int64) (first supervisor.Span, lacking int64) {
	if span.Stream == logstore.Both && n <= span.To.Line-span.From.Line {
		span.To = log.LinePos(span.From.Line + n + 1)
		return span, 0
	}
	for line := range log.Lines(span.From, span.To, span.Stream) {
		n--
		if n == 0 {
			span.To = line.End
			break
		}
	}
	return span, n
}
