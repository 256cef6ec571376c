package digest

import (
	"regexp"
	"regexp/syntax"
	"slices"
)

// field is a named group that the digest understands.
type field int

const (
	fileField field = iota
	lineField
	colField
	severityField
	codeField
	messageField
	testField
	fieldCount
)

func fieldNamed(name string) (field, bool) {
	switch name {
	case "file":
		return fileField, true
	case "line":
		return lineField, true
	case "col":
		return colField, true
	case "severity":
		return severityField, true
	case "code", "rule", "exception", "type", "status":
		return codeField, true
	case "message", "reason":
		return messageField, true
	case "test":
		return testField, true
	}
	return 0, false
}

// An expression is a compiled regular expression, with its groups by field.
type expression struct {
	re     *regexp.Regexp
	groups [fieldCount][]int // A field can have several groups, one in each branch.
}

// compile compiles an expression that has been checked.
func compile(source string) *expression {
	// Package regexp tries `^a|^b` at every offset of a line, but `^(?:^a|^b)` only at the first.
	if tree, err := syntax.Parse(source, syntax.Perl); err == nil && tree.Op == syntax.OpAlternate && isAnchored(tree) {
		source = "^(?:" + tree.String() + ")"
	}
	e := &expression{re: regexp.MustCompile(source)}
	for i, name := range e.re.SubexpNames() {
		if f, ok := fieldNamed(name); ok {
			e.groups[f] = append(e.groups[f], i)
		}
	}
	return e
}

// isAnchored reports whether re can match only at the start of a line.
func isAnchored(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpConcat, syntax.OpCapture:
		return isAnchored(re.Sub[0])
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(branch *syntax.Regexp) bool { return !isAnchored(branch) })
	}
	return re.Op == syntax.OpBeginText
}

// A match is where an expression's groups lie in a line.
type match struct {
	expression *expression
	line       []byte
	spans      []int // These are as FindSubmatchIndex gives them.
}

// find returns the first match in line, which refers to line and does not copy it.
func (e *expression) find(line []byte) (m match, found bool) {
	spans := e.re.FindSubmatchIndex(line)
	return match{e, line, spans}, spans != nil
}

func (e *expression) matches(line []byte) bool { return e.re.Match(line) }

// span returns where in the line the first non-empty group for f lies.
func (m *match) span(f field) (start, end int) {
	for _, i := range m.expression.groups[f] {
		if start, end := m.spans[2*i], m.spans[2*i+1]; start < end {
			return start, end
		}
	}
	return 0, 0
}

func (m *match) text(f field) []byte {
	start, end := m.span(f)
	return m.line[start:end]
}
