package reading

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/api"
)

// ticking returns the format with minutes and seconds that run on, a thousand times.
func ticking(format string) string {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, format+"\n", i/60, i%60)
	}
	return text.String()
}

func TestOnlyTimestampsAreFolded(t *testing.T) {
	for format, want := range map[string]bool{
		"10:%02d:%02d waiting for the database":                true,
		"[10:%02d:%02d.123] waiting for the database":          true,
		"web | [10:%02d:%02d] waiting for the database":        true,
		`{"time":"2026-01-02T10:%02d:%02dZ","msg":"waiting"}`:  true,
		"Jan  2 10:%02d:%02d box cron: waiting":                true,
		`::1 - - [02/Jan/2026:10:%02d:%02d +0000] "GET /live"`: true,
		"neighbour aa:bb:cc:00:%02d:%02d":                      false,
		"00:%02d:%02d:aa:bb:cc is a neighbour":                 false,
		"src/a.c:12:%02d:%02d match found":                     false,
		"the job has taken 00:%02d:%02d":                       false,
		"Job 12 00:%02d:%02d has been used":                    false,
		"77:%02d:%02d is no time of day":                       false,
	} {
		if e := excerptOf(t, newSource(t, ticking(format)), condensing); e.Omits(api.OmittedRepeats) != want {
			t.Errorf("%s: got %s", format, worded(e))
		}
	}
}

func TestFoldingKeepsTheOddLineOut(t *testing.T) {
	for odd, usual := range map[string]string{
		"elapsed time 09:59:59\n":  "elapsed time 00:00:01\n",
		"09:59:59 has elapsed\n":   "00:00:01 has elapsed\n",
		"00:00:01 has elapsed\n":   "09:59:59 has elapsed\n",
		"the client has retry=9\n": "the client has retry=3\n",
	} {
		for _, before := range []int{1, 2, 7, 14, 15, 16, 500} {
			got := worded(excerptOf(t, newSource(t, each(before, usual)+odd+each(500, usual)), condensing))
			if !strings.Contains(got, odd) || !strings.Contains(got, "more times") {
				t.Errorf("after %d lines: %s", before, got)
			}
		}
	}
}

func TestRoundsOfAttemptsAreFolded(t *testing.T) {
	got := worded(excerptOf(t, newSource(t, each(300, each(3, "refused at attempt N\n"))), condensing))
	if !strings.Contains(got, "the 3 lines above repeat 299 more times:") {
		t.Errorf("got %s", got)
	}
}
