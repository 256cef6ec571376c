package platform

import (
	"io"
	"os"
	"testing"

	"github.com/paddock/paddock/platform/internal/conpty"
)

func TestOnlyTheConsolesOwnQueryIsAnswered(t *testing.T) {
	answers, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer answers.Close()
	term := &terminal{input: input, filter: conpty.NewFilter(conpty.Repainting, 80, 24)}
	if got := term.Feed([]byte("\x1b[1t\x1b[c\x1b[?1004h\x1b[?9001h")); len(got) > 0 {
		t.Errorf("the console's start-up gave %q", got)
	}
	term.started.Store(true)
	if got := string(term.Feed([]byte("\x1b[c"))); got != "\x1b[c" {
		t.Errorf("the program's query became %q", got)
	}
	input.Close()
	if got, _ := io.ReadAll(answers); string(got) != "\x1b[?62;22c" {
		t.Errorf("the answers were %q", got)
	}
}
