package main

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/paddock/paddock/internal/render"
)

// longestName is the most characters of a name that stand before a line.
const longestName = 40

// namedLines merges the output of several sessions, as lines of the form "web | text".
// Any number of goroutines may use it.
type namedLines struct {
	out io.Writer

	mu    sync.Mutex
	width int
	// unfinished is the name whose line is still open, as a question's is.
	unfinished string
}

// makeRoom widens the column of names, so that the name's lines will align with all others.
func (n *namedLines) makeRoom(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.width = max(n.width, len([]rune(render.OneLine(name, longestName))))
}

// write prints a piece of a session's output at once. If another session prints before
// the piece's last line is finished, that line goes on in a new one.
func (n *namedLines) write(name string, text []byte) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	prefix := fmt.Sprintf("%-*s | ", n.width, render.OneLine(name, longestName))
	var merged bytes.Buffer
	for line := range bytes.Lines(text) {
		if n.unfinished != name {
			n.finishLine(&merged)
			merged.WriteString(prefix)
		}
		merged.Write(line)
		n.unfinished = name
		if bytes.HasSuffix(line, []byte("\n")) {
			n.unfinished = ""
		}
	}
	_, err := merged.WriteTo(n.out)
	return err
}

// note prints a line of Paddock's own to w, which may lead to the same screen as the lines.
func (n *namedLines) note(w io.Writer, text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.finishLine(n.out)
	fmt.Fprintln(w, "paddock:", text)
}

func (n *namedLines) finishLine(w io.Writer) {
	if n.unfinished != "" {
		fmt.Fprintln(w)
		n.unfinished = ""
	}
}
