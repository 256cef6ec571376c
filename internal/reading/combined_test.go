package reading

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

// combine starts programs that print nothing, so that a test can write their logs itself.
func combine(t *testing.T, count int) (c *Combined, sessions []*supervisor.Session, logs []*logstore.Log) {
	c = &Combined{}
	for range count {
		session, log := startHelper(t, "cat")
		for _, want := range []bool{true, false} {
			if added, err := c.Add(session); added != want || err != nil {
				t.Fatalf("added: %v, %v", added, err)
			}
		}
		sessions, logs = append(sessions, session), append(logs, log)
	}
	return c, sessions, logs
}

// gives expects rows such as "+2 3:text!", which is line 3 on stderr after two that were left out.
func gives(t *testing.T, c *Combined, room int, want string) {
	t.Helper()
	rows, err := c.Merged(room)
	var words []string
	for _, row := range rows {
		if row.Skipped > 0 {
			words = append(words, fmt.Sprint("+", row.Skipped))
		}
		word := fmt.Sprint(row.Number, ":", row.Parts[0])
		if row.Stderr {
			word += "!"
		}
		words = append(words, word)
	}
	if got := strings.Join(words, " "); got != want || err != nil {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

func TestCombinedOrder(t *testing.T) {
	c, _, logs := combine(t, 2)
	takeTurns := func() {
		for i, text := range []string{"a\n", "b\n", "c\n"} {
			log := logs[i%2]
			log.Write([]logstore.Stream{logstore.Stdout, logstore.Stdout, logstore.Stderr}[i], []byte(text))
			written := time.Now()
			testkit.Eventually(t, "the clock moves on", func() bool { return time.Since(written) > 20*time.Millisecond })
		}
	}
	takeTurns()
	gives(t, c, 100, "1:a 1:b 2:c!")
	takeTurns()
	gives(t, c, 100, "3:a 2:b 4:c!")
	gives(t, c, 100, "")
}

func TestCombinedGivesTheEndOfAFloodAndAllOfAQuietLog(t *testing.T) {
	c, _, logs := combine(t, 2)
	logs[0].Write(logstore.Stdout, []byte("x\n"))
	gives(t, c, 20, "1:x")
	logs[0].Write(logstore.Stdout, []byte(strings.Repeat("x\n", 999)))
	logs[1].Write(logstore.Stdout, []byte("quiet\n"))
	gives(t, c, 13, "+987 989:x 990:x 991:x 992:x 993:x 994:x 995:x 996:x 997:x 998:x 999:x 1000:x 1:quiet")
}

func TestCombinedHoldsAnUnfinishedLineUntilTheEnd(t *testing.T) {
	c, sessions, logs := combine(t, 1)
	logs[0].Write(logstore.Stdout, []byte("one\ntw"))
	gives(t, c, 100, "1:one")
	logs[0].Write(logstore.Stdout, []byte("o\nthree"))
	gives(t, c, 100, "2:two")
	sessions[0].Stop(0)
	gives(t, c, 100, "3:three")
	gives(t, c, 100, "")
	logs[0].Write(logstore.Stdout, []byte("\nfour\n"))
	gives(t, c, 100, "4:four")
}
