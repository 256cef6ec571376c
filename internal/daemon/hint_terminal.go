package daemon

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

const (
	ttyHint   = "it wants a terminal: run it with tty"
	stdinHint = "it wants input: give it stdin, or run it with tty and answer with send"

	// complaintBytes is how much of each end of the output is searched. An editor complains
	// first and then draws its screen, and others follow the complaint with a stack trace.
	complaintBytes = 4 << 10
	// lastWords is how many lines before the end a complaint can still be the cause of it.
	lastWords = 4
)

// complaints holds the ways in which programs say that they lack a terminal or input.
// All are matched against one line in lower case.
type complaints struct {
	// warning comes from a program that goes on, and refusal from one that gives up.
	warning, refusal *regexp.Regexp
	// symptom and endOfInput are also printed in passing, so they count only as last words.
	symptom, endOfInput *regexp.Regexp
	// comparison is a test's report, which only quotes the words of a complaint.
	comparison *regexp.Regexp
}

var knownComplaints = sync.OnceValue(func() complaints {
	const terminal = `(?:an? )?(?:interactive |real |controlling )?(?:terminal|tty)\b`
	return complaints{
		warning: regexp.MustCompile(`^\w+: warning: (?:output is not to|input is not from) a terminal`),
		refusal: regexp.MustCompile(`^(?:the input device is not a tty|cannot attach stdin to a tty-enabled|sudo: .*\b(?:terminal|tty)\b|` +
			`\w+: failed tty get|error opening terminal|ssh_askpass: |\s*(?:error:? +)?raw mode is not supported|` +
			`typeerror: .*setrawmode is not a function|error: enxio\b.*/dev/tty\b|_curses.error: (?:setupterm|(?:no)?cbreak)|` +
			`.*getpasswarning: can not control echo|(?:\w+ \[?)?exitprompterror\b|fatal: could not read (?:username|password) .*(?:no such device|not configured))`),
		symptom: regexp.MustCompile(`\b(?:not|isn't|n't running|not running|not run) (?:in |on |from |to |attached to |connected to )?` + terminal +
			`|\b(?:must|can only|needs? to) (?:be )?(?:run|used|connected|attached) (?:from|in|on|to|with) ` + terminal +
			`|\b(?:requires?|needs?|must be|must have|without) ` + terminal +
			`|\b(?:terminal|tty) (?:is )?required|\bno (?:tty|controlling terminal)\b|inappropriate ioctl|\benotty\b|not a typewriter` +
			`|/dev/tty\b.*(?:no such device|not configured)|(?:no such device|not configured|enxio|(?:can't|cannot|could not|failed to) open).*/dev/tty\b` +
			`|\bterm (?:environment )?variable (?:is )?(?:not set|not defined|unset|needs set|must be set)` +
			`|(?:can't|cannot|could not|failed to|unable to) open (?:the )?terminal|terminal lacks the ability|^permission denied, please try again`),
		endOfInput: regexp.MustCompile(`eoferror(?:: eof when reading a line)?$|\[y/n\]:? *(?:abort(?:ed)?[.!]?)?$|nosuchelementexception: no line found`),
		comparison: regexp.MustCompile(`\b(?:expected|want(?:ed)?|got|received|actual|left|right)\b(?::|[ =]*["'\x60<\[])|` +
			`\bassert.*(?:[=!]=|["'] (?:not )?(?:found )?in |\(["'])|\bto (?:be|equal|contain|include|match) ["'/]|` +
			`^\s*(?:--- fail|fail(?:ed)?:? +\S*(?:test|spec)|(?:not )?ok \d|[✓✔✕✗●] )`),
	}
})

// terminalHint says that a session on pipes lacks a terminal or input, if its program has
// said so and has failed. Only an editor's warning counts while it runs.
func (h *handle) terminalHint(status supervisor.Status) string {
	failed := status.State == supervisor.Done && status.Exit != nil && *status.Exit != 0 && !status.Accepted
	stuck := status.State == supervisor.Running || status.State == supervisor.Input || status.State == supervisor.Timeout
	if !failed && !stuck {
		return ""
	}
	if !failed {
		return complaintHint(h.outputHead(), nil)
	}
	from, to := h.session.TreeStart().Offset, h.log.End().Offset
	if h.session.Awaits() == supervisor.AwaitsChoice || (from == to && failsSilently(h.session.Info().Title)) {
		return ttyHint
	}
	return complaintHint(h.outputHead(), h.log.Slice(max(from, to-complaintBytes), to, logstore.Both))
}

// outputHead returns the start of what the current tree has printed.
func (h *handle) outputHead() []byte {
	from := h.session.TreeStart().Offset
	return h.log.Slice(from, min(h.log.End().Offset, from+complaintBytes), logstore.Both)
}

// failsSilently reports whether a command is top, which says nothing if TERM is not set either.
func failsSilently(command string) bool { return strings.TrimSpace(command) == "top" }

// complaintHint judges the head of a program's output, and the tail if it has failed.
func complaintHint(head, tail []byte) string {
	if slices.ContainsFunc(suspectLines(head), isWarning) {
		return ttyHint
	}
	for _, line := range suspectLines(tail) {
		if knownComplaints().refusal.Match(line) && !knownComplaints().comparison.Match(line) {
			return ttyHint
		}
	}
	last := bytes.Split(bytes.TrimSpace(tail), []byte("\n"))
	last = last[max(0, len(last)-lastWords):]
	for _, line := range slices.Backward(suspectLines(bytes.Join(last, []byte("\n")))) {
		switch known := knownComplaints(); {
		case saidInPassing(line), known.comparison.Match(line):
		case known.symptom.Match(line):
			return ttyHint
		case known.endOfInput.Match(line):
			return stdinHint
		}
	}
	return ""
}

func isWarning(line []byte) bool { return knownComplaints().warning.Match(line) }

// suspectLines returns, in lower case, the lines that have a word of some complaint. Most
// output has none, and so meets no regular expression.
func suspectLines(text []byte) (lines [][]byte) {
	words := []string{"tty", "term", "ioctl", "typewriter", "raw", "curses", "eoferror", "y/n", "pass", "username", "prompt", "denied", "no line"}
	for line := range bytes.Lines(bytes.ToLower(text)) {
		if slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(line, []byte(word)) }) {
			lines = append(lines, bytes.TrimRight(line, " \n"))
		}
	}
	return lines
}

// saidInPassing reports whether a line is a remark that shells and ssh make before they go on.
func saidInPassing(line []byte) bool {
	remarks := []string{"mesg: ", "cannot set terminal process group", "pseudo-terminal will not be allocated", "warning"}
	return slices.ContainsFunc(remarks, func(remark string) bool { return bytes.Contains(line, []byte(remark)) })
}
