package digest

// An exceptionGroup follows the traceback of a Python ExceptionGroup, whose lines start with "  | ".
// Compilers draw the same gutter, so it counts only below the traceback's first line.
type exceptionGroup struct {
	isOpen bool
	source uint64
}

// gutterEnd returns where the text after a line's gutter starts, or 0 if it has none.
func (g *exceptionGroup) gutterEnd(split *splitLine) int {
	b := split.text
	isInside := g.isOpen && g.source == split.sourceID
	if !isInside && at(b, 0) != ' ' {
		return 0
	}
	mark := skip(b, 0, isSpace)
	switch {
	case opensExceptionGroup(b[mark:]):
		g.isOpen, g.source = true, split.sourceID
		return mark + len("| ")
	case !isInside:
	case at(b, mark) == '|':
		return afterSpace(b, mark+1)
	case hasAt(b, mark, "+-"):
		return len(b) // A rule parts the exceptions, as a blank line would.
	default:
		g.isOpen = false
	}
	return 0
}

func opensExceptionGroup(b []byte) bool {
	return hasAt(b, 0, "+ Exception Group Traceback") || hasAt(b, 0, "| ExceptionGroup: ") || hasAt(b, 0, "| BaseExceptionGroup: ")
}
