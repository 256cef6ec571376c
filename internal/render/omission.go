package render

import (
	"fmt"
	"strings"

	"github.com/paddock/paddock/internal/api"
)

// Output returns a reply's output for a client that lacks Paddock's read tool.
// Each note names the way that the caller gives to what was left out:
//
//	render.Output(reply, func(o api.Omission) string {
//		return fmt.Sprintf("paddock logs %s --from %d", reply.ID, o.Line)
//	})
//
// Reword replaces whole notes.
func Output(reply api.Reply, way func(api.Omission) string) string {
	return Reword(reply, func(o api.Omission) string { return Note(o, way(o)) }).Output
}

// WithNotes returns the reply with the usual note for each omission.
func WithNotes(reply api.Reply) api.Reply {
	return Reword(reply, func(o api.Omission) string {
		way := fmt.Sprintf("read id=%s from=%d", reply.ID, o.Line)
		if o.Offset > 0 {
			way += fmt.Sprint(" offset=", o.Offset)
		}
		if o.Lines > 0 {
			way += fmt.Sprint(" lines=", o.Lines)
		}
		if o.Context > 0 {
			way += fmt.Sprint(" context=", o.Context)
		}
		if o.Stream != "" {
			way += " stream=" + o.Stream
		}
		return Note(o, way)
	})
}

// Reword returns the reply with note(o) in place of the note of each omission o.
// The Omissions of the result say where the new notes are. An omission that is out
// of order or not within Output is dropped, and its text stays as it is.
func Reword(reply api.Reply, note func(api.Omission) string) api.Reply {
	if len(reply.Omissions) == 0 {
		return reply
	}
	var out strings.Builder
	var moved []api.Omission
	copied := 0
	for _, o := range reply.Omissions {
		if o.Start < copied || o.End < o.Start || o.End > len(reply.Output) {
			continue
		}
		out.WriteString(reply.Output[copied:o.Start])
		copied = o.End
		text := note(o)
		o.Start, o.End = out.Len(), out.Len()+len(text)
		out.WriteString(text)
		moved = append(moved, o)
	}
	out.WriteString(reply.Output[copied:])
	reply.Output, reply.Omissions = out.String(), moved
	return reply
}

// Note is the text that stands for an omission from a log. way is
// a call or a command that reads on from o.Line.
func Note(o api.Omission, way string) string {
	switch o.Kind {
	case api.OmittedLinePart:
		return fmt.Sprintf("[… %d bytes of this line omitted; to see them: %s]", o.Bytes, way)
	case api.OmittedMatches:
		if o.Count > 0 {
			return fmt.Sprintf("[… %d more lines match; to see them: %s]\n", o.Count, way)
		}
		return fmt.Sprintf("[… more matches; to see them: %s and the same grep]\n", way)
	case api.OmittedFrames:
		if o.Lines > 0 {
			return fmt.Sprintf("  [… %d more frames in the log: %s]\n", o.Count, way)
		}
		return fmt.Sprintf("  [… %d more frames in the log]\n", o.Count)
	case api.OmittedRepeats:
		return repeatsNote(o, way)
	case api.OmittedSessions:
		return sessionsNote(o)
	case api.OmittedScreen:
		return ""
	default:
		return fmt.Sprintf("[… %d bytes omitted; to see them: %s]\n%s", o.Bytes, way, findings(o))
	}
}

func repeatsNote(o api.Omission, way string) string {
	subject, but := "the line above repeats", ""
	if o.Block > 1 {
		subject = fmt.Sprintf("the %d lines above repeat", o.Block)
	}
	if o.Varied {
		but = ", with other times or attempt numbers"
	}
	return fmt.Sprintf("[… %s %d more times%s: %s]\n", subject, o.Count, but, way)
}

func sessionsNote(o api.Omission) string {
	which := "them"
	if len(o.Sessions) < o.Count {
		which = fmt.Sprint("the next ", len(o.Sessions))
	}
	return fmt.Sprintf("[… %d more sessions did not fit, and stay unread; to see %s: read id=%s with the same selection]\n",
		o.Count, which, strings.Join(o.Sessions, ","))
}

// findings returns what the digest has to say of the omitted lines.
func findings(o api.Omission) string {
	if o.Summary != "" {
		return summaryNote(o)
	}
	if len(o.Errors) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("[errors among them, by line:]\n")
	for _, line := range o.Errors {
		fmt.Fprintf(&out, "%d:%s\n", line.Number, line.Text)
	}
	out.WriteString("[… the end:]\n")
	return out.String()
}

func summaryNote(o api.Omission) string {
	scope, end := "the whole output", "[… the end:]\n"
	if o.Unsearched > 0 {
		scope = fmt.Sprintf("all but %d lines of the output", o.Unsearched)
	}
	if o.AtEnd {
		end = ""
	}
	return fmt.Sprintf("[summary of %s:]\n%s\n%s", scope, o.Summary, end)
}
