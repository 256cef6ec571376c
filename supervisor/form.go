package supervisor

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A form is a question that takes up several lines and is drawn anew at each key, as
// Node's prompt libraries do. Its last line says nothing, and build tools and test runners
// print the same symbols, so it is known by its whole shape.

var (
	// pointedItem matches a menu's current item, up to its label.
	pointedItem = lazily(`^ *[❯▸›>»→] *[◯◉○●◻◼✔]? +`)
	tickBox     = lazily(`^[ │|❯>]*(?:[◯◉○●◻◼]|\[[ x+•]\]|\([ *]\)) `)
	// openHeading matches what only an unanswered question has after its text.
	openHeading = lazily(` (?:[›‣»…]|\.\.\.)(?: |$)`)
	keyHelp     = lazily(`(?i)arrow[ -]keys|↑ ?/?↓|move up and down`)
	// framedHeading and frameEnd match the first and last line of a question in a frame.
	framedHeading = lazily(`^[◆▲*x]  \S`)
	frameEnd      = lazily(`^[└—](?:$|  )`)
)

// openForm returns the form with which the lines end, if it has not been answered.
func (s *Session) openForm(lines []shownLine) question {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = strings.TrimRight(line.text, " ")
	}
	return findForm(texts, s.output.cursorRow)
}

// findForm calls cursorRow only if it must, since that has the screen drawn.
func findForm(lines []string, cursorRow func() string) question {
	if form := framedForm(lines); form.kind != AwaitsUnknown {
		return form
	}
	if form := headedForm(lines, cursorRow); form.kind != AwaitsUnknown {
		return form
	}
	return bareMenu(lines)
}

// framedForm finds @clack/prompts' kind. Its messages have the same frame, but an
// empty row below their heading.
func framedForm(lines []string) question {
	end := len(lines) - 1
	if end < 0 || !frameEnd().MatchString(lines[end]) {
		return question{}
	}
	top := end
	for top > 0 && (strings.HasPrefix(lines[top-1], "│") || strings.HasPrefix(lines[top-1], "|")) {
		top--
	}
	if top == 0 || top == end || !framedHeading().MatchString(lines[top-1]) {
		return question{}
	}
	hasMessage := utf8.RuneCountInString(lines[end]) > 1
	if hasMessage && utf8.RuneCountInString(lines[end-1]) == 1 {
		return question{}
	}
	isItem := func(line string) bool { return tickBox().MatchString(line) || strings.HasPrefix(line, "|  > ") }
	if slices.ContainsFunc(lines[top:end], isItem) {
		return question{AwaitsChoice, lines[top-1]}
	}
	return question{AwaitsAnswer, lines[top-1]}
}

// headedForm finds the kind of inquirer, prompts and enquirer, which begins with "? ".
// Some leave that line as it is once answered.
func headedForm(lines []string, cursorRow func() string) question {
	top := len(lines) - 1
	for top >= 0 && !strings.HasPrefix(lines[top], "? ") {
		top--
	}
	if top < 0 {
		return question{}
	}
	heading, body := lines[top], lines[top+1:]
	if len(body) == 0 {
		if openHeading().MatchString(heading) || strings.HasPrefix(cursorRow(), "? ") {
			return question{AwaitsAnswer, heading}
		}
		return question{}
	}
	unindented := slices.IndexFunc(body, func(line string) bool { return !strings.HasPrefix(line, "  ") && !strings.HasPrefix(line, " ◯") })
	pointed := unindented >= 0 && pointedItem().MatchString(body[unindented])
	switch {
	case pointed && hasNeighbour(body, unindented), pointed && strings.HasPrefix(body[unindented], "❯"):
		return question{AwaitsChoice, heading}
	case !openHeading().MatchString(heading) && !strings.HasPrefix(cursorRow(), "? "):
		return question{}
	case strings.HasPrefix(body[0], "✔ "), slices.ContainsFunc(body, tickBox().MatchString), keyHelp().MatchString(heading):
		return question{AwaitsChoice, heading}
	}
	return question{AwaitsAnswer, heading}
}

// bareMenu finds a list with one pointer, below which there is at most help on its keys.
func bareMenu(lines []string) question {
	end := len(lines)
	for end > 0 && (lines[end-1] == "" || keyHelp().MatchString(lines[end-1])) {
		end--
	}
	helped := slices.ContainsFunc(lines, keyHelp().MatchString)
	for i := end - 1; i >= 0; i-- {
		if !pointedItem().MatchString(lines[i]) {
			continue
		}
		column := labelColumn(lines[i])
		top := i
		for top > 0 && isItemAt(lines[top-1], column) {
			top--
		}
		heading := lines[i]
		if top > 0 && lines[top-1] != "" {
			heading = lines[top-1]
		}
		// Other pointers also mark a quotation, a script's name or a line of source code.
		meant := helped || strings.HasSuffix(heading, "?") || strings.HasPrefix(lines[i], "❯")
		stray := slices.ContainsFunc(lines[i+1:end], func(line string) bool { return !isItemAt(line, column) })
		if meant && !stray && hasNeighbour(lines[:end], i) {
			return question{AwaitsChoice, heading}
		}
		break
	}
	return question{}
}

func labelColumn(pointed string) int {
	return utf8.RuneCountInString(pointedItem().FindString(pointed))
}

// hasNeighbour reports whether another item is in line with the one that is pointed at.
func hasNeighbour(lines []string, pointed int) bool {
	column := labelColumn(lines[pointed])
	return (pointed > 0 && isItemAt(lines[pointed-1], column)) || (pointed+1 < len(lines) && isItemAt(lines[pointed+1], column))
}

// isItemAt reports whether a label begins in that column. A task with its mark of success is no item.
func isItemAt(line string, column int) bool {
	label := strings.TrimLeft(line, " ◯◉○●◻◼")
	first, _ := utf8.DecodeRuneInString(label)
	indent := utf8.RuneCountInString(line) - utf8.RuneCountInString(label)
	return label != "" && indent == column && !strings.ContainsRune("✔✓✖×❯↓→⚠", first) && !progress().MatchString(string(first))
}
