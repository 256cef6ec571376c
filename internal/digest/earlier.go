package digest

import "bytes"

// earlierLines remembers what earlier lines say about later findings.
type earlierLines struct {
	// heading is the last line that was not indented.
	heading []byte
	// notes has the last line that each test logged under go test -v, where the
	// verdict comes only afterwards.
	notes map[string]Hit
	// recapFrom is the line at which MSBuild began to repeat its diagnostics,
	// while it does so, and otherwise 0.
	recapFrom int64
}

func (c *earlierLines) observe(number int64, line []byte) {
	switch {
	case len(line) == 0:
	case line[0] == ' ' || line[0] == '\t':
		if bytes.HasPrefix(c.heading, []byte("=== ")) {
			c.note(number, line)
		}
	default:
		c.heading = append(c.heading[:0], line...)
		if string(line) == "Build FAILED." || string(line) == "Build succeeded." {
			c.recapFrom = number
		} else if c.recapFrom != 0 && bytes.HasPrefix(line, []byte("Time Elapsed")) {
			c.recapFrom = 0
		}
	}
}

// note remembers a line under a heading such as "=== RUN   TestName".
func (c *earlierLines) note(number int64, line []byte) {
	test := c.heading[bytes.LastIndexByte(c.heading, ' ')+1:]
	if len(test) > maxText || !bytes.Contains(line, []byte(".go:")) {
		return
	}
	if c.notes == nil || len(c.notes) >= maxNotes {
		c.notes = map[string]Hit{}
	}
	c.notes[string(test)] = Hit{number, clip(line, 0)}
}

// complete gives f the file or the explanation that came before it.
func (c *earlierLines) complete(f *finding) {
	if f.rule.UnderFile {
		f.fields[fileField] = append(f.fields[fileField], c.heading...)
	}
	if note, ok := c.notes[string(f.fields[testField])]; ok {
		f.detail, f.detailNumber = append(f.detail, note.Text...), note.Number
		f.fields[messageField] = append(f.fields[messageField][:0], note.Text...)
	}
}
