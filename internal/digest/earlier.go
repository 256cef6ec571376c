package digest

import (
	"bytes"
	"slices"
)

const (
	maxLogged      = 32        // This many of a test's lines are remembered: its first and its last.
	maxLoggedBytes = 256 << 10 // One generation of tests' lines takes about this much.
	maxReported    = 4096      // This many failed tests are remembered.
	loggedOverhead = 100       // A remembered line takes about this much beyond its text.
)

// earlierLines remembers what earlier lines say about later findings.
type earlierLines struct {
	// heading is the last line that was not indented.
	heading []byte
	// test is the one that is printing under go test -v, where the verdict comes
	// only afterwards, and for a parallel test or a subtest much later.
	test []byte
	// logged has each test's lines. When it is full it becomes loggedBefore.
	logged, loggedBefore map[string][]pastLine
	loggedBytes          int
	// recapFrom is the line at which MSBuild began to repeat its diagnostics,
	// while it does so, and otherwise 0.
	recapFrom int64
	// isUnfailed is set from a Go test's start or its pass until a failure's verdict.
	isUnfailed bool
	// logIndent is the indentation of the t.Log call's output that is being printed, or 0.
	logIndent int
	// reported has the hashes of the tests whose failures have had a heading and a message.
	reported map[uint64]bool
}

// isLoggedByTest takes the next line, and reports whether a Go test that has not failed
// logged it. Such a line is no finding: if the test fails, it explains the verdict.
func (c *earlierLines) isLoggedByTest(line []byte) bool {
	indent := indentOf(line)
	text := line[indent:]
	switch {
	case len(text) == 0 || c.logIndent > 0 && indent > c.logIndent:
		return c.logIndent > 0
	case !c.isUnfailed && text[0] != '=' && text[0] != '-':
	case hasAt(text, 0, "=== RUN ") || hasAt(text, 0, "=== CONT ") || hasAt(text, 0, "=== NAME ") || hasAt(text, 0, "--- PASS: ") || hasAt(text, 0, "--- SKIP: "):
		c.isUnfailed = true
	case hasAt(text, 0, "--- FAIL: ") || hasAt(line, 0, "ok ") || hasAt(line, 0, "FAIL\t"):
		c.isUnfailed = false
	}
	c.logIndent = 0
	if c.isUnfailed && indent > 0 && startsWithGoPlace(text) {
		c.logIndent = indent
	}
	return c.logIndent > 0
}

// startsWithGoPlace recognises "cart_test.go:12:", without the column that a compiler adds.
func startsWithGoPlace(text []byte) bool {
	name := skip(text, 0, isNameByte)
	return name > len(".go") && hasShape(text, name-len(".go"), ".go:0") && afterMark(text, skip(text, name+1, isDigit), ':') > 0
}

func (c *earlierLines) noteReported(test []byte) {
	if c.reported == nil || len(c.reported) == maxReported {
		c.reported = map[uint64]bool{}
	}
	c.reported[hashTest(test)] = true
}

// isRecap reports whether f is a line of a closing list, for a test that has been reported.
func (c *earlierLines) isRecap(f *finding) bool {
	return f.rule.Recap && c.reported[hashTest(f.fields[testField])]
}

// hashTest gives "a.py::Cart::test_sum[1]" the hash of "Cart.test_sum[1]" and "ERROR at setup of test_sum[1]".
func hashTest(test []byte) uint64 {
	name, parameters, _ := bytes.Cut(test, []byte("["))
	return hashName(hashName(0, name[bytes.LastIndexAny(name, " .:")+1:]), parameters)
}

func (c *earlierLines) observe(number int64, line []byte) {
	indent := indentOf(line)
	switch {
	case indent == len(line):
	case bytes.HasPrefix(line[indent:], []byte("--- ")) && c.takeVerdict(line[indent+len("--- "):]):
	case indent > 0:
		if len(c.test) > 0 {
			c.remember(number, line, indent)
		}
	default:
		c.heading = append(c.heading[:0], line...)
		if bytes.HasPrefix(line, []byte("=== ")) && len(line) < maxText {
			c.test = append(c.test[:0], line[bytes.LastIndexByte(line, ' ')+1:]...)
		} else if string(line) == "Build FAILED." || string(line) == "Build succeeded." {
			c.recapFrom = number
		} else if c.recapFrom != 0 && bytes.HasPrefix(line, []byte("Time Elapsed")) {
			c.recapFrom = 0
		}
	}
}

// takeVerdict forgets the test if text is like "PASS: TestName (0.00s)", and
// reports whether it is.
func (c *earlierLines) takeVerdict(text []byte) bool {
	verdict, rest, _ := bytes.Cut(text, []byte(": "))
	if string(verdict) != "PASS" && string(verdict) != "FAIL" && string(verdict) != "SKIP" {
		return false
	}
	name, _, _ := bytes.Cut(rest, []byte(" "))
	test := string(name)
	for _, l := range c.logged[test] {
		c.loggedBytes -= len(l.text) + loggedOverhead
	}
	delete(c.logged, test)
	delete(c.loggedBefore, test)
	c.test = c.test[:0]
	return true
}

func (c *earlierLines) remember(number int64, line []byte, indent int) {
	if c.logged == nil || c.loggedBytes > maxLoggedBytes {
		c.loggedBefore, c.logged, c.loggedBytes = c.logged, map[string][]pastLine{}, 0
	}
	lines := c.logged[string(c.test)]
	if len(lines) == maxLogged {
		c.loggedBytes -= len(lines[maxLogged/2].text) + loggedOverhead
		lines = slices.Delete(lines, maxLogged/2, maxLogged/2+1)
	}
	text := appendClippable(nil, trimEnd(line))
	c.logged[string(c.test)] = append(lines, pastLine{number: number, text: text, indent: min(indent, len(text), maxText)})
	c.loggedBytes += len(text) + loggedOverhead
}

// complete gives f the file or the test's lines that came before it.
func (c *earlierLines) complete(f *finding) {
	if f.rule.UnderFile {
		f.fields[fileField] = append(f.fields[fileField], c.heading...)
	}
	if len(f.fields[testField]) == 0 {
		return
	}
	test := f.fields[testField]
	f.logged = slices.Concat(c.loggedBefore[string(test)], c.logged[string(test)])
	for _, l := range slices.Backward(f.logged) {
		if place, _, ok := bytes.Cut(l.text[l.indent:], []byte(".go:")); ok && !bytes.ContainsAny(place, " \t") {
			f.detail, f.detailNumber = append(f.detail, l.text...), l.number
			f.fields[messageField] = append(f.fields[messageField][:0], l.text...)
			return
		}
	}
}
