package supervisor_test

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func TestPromptText(t *testing.T) {
	sup := open(t, supervisor.Options{})
	huge := strings.Repeat("word ", 4000) + "[y/N]"
	for printed, want := range map[string]string{
		"built\nGo on? [y/N] ":                    "Go on? [y/N]",
		"built\nGo on? [y/N]\n\n":                 "Go on? [y/N]",
		"built\nThis deletes it.\n[y/N] ":         "This deletes it.  [y/N]",
		"built\nWhich one?\n> ":                   "Which one?  >",
		"built\nChoose:\n 1) red\n 2) blue\n":     "Choose:  1) red  2) blue",
		"Colours\n1. red\n2. blue\nYour choice: ": "Colours  1. red  2. blue  Your choice:",
		"built\n? Pick a colour\n❯ red\n  blue\n": "? Pick a colour",
		huge + "\n": "word [y/N]",
		huge + " ":  "word [y/N]",
	} {
		s := start(t, sup, supervisor.Spec{Argv: testkit.Helper("ask", printed), OpenStdin: true})
		testkit.Eventually(t, "it has printed", func() bool { return text(s) == printed })
		got := s.PromptText()
		if len(printed) > len(huge) {
			got = got[max(0, len(got)-len(want)):]
		}
		if got != want {
			t.Errorf("after %q: got %q, want %q", tail(printed), got, want)
		}
	}
}

func TestPromptTextLeavesOutWhatWasAnswered(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("ask", "Name?\n", "ask", "> "), Terminal: true})
	until(t, s, "Name")
	if err := s.Send(t.Context(), []byte("ada\r")); err != nil {
		t.Fatal(err)
	}
	testkit.Eventually(t, "it asks again", func() bool { return strings.HasSuffix(strings.TrimSpace(text(s)), ">") })
	if got := s.PromptText(); got != "got ada  >" {
		t.Errorf("got %q", got)
	}
}
