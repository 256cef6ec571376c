package reading

import (
	"slices"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// PicturesOf parts the pictures of the spans, oldest first, into those whose lines are in text,
// which was cut from these spans, and the rest. A line that only repeats that of a picture
// outside the spans is neither.
func PicturesOf(s *supervisor.Session, spans []supervisor.Span, text string) (shown, omitted []supervisor.Picture) {
	var all []supervisor.Picture
	for _, span := range spans {
		all = append(all, s.Pictures(span)...)
	}
	if len(all) == 0 {
		return nil, nil
	}
	inText := s.PicturesIn(text)
	for _, picture := range all {
		if slices.Contains(inText, picture) {
			shown = append(shown, picture)
		} else {
			omitted = append(omitted, picture)
		}
	}
	return shown, omitted
}

// PictureLine returns the number of a picture's line.
func PictureLine(log *logstore.Log, picture supervisor.Picture) int64 {
	for line := range log.Lines(logstore.Pos{Offset: picture.Offset}, log.End(), logstore.Both) {
		return line.Number
	}
	return 1 // The log has lost it, and a search from the start finds those that are left.
}
