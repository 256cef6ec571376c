package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// A Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	// Expected and Got are the two halves of Detail, where a guarantee did not hold.
	Expected string `json:"expected,omitempty"`
	Got      string `json:"got,omitempty"`
}

// The values of Finding.Status.
const (
	Passed  = "ok"
	Failed  = "fail"
	Skipped = "skip"
)

// A notChecked is the reason why there was nothing to check.
type notChecked struct{ error }

// A mismatch is a guarantee that did not hold.
type mismatch struct {
	expected, got string
	// private is what the program printed. Start-up files can print at any time, and nothing
	// tells their words from others, so only an unredacted report has it.
	private string
	// hint is the likely cause, if one is known.
	hint string
}

func (m mismatch) Error() string { return fmt.Sprintf("expected: %s\ngot: %s", m.expected, m.got) }

// examine gives a check its time, and turns what it returns into a finding.
func (e *examination) examine(ctx context.Context, name string, check func(context.Context) (string, error)) Finding {
	if ctx.Err() != nil {
		return Finding{Check: name, Status: Skipped, Detail: "interrupted"}
	}
	ctx, cancel := context.WithTimeout(ctx, e.Timeout)
	defer cancel()
	detail, err := check(ctx)
	if err == nil {
		return Finding{Check: name, Status: Passed, Detail: detail}
	}
	if _, skipped := errors.AsType[notChecked](err); skipped {
		return Finding{Check: name, Status: Skipped, Detail: err.Error()}
	}
	finding := Finding{Check: name, Status: Failed, Detail: err.Error()}
	if m, ok := errors.AsType[mismatch](err); ok {
		m.got += e.disclose(m.private)
		finding.Detail, finding.Expected, finding.Got = m.Error(), m.expected, m.got
		if m.hint != "" {
			finding.Detail += "\n" + m.hint
		}
	}
	if errors.Is(err, context.DeadlineExceeded) || patience(ctx) == 0 {
		finding.Detail = fmt.Sprintf("not done in %v (--timeout gives it longer)\n%s", e.Timeout, finding.Detail)
	}
	return finding
}

// disclose returns as much as the report may say of a REPL's output.
func (e *examination) disclose(private string) string {
	switch {
	case strings.TrimSpace(private) == "":
		return ""
	case e.Unredacted:
		return fmt.Sprintf(" and %q", private)
	}
	return fmt.Sprintf(" and %d bytes of text, which --unredacted shows", len(private))
}
