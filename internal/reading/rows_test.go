package reading

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/logstore"
)

// tallyAll goes through a log as a page does, and also counts the steps.
func tallyAll(t *testing.T, log *logstore.Log, pattern string) (all Tally, steps int) {
	t.Helper()
	for all.To < log.Stats().Lines {
		tally, err := TallyMatches(t.Context(), log, regexp.MustCompile(pattern), all.To+1, math.MaxInt64)
		if err != nil || tally.To <= all.To {
			t.Fatalf("after line %d: %+v, %v", all.To, tally, err)
		}
		if all.First == 0 {
			all.First = tally.First
		}
		all.To, all.Count, all.Last = tally.To, all.Count+tally.Count, max(all.Last, tally.Last)
		steps++
	}
	return all, steps
}

func TestTalliesCountEachLineOnce(t *testing.T) {
	const lines = 6000
	var text strings.Builder
	for n := 1; n <= lines; n++ {
		fmt.Fprintf(&text, "%s %d\n", strings.Repeat("東", 333), n)
	}
	log := newSource(t, strings.TrimSuffix(text.String(), "\n")).Log
	for pattern, want := range map[string]Tally{
		"東": {To: lines, Count: lines, First: 1, Last: lines}, "000$": {To: lines, Count: 6, First: 1000, Last: lines}, "x": {To: lines},
	} {
		if got, steps := tallyAll(t, log, pattern); got != want || steps != 2 {
			t.Errorf("%s: %+v in %d steps, want %+v in 2", pattern, got, steps, want)
		}
	}
	got, _ := TallyMatches(t.Context(), log, regexp.MustCompile("東"), 10, 12)
	if want := (Tally{From: 10, To: 12, Count: 3, First: 10, Last: 12}); got != want {
		t.Errorf("lines 10 to 12: %+v", got)
	}
	if got, _ = TallyMatches(t.Context(), log, regexp.MustCompile("東"), lines, lines); !got.Editable {
		t.Errorf("the unfinished last line counts as final: %+v", got)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := TallyMatches(cancelled, log, regexp.MustCompile("東"), 1, lines); !errors.Is(err, context.Canceled) {
		t.Errorf("a search that was cancelled gave %v", err)
	}
}

func TestAHugeLineIsSearchedWhole(t *testing.T) {
	const length = logstore.MaxLineText + 5000
	log := newSource(t, "first\n"+strings.Repeat("x", length)+"needle\nlast\n").Log
	for pattern, want := range map[string]int64{"needle$": 1, "^needle": 0, "x$": 0, "^x": 1} {
		if got, _ := tallyAll(t, log, pattern); got.Count != want {
			t.Errorf("%s: %+v", pattern, got)
		}
	}
	rows, _ := RowsAround(t.Context(), log, regexp.MustCompile("needle"), 2, 1)
	if row := rows[1]; row.Parts[1] != "needle" || row.Before+int64(len(row.Parts[0])) != length || row.After != 0 {
		t.Errorf("the row is %+v", row)
	}
}

func TestPartsOfALongLineAddUp(t *testing.T) {
	line := strings.Repeat("é東😀", 1000)
	log := newSource(t, "first\n"+line+"\nlast\n").Log
	var joined string
	for more := true; more; {
		row, found := RowPart(log, nil, 2, int64(len(joined)))
		if !found || row.Before != int64(len(joined)) || len(row.Parts[0]) > rowBytes || row.Parts[0] == "" {
			t.Fatalf("after %d bytes: %+v", len(joined), row)
		}
		joined += row.Parts[0]
		more = row.After > 0
	}
	if joined != line {
		t.Errorf("the parts have %d bytes of %d", len(joined), len(line))
	}
	if _, found := RowPart(log, nil, 4, 0); found {
		t.Error("a log of three lines has a fourth")
	}
}

func TestRowsAround(t *testing.T) {
	log := newSource(t, numbered(1, 9)).Log
	log.Write(logstore.Stderr, []byte("line 10"))
	for n, want := range map[int64][]int64{0: {1, 2}, 2: {1, 2, 3}, 5: {3, 4, 5, 6}, math.MaxInt64: {8, 9, 10}} {
		rows, _ := RowsAround(t.Context(), log, regexp.MustCompile("i|z*"), n, 2)
		var got []int64
		for _, row := range rows {
			got = append(got, row.Number)
			if !slices.Equal(row.Parts, []string{"l", "i", fmt.Sprint("ne ", row.Number)}) || row.Stderr != (row.Number == 10) {
				t.Errorf("the row is %+v", row)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("around %d: %v", n, got)
		}
	}
	if rows, err := RowsAround(t.Context(), newSource(t, "").Log, nil, 1, 2); len(rows) > 0 || err != nil {
		t.Errorf("an empty log has %v, %v", rows, err)
	}
}

func TestGapsAreCrossedAndNamed(t *testing.T) {
	dir := t.TempDir()
	log, err := logstore.Open(dir, logstore.Options{MaxBytes: 1 << 20})
	if err != nil {
		t.Fatal(err)
	}
	log.Write(logstore.Stdout, []byte(numbered(1, 150000)))
	if err := log.Close(); err != nil {
		t.Fatal(err)
	}
	segments, _ := filepath.Glob(filepath.Join(dir, "out-*.txt"))
	if err := os.Remove(segments[2]); err != nil {
		t.Fatal(err)
	}
	var gaps []logstore.Gap
	var text strings.Builder
	err = log.Copy(&text, func(gap logstore.Gap) string { gaps = append(gaps, gap); return "" })
	stats := log.Stats()
	if err != nil || len(gaps) != 2 || gaps[0] != (logstore.Gap{Bytes: stats.Dropped, NextLine: stats.FirstLine}) ||
		gaps[0].Bytes+gaps[1].Bytes+int64(text.Len()) != stats.Bytes {
		t.Fatalf("%d bytes with the gaps %+v of %+v: %v", text.Len(), gaps, stats, err)
	}
	rows, _ := RowsAround(t.Context(), log, nil, gaps[1].NextLine+1, 5)
	var missing int64
	for i := 1; i < len(rows); i++ {
		missing += rows[i].Start - rows[i-1].End
	}
	if len(rows) != 10 || missing != gaps[1].Bytes {
		t.Errorf("the rows lack %d bytes at the gap %+v: %+v", missing, gaps[1], rows)
	}
}
