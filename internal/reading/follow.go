package reading

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

const (
	// followBuffer is the most that a Follower gathers for one write.
	followBuffer = 64 << 10
	// questionDelay is how long a Follower waits on an unfinished line before it
	// looks whether that is a question.
	questionDelay = 300 * time.Millisecond
	// timestampLayout ends with the space before the line.
	timestampLayout = "2006-01-02T15:04:05.000Z07:00 "
)

// A Follower streams a session's log, without a bound. Set its fields before the
// first call, and use it from one goroutine. After a failed write it writes no more.
type Follower struct {
	Session *supervisor.Session
	Log     *logstore.Log
	Out     io.Writer
	// From is where the next write begins.
	From logstore.Pos
	// Echo is typed text at From, which is left out.
	Echo string
	// Of the Selection, Stream, Grep and Context apply, and Lines if it counts matches.
	Selection Selection
	// Call, if set, makes a search for Grep fail when it ends. The context of Follow does
	// not, because what is left when that ends is still to be written.
	Call context.Context
	// Timestamps puts the time before each line. JSON makes each line an object.
	Timestamps, JSON bool
	// Each, if set, gets each line in place of Out.
	Each func(logstore.Line)

	search contextSearch
	missed int64
	err    error
}

// Missed returns how many bytes the log dropped before the Follower got to them.
func (f *Follower) Missed() int64 { return f.missed }

// Follow writes the output of c, or of the session if c is nil, until ctx ends or a
// write fails. It writes a line once that is finished, since a progress bar may
// redraw an unfinished one many times, or once the program is found to ask with
// it. Call CopyTo afterwards, for the rest and for the error.
func (f *Follower) Follow(ctx context.Context, c *supervisor.Command) {
	for ctx.Err() == nil {
		printed := f.Session.Printed()
		end := OutputEnd(f.Session, f.Log, c)
		if f.CopyTo(earlier(end, f.Log.LinePos(end.Line+1))) != nil {
			return
		}
		mayAsk := f.From.Offset < end.Offset && c == nil && !f.byLine()
		if mayAsk && staysQuiet(ctx, printed) && f.Session.Status(nil).State == supervisor.Input {
			if f.CopyTo(f.Log.End()) != nil {
				return
			}
		}
		select {
		case <-ctx.Done():
		case <-printed:
		}
	}
}

// staysQuiet reports whether questionDelay passes before anything is printed.
func staysQuiet(ctx context.Context, printed <-chan struct{}) bool {
	select {
	case <-ctx.Done():
		return false
	case <-printed:
		return false
	case <-time.After(questionDelay):
		return true
	}
}

// CopyTo writes the log from From up to a position, and moves From there.
func (f *Follower) CopyTo(to logstore.Pos) error {
	from := f.Session.SkipEcho(f.From, f.Echo)
	if f.err != nil || from.Offset >= to.Offset {
		return f.err
	}
	if f.Echo == "" {
		f.missed += max(0, from.Offset-f.From.Offset)
	}
	f.From, f.Echo = to, ""
	out := bufio.NewWriterSize(f.Out, followBuffer)
	span := supervisor.Span{From: from, To: to, Stream: f.Selection.Stream}
	if f.byLine() {
		f.err = f.writeLines(out, span)
	} else {
		_, f.err = io.Copy(out, f.Log.Reader(span.From, span.To, span.Stream))
	}
	if f.err == nil {
		f.err = out.Flush()
	}
	return f.err
}

func (f *Follower) byLine() bool {
	return f.Selection.Grep != nil || f.Timestamps || f.JSON || f.Each != nil
}

func (f *Follower) writeLines(out *bufio.Writer, span supervisor.Span) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	ctx := cmp.Or(f.Call, context.Background())
	for line := range f.search.lines(ctx, f.Log, span, f.Selection) {
		if f.Each != nil {
			f.Each(line.Line)
			continue
		}
		if line.apart && !f.JSON {
			_, _ = out.WriteString(groupSeparator) // The line's own write reports any error.
		}
		var err error
		if f.JSON {
			err = encoder.Encode(map[string]any{"line": line.Number, "time": line.Time, "text": string(line.Text)})
		} else {
			err = f.writeLine(out, line.Line)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// writeLine checks only its last write, since a bufio.Writer keeps its first error.
func (f *Follower) writeLine(out *bufio.Writer, line logstore.Line) error {
	if f.Timestamps {
		_, _ = out.WriteString(line.Time.Format(timestampLayout))
	}
	if line.Cut > 0 {
		_, err := io.Copy(out, f.Log.Reader(line.Start, line.End, f.Selection.Stream))
		return err
	}
	_, _ = out.Write(line.Text)
	return out.WriteByte('\n')
}
