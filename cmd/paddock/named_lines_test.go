package main

import (
	"strings"
	"testing"
)

func TestNamedLinesNeverShareALine(t *testing.T) {
	var out strings.Builder
	lines := namedLines{out: &out}
	lines.makeRoom("worker")
	for _, piece := range [][2]string{{"web", "one\n\ntw"}, {"web", "o\nName? "}, {"worker", "busy\n"}, {"web", "ada"}} {
		if err := lines.write(piece[0], []byte(piece[1])); err != nil {
			t.Fatal(err)
		}
	}
	lines.note(&out, "web: done")
	const want = "web    | one\nweb    | \nweb    | two\nweb    | Name? \nworker | busy\nweb    | ada\npaddock: web: done\n"
	if out.String() != want {
		t.Errorf("got:\n%s", &out)
	}
}
