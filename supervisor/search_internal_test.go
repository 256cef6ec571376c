package supervisor

import (
	"regexp"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/logstore"
)

func TestSearchDoesNotTryOldLinesAgain(t *testing.T) {
	log, err := logstore.Open(t.TempDir(), logstore.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	s := new(Session)
	s.output.log.Store(log)
	se := s.newSearch(t.Context(), log, Wait{Until: regexp.MustCompile(`(?m)^山 ready \d+$`)})
	for range 2000 {
		log.Write(Stdout, []byte("not 山 ready 80\n"))
		for range 2 {
			if se.found() {
				t.Fatal("it matched in the middle of a line")
			}
		}
	}
	if size := log.End().Offset; se.tried != size {
		t.Errorf("it tried %d bytes of %d", se.tried, size)
	}
	for i, piece := range []string{"山 rea", "dy", " x", "\b8"} {
		log.Write(Stdout, []byte(piece))
		if got := se.found(); got != (i == 3) {
			t.Errorf("after %q: found is %v", piece, got)
		}
	}
}

func TestAFloodOfMovesEndsTheEcho(t *testing.T) {
	var passed strings.Builder
	e := echoFilter{write: func(p []byte) { passed.Write(p) }}
	e.expect("x = 1")
	e.swallow([]byte(strings.Repeat("\x1b[A", 10*maxEchoMoves) + "output"))
	if want := strings.Repeat("\x1b[A", 9*maxEchoMoves) + "output"; passed.String() != want || e.active.Load() {
		t.Errorf("it passed on %d bytes, want %d", passed.Len(), len(want))
	}
}
