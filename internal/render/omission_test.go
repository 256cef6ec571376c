package render

import (
	"fmt"
	"testing"

	"github.com/paddock/paddock/internal/api"
)

// shortened is a reply as package reading leaves it, with an omission after "head".
func shortened(o api.Omission) api.Reply {
	o.Start, o.End = len("héad\n"), len("héad\n")
	return api.Reply{Status: api.Status{ID: "box:abc"}, Output: "héad\ntail\n", Omissions: []api.Omission{o}}
}

// Released clients show these notes, and their toolsets look for the words.
func TestUsualNotes(t *testing.T) {
	for want, o := range map[string]api.Omission{
		"[… 70 bytes omitted; to see them: read id=box:abc from=2 stream=stderr]\n": {Kind: api.OmittedLines, Bytes: 70, Line: 2, Stream: "stderr"},
		"[… 70 bytes omitted; to see them: read id=box:abc from=2]\n[errors among them, by line:]\n5:boom\n[… the end:]\n": {
			Kind: api.OmittedLines, Bytes: 70, Line: 2, Errors: []api.NumberedLine{{Number: 5, Text: "boom"}},
		},
		"[… 9 bytes of this line omitted; to see them: read id=box:abc from=2 offset=5]": {Kind: api.OmittedLinePart, Bytes: 9, Line: 2, Offset: 5},
		"[… the line above repeats 9 more times: read id=box:abc from=2 lines=9]\n":      {Kind: api.OmittedRepeats, Block: 1, Count: 9, Line: 2, Lines: 9},
		"[… the 2 lines above repeat 3 more times, with other times or attempt numbers: read id=box:abc from=3 lines=6]\n": {
			Kind: api.OmittedRepeats, Block: 2, Count: 3, Line: 3, Lines: 6, Varied: true,
		},
		"  [… 6 more frames in the log: read id=box:abc from=2 lines=12]\n":         {Kind: api.OmittedFrames, Count: 6, Line: 2, Lines: 12},
		"[… more matches; to see them: read id=box:abc from=8 and the same grep]\n": {Kind: api.OmittedMatches, Line: 8},
		"[… 3 more lines match; to see them: read id=box:abc from=8]\n":             {Kind: api.OmittedMatches, Line: 8, Count: 3},
		"  [… 6 more frames in the log]\n":                                          {Kind: api.OmittedFrames, Count: 6},
		"":                                                                          {Kind: api.OmittedScreen, Bytes: 4},
	} {
		reply := WithNotes(shortened(o))
		if at := reply.Omissions[0]; reply.Output != "héad\n"+want+"tail\n" || reply.Output[at.Start:at.End] != want {
			t.Errorf("got %+v, want the note %q", reply, want)
		}
	}
}

func TestOutputRewordsOnlyTheNotes(t *testing.T) {
	// The program itself has printed something that looks like a note.
	const printed = "[… 1 bytes omitted; to see them: read id=abc from=1]\n"
	reply := WithNotes(api.Reply{Status: api.Status{ID: "abc"}, Output: printed + "end\n", Omissions: []api.Omission{
		{Kind: api.OmittedLines, Bytes: 10, Line: 1},
		{Kind: api.OmittedLines, Bytes: 20, Line: 7, Start: len(printed), End: len(printed)},
	}})
	got := Output(reply, func(o api.Omission) string { return fmt.Sprint("page ", o.Line) })
	want := "[… 10 bytes omitted; to see them: page 1]\n" + printed + "[… 20 bytes omitted; to see them: page 7]\nend\n"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRewordIgnoresImpossibleOmissions(t *testing.T) {
	reply := api.Reply{Output: "abcdef", Omissions: []api.Omission{{Start: -1}, {Start: 2, End: 4}, {Start: 3, End: 5}, {Start: 5, End: 4}, {Start: 5, End: 9}}}
	if got := Reword(reply, func(api.Omission) string { return "…" }); got.Output != "ab…ef" || len(got.Omissions) != 1 {
		t.Errorf("got %+v", got)
	}
}
