package digest

import "bytes"

// A stepMark is what a CI system's own line says of the lines that follow it.
type stepMark int

const (
	noMark      stepMark = iota
	scriptMark           // A step starts, and its script is quoted first.
	outputMark           // The quotation ends.
	stepStart            // A step starts with its output.
	cleanUpMark          // The job's own steps are over.
)

var stepMarks = []struct {
	start string
	mark  stepMark
}{
	{"##[group]Run ", scriptMark},
	{"##[endgroup]", outputMark},
	{"##[section]Starting: ", stepStart},
	{"Current runner version: ", stepStart},
	{"Running with gitlab-runner ", stepStart},
	{`Executing "step_script"`, stepStart},
	{"travis_time:start:", stepStart},
	{"Post job cleanup.", cleanUpMark},
	{"Cleaning up orphan processes", cleanUpMark},
	{"Running after_script", cleanUpMark},
	{"Uploading artifacts for failed job", cleanUpMark},
	{"Cleaning up project directory", cleanUpMark},
	{"Cleaning up file based variables", cleanUpMark},
}

// startsMark has the first bytes of the stepMarks, which rule out most lines.
var startsMark = func() (set [256]bool) {
	for _, m := range stepMarks {
		set[m.start[0]] = true
	}
	return set
}()

// maxAside is the most lines that one mark sets aside, in case its end is missing.
const maxAside = 400

// steps follows a CI job through its steps. Any other log is one step.
type steps struct {
	current int
	// aside is how many more lines may be the CI system's own, and why.
	aside  int
	reason stepMark
}

// observe takes the next line, and reports whether a step starts with it.
func (s *steps) observe(text []byte) bool {
	s.aside = max(0, s.aside-1)
	mark := markOf(text)
	switch {
	case mark == scriptMark || mark == cleanUpMark:
		s.aside, s.reason = maxAside, mark
	case mark == stepStart || mark == outputMark && s.reason == scriptMark:
		s.aside = 0
	}
	if mark != scriptMark && mark != stepStart {
		return false
	}
	s.current++
	return true
}

func markOf(text []byte) stepMark {
	if len(text) == 0 || !startsMark[text[0]] {
		return noMark
	}
	for _, m := range stepMarks {
		if text[0] == m.start[0] && bytes.HasPrefix(text, []byte(m.start)) {
			return m.mark
		}
	}
	return noMark
}
