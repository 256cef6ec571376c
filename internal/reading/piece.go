package reading

import (
	"strings"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
)

// shortNoteBytes is the room for a note on repeats, on frames or on a part of a line.
const shortNoteBytes = 150

// A piece is a line to show, or a note that stands for some lines.
type piece struct {
	// text has its newline, if the line has one. It is empty for a note.
	text string
	note *api.Omission
	// start is where the piece begins in the log, and size how many bytes of the stream it stands for.
	start logstore.Pos
	size  int64
}

// cost returns the room that the piece takes in a reply. A line that was too long to hold
// counts in full.
func (p piece) cost() int {
	if p.note != nil {
		return len(p.text) + shortNoteBytes
	}
	return max(len(p.text), int(p.size))
}

// lineCount returns the number of lines that the piece stands for.
func (p piece) lineCount() int64 {
	if p.note != nil {
		return p.note.Lines
	}
	return 1
}

type pieces []piece

func (ps pieces) cost() (bytes int) {
	for _, p := range ps {
		bytes += p.cost()
	}
	return bytes
}

func (ps pieces) size() (bytes int64) {
	for _, p := range ps {
		bytes += p.size
	}
	return bytes
}

func (ps pieces) text() string {
	var text strings.Builder
	for _, p := range ps {
		text.WriteString(p.text)
	}
	return text.String()
}

// asNote returns the note of this kind that stands for lines, of which there is at least one.
func (ps pieces) asNote(kind api.OmissionKind, stream logstore.Stream) piece {
	note := omissionAt(kind, ps[0].start, stream, ps.size())
	note.Lines = int64(len(ps))
	return piece{note: &note, start: ps[0].start, size: note.Bytes}
}

// addPieces appends the lines and the notes. A piece that has both has its note before its newline.
func (e *Excerpt) addPieces(ps pieces) {
	var text strings.Builder
	text.WriteString(e.Text)
	for _, p := range ps {
		text.WriteString(p.text)
		if p.note != nil {
			e.Text = text.String()[:text.Len()-min(len(p.text), len("\n"))]
			e.omit(*p.note)
		}
	}
	e.Text = text.String()
}
