package reading

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/paddock/paddock/internal/digest"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// An outputKind says what a failed command's output is, and so how much of it the reader needs.
type outputKind int

const (
	// mayBeData is output that the reader may have asked for, as that of diff or grep is.
	mayBeData outputKind = iota
	// crashed is such output with a known error in it.
	crashed
	// diagnostics is clearly a build's or a test run's, of which the reader needs only the cause.
	diagnostics
)

const (
	// A compiler's output has minDiagnostics or more, and one in every bytesPerDiagnostic.
	minDiagnostics     = 3
	bytesPerDiagnostic = 1500
	// openingBytes is how much of the output's start is searched for the header of a diff, and for
	// a compiler's notes, which the digest does not count.
	openingBytes = 16 << 10
)

// diffHeader matches the start of a diff in the normal, the unified, the context or Git's format.
var diffHeader = regexp.MustCompile(`\A(?:Only in .*\n)*(?:diff -|\d+(?:,\d+)?[acd]\d+(?:,\d+)?\n|--- .*\n\+\+\+ |\*\*\* .*\n--- )`)

// kindOf judges a span of this size by its digest. Data can quote an error, so one alone proves
// nothing: it must be on stderr, be one of many diagnostics, or come with a tool's verdict.
func (s Source) kindOf(span supervisor.Span, size int64, found *digest.Digest) outputKind {
	from := s.Log.Resume(span.From).Offset
	opening := s.Log.Slice(from, min(span.To.Offset, from+openingBytes), span.Stream)
	if diffHeader.Match(opening) {
		return mayBeData
	}
	evidence := found.Evidence()
	isFirm := len(evidence.FirmLines) > 0
	notes := int64(bytes.Count(opening, []byte(": note: ")))
	isDense := evidence.Diagnostics+notes >= max(minDiagnostics, size/bytesPerDiagnostic)
	switch {
	case evidence.Verdict && (isFirm || evidence.Crash), isFirm && isDense, slices.ContainsFunc(evidence.FirmLines, s.isOnStderr):
		return diagnostics
	case evidence.Crash:
		return crashed
	}
	return mayBeData
}

func (s Source) isOnStderr(line int64) bool {
	return s.size(supervisor.Span{From: s.Log.LinePos(line), To: s.Log.LinePos(line + 1), Stream: logstore.Stderr}) > 0
}
