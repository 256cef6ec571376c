package agentrepl

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestOutputEndsBeforeTheOutcomeHoweverItIsSplit(t *testing.T) {
	for printed, want := range map[string]string{
		"":                            "",
		"a\n":                         "a\n",
		"=> a\n=\n=> b":               "=> a\n=\n=> b",
		strings.Repeat("é", 12):       strings.Repeat("é", 12),
		strings.Repeat("😀", 99) + "z": strings.Repeat("😀", 7) + "\n\n... [88 characters truncated] ...\n\n😀😀😀😀z",
	} {
		stream := []byte(printed + "\n=> value\n   => " + strings.Repeat("more", 50) + "\n")
		for _, size := range []int{1, 2, 3, 7, len(stream)} {
			terminal := newTerminalOutput(12)
			for piece := range slices.Chunk(stream, size) {
				terminal.add(piece)
			}
			if got := terminal.beforeOutcome.String(); got != want {
				t.Errorf("%q in pieces of %d gave %q", printed, size, got)
			}
		}
	}
}

func TestFirstFrames(t *testing.T) {
	const message, first, second = "bad:\n [1] not a frame\nStacktrace:\n", " [1] f()\n   @ a.jl:1\n", " [2] g()\n   @ a.jl:2"
	for most, want := range []string{
		message + "  ... (2 more frames truncated)", message + first + "  ... (1 more frames truncated)", message + first + second,
	} {
		if got := firstFrames(message+first+second, most); got != want {
			t.Errorf("%d frames: %q", most, got)
		}
		const between = "\n\n    nested task error: "
		if got := firstFrames(message+first+second+between+message+first+second, most); got != want+between+want {
			t.Errorf("%d frames of two traces: %q", most, got)
		}
	}
}

func TestParseFields(t *testing.T) {
	for data, want := range map[string]fields{
		"a 4\né\n1a 0\nb 1\n ": {"a": {"é\n1", ""}, "b": {" "}},
		"a 1\nxb 5\ncut":       nil,
		"a 1\nxb":              nil,
		"":                     nil,
	} {
		if got := parseFields(data); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %q", data, got)
		}
	}
}

func TestOnlyTheReportOfATerminationIsLeftOut(t *testing.T) {
	const terminated, crashed = "é\n\n[12] signal 15: Terminated\nwait at task.jl\n", "é\n[12] signal 11 (1): Segmentation fault\n"
	for _, c := range []struct {
		stderr string
		ended  bool
		want   string
	}{
		{terminated, true, "é\n"},
		{"\n[12] signal (15): Terminated\n", true, ""},
		{terminated, false, terminated}, // It is a child's.
		{crashed, true, crashed},
	} {
		var got strings.Builder
		if err := copyErrors(&got, strings.NewReader(c.stderr), c.ended); err != nil || got.String() != c.want {
			t.Errorf("%+v gave %q, %v", c, got.String(), err)
		}
	}
}
