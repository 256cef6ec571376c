//go:build unix

package e2e

import (
	"strings"
	"testing"
)

func TestAttachShowsWhatWasSent(t *testing.T) {
	p := newPaddock(t)
	p.cli("run", "-d", "--name", "two", "--until", "ready",
		`echo ready; for n in 1 2; do read -r line; echo "got <$line>"; done; exec <&-; echo closed; sleep 100`)
	person := p.attach("two")
	person.sees("ready")
	person.types(strings.Repeat("wrapped ", 40))
	person.sees("wrapped wrapped")
	person.types("\x15do not ")
	person.sees("ready\ndo not")
	p.cli("send", "two", "first")
	person.sees("ready\ngot <first>\ndo not")
	person.types("delete\r")
	person.sees("do not delete\ngot <do not delete>\nclosed")
	person.types("late\r")
	person.sees("its stdin is closed]")
	if strings.Contains(person.text(), "wrapped") {
		t.Errorf("a line that was erased is still shown:\n%s", person.text())
	}
}
