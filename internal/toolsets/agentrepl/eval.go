package agentrepl

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

const (
	// defaultMaxOutput is how many characters a reply has of the code, of each output and of the value.
	defaultMaxOutput = 50_000
	defaultMaxFrames = 5
	// hugeOutput is more characters than any client takes, and few enough to count in bytes on any machine.
	hugeOutput = 1 << 28
)

func (t *toolset) eval(ctx context.Context, a mcptool.Arguments) (string, error) {
	if strings.TrimSpace(a.Text("code")) == "" {
		return "", errors.New("'code' parameter cannot be empty")
	}
	if a.Has("timeout") && a.Seconds("timeout", 0) == 0 {
		return "", errors.New("'timeout' must be a positive number (got: 0)")
	}
	if !a.Flag("ephemeral") {
		return t.withSession(t.inTurn(t.evalIn))(ctx, a)
	}
	mcptool.Admit(ctx) // No other call can be for this session.
	s := newSession(t.Client, "ephemeral-"+strings.ToLower(rand.Text()[:16]))
	text, err := t.evalIn(ctx, s, a)
	return text, errors.Join(err, s.end(ctx))
}

func (t *toolset) evalIn(ctx context.Context, s *session, a mcptool.Arguments) (string, error) {
	code := strings.TrimSpace(a.Text("code"))
	op := operation{
		function: "evaluate", arguments: []string{juliaString(a.Text("code")), strconv.FormatBool(a.Flag("isolated"))}, title: code,
		timeout: a.Seconds("timeout", 0), maxOutput: int(min(cmp.Or(a.Int("max_output"), defaultMaxOutput), hugeOutput)),
	}
	began := time.Now()
	result, err := t.watched(ctx, s, "julia> "+code, op)
	if err != nil {
		entry := auditEntry{session: s.name, began: began, code: code, failure: err.Error()}
		return "", errors.Join(err, t.audit.add(entry))
	}
	s.update(func(state *sessionState) { state.evals++ })

	failure, value := result.failure(), result.fields.first("value")
	if result.State == api.Timeout {
		failure = timeoutError(op.timeout)
	}
	last := shorten(value, op.maxOutput)
	if failure != "" {
		frames := int(min(mcptool.Get(a, "max_stackframes", float64(defaultMaxFrames)), hugeOutput))
		last = shorten(firstFrames(failure, frames), max(op.maxOutput, defaultMaxOutput))
	}
	notes := []string{adapter.Aftermath(result.Status)}
	if result.stdout.isCut() || result.stderr.isCut() {
		notes = append(notes, "[The whole output is in paddock logs "+result.ID+"]")
	}
	entry := auditEntry{session: s.name, began: began, code: code, output: result.printed(), value: value, failure: failure}
	if err := t.audit.add(entry); err != nil {
		notes = append(notes, "["+err.Error()+"]")
	}
	return echo(code) + "\n\n" + adapter.JoinLines(result.printed(), last, adapter.JoinLines(notes...)), nil
}

// timeoutError has the seconds as Julia prints a Float64.
func timeoutError(timeout time.Duration) string {
	seconds := strconv.FormatFloat(timeout.Seconds(), 'f', -1, 64)
	if !strings.Contains(seconds, ".") {
		seconds += ".0"
	}
	return fmt.Sprintf("TimeoutError: evaluation exceeded %ss timeout. The code was interrupted.", seconds)
}

// echo repeats the code in a reply, as Markdown if the environment asks for that.
func echo(code string) string {
	code = shorten(code, defaultMaxOutput)
	highlights := strings.EqualFold(cmp.Or(os.Getenv("JULIA_REPL_HIGHLIGHT"), "true"), "true")
	if highlights && strings.EqualFold(os.Getenv("JULIA_REPL_OUTPUT_FORMAT"), "markdown") {
		code = strings.TrimSpace(fenced(code))
	}
	return afterPrompt(code)
}

func afterPrompt(code string) string {
	return "julia> " + strings.ReplaceAll(code, "\n", "\n       ")
}
