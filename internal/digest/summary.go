package digest

// Outcome is how the command that wrote a log ended.
type Outcome int

// The outcome is Unknown for a file, and for a command that is still running.
const (
	Unknown Outcome = iota
	Failed
	Succeeded
)

// Options says what a summary is for, and how large it may be.
type Options struct {
	// Lines and Bytes limit the summary, but for its first line. Zero is no limit.
	Lines, Bytes int
	Outcome      Outcome
	// Shown, if set, reports whether the reader sees a line of the log anyway.
	// Such a line is not repeated to explain a finding, or as a last line.
	Shown func(number int64) bool
}

// Summarize returns a line of counts and then the most telling findings, with
// no newline at the end.
func (d *Digest) Summarize(o Options) string {
	lines := o.Lines
	if lines == 0 {
		lines = maxGroups
	}
	text := d.Summary(lines)
	for o.Bytes > 0 && len(text) > o.Bytes && lines > 1 {
		lines--
		text = d.Summary(lines)
	}
	return text
}
