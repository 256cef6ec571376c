package agentrepl

import (
	"bufio"
	"context"
	_ "embed" // for worker.jl
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

//go:embed worker.jl
var workerSource string

// An operation is a call of one of worker.jl's functions.
type operation struct {
	function string
	// arguments are Julia expressions.
	arguments []string
	// setUp is code that runs first.
	setUp string
	// title stands for the call in the session's history.
	title string
	// timeout is 0 for none.
	timeout time.Duration
	// maxOutput is how many characters are kept of each of stdout and stderr.
	maxOutput int
	// watch, if set, gets the terminal's output as it comes.
	watch func([]byte)
}

// An outcome is what an operation has left.
type outcome struct {
	api.Status
	stdout, stderr excerpt
	// fields is nil if the operation did not get to its end.
	fields fields
}

// fields are an operation's reply, by name.
type fields map[string][]string

func (f fields) first(name string) string {
	if len(f[name]) == 0 {
		return ""
	}
	return f[name][0]
}

// parseFields reads what write_fields in worker.jl has written. It returns nil if that is cut short.
func parseFields(data string) fields {
	var parsed fields
	for data != "" {
		header, rest, _ := strings.Cut(data, "\n")
		name, digits, _ := strings.Cut(header, " ")
		size, err := strconv.Atoi(digits)
		if err != nil || size < 0 || size > len(rest) {
			return nil
		}
		if parsed == nil {
			parsed = fields{}
		}
		parsed[name] = append(parsed[name], rest[:size])
		data = rest[size:]
	}
	return parsed
}

// juliaString is a literal for text, in which nothing is interpolated and no line end is changed.
func juliaString(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "\r", `\r`, "\n", `\n`, "\x00", `\x00`).Replace(text) + `"`
}

// untilTheEnd is how every call waits: for as long as it takes, since these tools have no way to give input.
func untilTheEnd() api.Waiting {
	return api.Waiting{Wait: api.Forever, IgnoreInput: true, EndOnCancel: true, Whole: true}
}

// perform runs an operation in the REPL with this id. An error of Julia's is in the outcome.
func perform(ctx context.Context, c adapter.Client, id string, op operation) (outcome, error) {
	folder, err := os.MkdirTemp("", "paddock-julia-")
	if err != nil {
		return outcome{}, fmt.Errorf("cannot make a folder for Julia's reply: %w", err)
	}
	defer os.RemoveAll(folder)
	const module = "Main.__AgentREPL."
	arguments := append([]string{juliaString(folder), module + op.function}, op.arguments...)
	code := op.setUp + module + "serve(" + strings.Join(arguments, ", ") + ");"

	terminal := newTerminalOutput(op.maxOutput)
	request := api.EvalRequest{Start: api.Start{Timeout: &op.timeout}, Waiting: untilTheEnd(), Session: id, Code: code, Title: op.title}
	reply, err := c.Eval(ctx, request, &client.Stream{Output: func(kind api.FrameKind, data []byte) error {
		if kind == api.FrameStdout {
			terminal.add(data)
			if op.watch != nil {
				op.watch(data)
			}
		}
		return nil
	}})
	if err != nil {
		return outcome{}, err
	}

	// Either file is missing if Julia did not get that far, which failure tells of.
	result := outcome{Status: reply.Status, stdout: terminal.all, stderr: excerpt{limit: op.maxOutput}}
	data, _ := os.ReadFile(filepath.Join(folder, "fields"))
	result.fields = parseFields(string(data))
	if result.fields != nil {
		result.stdout = terminal.beforeOutcome
	}
	if file, openErr := os.Open(filepath.Join(folder, "stderr")); openErr == nil {
		defer file.Close()
		err = copyErrors(&result.stderr, file, result.fields == nil)
	}
	return result, err
}

// terminationReport begins the native stack traces that Julia prints at a SIGTERM.
var terminationReport = regexp.MustCompile(`\n\[\d+\] signal \(?15\b`)

// copyErrors copies an operation's stderr. If Julia has ended meanwhile, it leaves out the report
// of being terminated, which is long and says nothing about the code. That of a crash stays.
func copyErrors(to io.Writer, from io.ReaderAt, ended bool) error {
	size := int64(math.MaxInt64)
	if ended {
		if at := terminationReport.FindReaderIndex(bufio.NewReader(io.NewSectionReader(from, 0, size))); at != nil {
			size = int64(at[0])
		}
	}
	_, err := io.Copy(to, io.NewSectionReader(from, 0, size))
	return err
}

// failure words what went wrong in Julia, or is empty.
func (o outcome) failure() string {
	if o.fields == nil {
		return "The call did not finish (" + adapter.Outcome(o.Status) + ")."
	}
	return o.fields.first("error")
}

// err is the failure with all that was printed, or nil.
func (o outcome) err() error {
	if o.failure() == "" {
		return nil
	}
	return errors.New(adapter.JoinLines(o.failure(), o.printed(), adapter.Aftermath(o.Status)))
}

// printed is stdout, and then stderr under a heading.
func (o outcome) printed() string {
	text := o.stdout.String()
	if o.stderr.characters > 0 {
		text += "\n[stderr]\n" + o.stderr.String()
	}
	return strings.TrimSpace(text)
}
