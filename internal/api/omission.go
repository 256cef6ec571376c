package api

// An Omission is a part of the log that a Reply's Output leaves out. Output has a
// note in its place, which names Paddock's read tool. A client that has no such
// tool gives its own way to the rest with render.Output.
type Omission struct {
	Kind OmissionKind `json:"kind"`
	// Output[Start:End] is the note, with its newline if it has one.
	Start int `json:"start"`
	End   int `json:"end"`
	// Bytes is how much is left out. It is 0 for OmittedMatches.
	Bytes int64 `json:"bytes,omitempty"`
	// Count is the number of frames or sessions, of matches if they were counted, or of
	// the times that OmittedRepeats repeat.
	Count int `json:"count,omitempty"`
	// Line, counted from 1, and Stream say where to read on. Stream is "stdout",
	// "stderr", or "" for both.
	Line   int64  `json:"line,omitempty"`
	Stream string `json:"stream,omitempty"`
	// Offset is how many bytes of Line to skip, and Lines, if positive, how many lines to read.
	Offset int64 `json:"offset,omitempty"`
	Lines  int64 `json:"lines,omitempty"`
	// Context is that of the search whose OmittedMatches these are.
	Context int64 `json:"context,omitempty"`
	// Block is the number of lines before the note that OmittedRepeats repeat. Varied says that
	// they differ in times or in the numbers of attempts, and then the last repeat follows the note.
	Block  int  `json:"block,omitempty"`
	Varied bool `json:"varied,omitempty"`
	// Summary is the digest of a failed command's output, which the note shows in place of Errors.
	Summary string `json:"summary,omitempty"`
	// Unsearched counts the lines of the output that Summary does not cover, because they were
	// skipped or are gone from the log. AtEnd says that no tail follows Summary.
	Unsearched int64 `json:"unsearched,omitempty"`
	AtEnd      bool  `json:"at_end,omitempty"`
	// Errors are the most telling error lines among OmittedLines. The note shows them.
	Errors []NumberedLine `json:"errors,omitempty"`
	// Sessions are the ids of OmittedSessions: all Count of them, or as many as fit.
	Sessions []string `json:"sessions,omitempty"`
}

// An OmissionKind says what an Omission leaves out.
type OmissionKind string

// The kinds of Omission.
const (
	// OmittedLines is the middle of long output, or what follows a page.
	OmittedLines OmissionKind = "lines"
	// OmittedLinePart is a part of one line that is too long to show.
	OmittedLinePart OmissionKind = "line-part"
	// OmittedMatches is the further lines that match a Grep or a Filter.
	OmittedMatches OmissionKind = "matches"
	// OmittedFrames is a part of a stack trace.
	OmittedFrames OmissionKind = "frames"
	// OmittedRepeats is lines that repeat those before them. Only a request with Condense gets it.
	OmittedRepeats OmissionKind = "repeats"
	// OmittedScreen is the bottom of a screen. It has no Line, and an empty note.
	OmittedScreen OmissionKind = "screen"
	// OmittedSessions is the Blocks that a reply had no room for. They stay unread.
	OmittedSessions OmissionKind = "sessions"
)

// A NumberedLine is a line of the log, without its newline.
type NumberedLine struct {
	Number int64  `json:"number"`
	Text   string `json:"text"`
}
