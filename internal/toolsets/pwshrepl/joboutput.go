package pwshrepl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

// topErrors is how many lines of stderr the summary of an ended job quotes.
const topErrors = 3

// section puts a stream's text under its title. It is "" for no text.
func section(title, text string) string {
	if text == "" {
		return ""
	}
	return "=== " + title + " ===\n" + text
}

// paragraphs puts an empty line between the parts that say something.
func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// unread returns a job's new output, or the lines of it that match a filter.
func (t *toolset) unread(ctx context.Context, job *job, filter string) (stdout, stderr string, err error) {
	read := t.unreadByDaemon
	if strings.TrimSpace(filter) == "" {
		filter = ""
	} else if _, err := regexp.Compile(filter); err != nil {
		// A wrong filter must be refused before any output counts as read.
		if _, err := t.filterInPowerShell(ctx, filter, ""); err != nil {
			return "", "", err
		}
		read = t.unreadByPowerShell
	}
	stdout, err = read(ctx, job, "stdout", filter)
	if err == nil {
		stderr, err = read(ctx, job, "stderr", filter)
	}
	return stdout, stderr, err
}

func (t *toolset) unreadByDaemon(ctx context.Context, job *job, stream, filter string) (string, error) {
	reply, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: job.id}, Stream: stream, Filter: filter}, nil)
	if filter == "" {
		return adapter.Output(reply), err
	}
	return render.Output(reply, func(api.Omission) string { return "Get-BackgroundData, once the process has ended" }), err
}

// unreadByPowerShell is for a filter that only .NET can match, such as one with look-around.
func (t *toolset) unreadByPowerShell(ctx context.Context, job *job, stream, filter string) (string, error) {
	// The text goes by a file, because it may be more than a request can carry.
	file, err := os.CreateTemp("", "paddock-unread-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	size := 0
	request := api.ReadRequest{Target: api.Target{ID: job.id}, Stream: stream, Waiting: api.Waiting{Whole: true}}
	_, err = t.Read(ctx, request, &client.Stream{Output: func(_ api.FrameKind, data []byte) error {
		n, err := file.Write(data)
		size += n
		return err
	}})
	err = errors.Join(err, file.Close())
	if err != nil || size == 0 {
		return "", err
	}
	return t.filterInPowerShell(ctx, filter, file.Name())
}

// filterInPowerShell returns the lines of a file that match. Without a path it only checks the filter.
func (t *toolset) filterInPowerShell(ctx context.Context, filter, path string) (string, error) {
	reply, err := t.runPowerShell(ctx, api.RunRequest{
		Start: api.Start{Timeout: new(time.Minute)}, Waiting: api.Waiting{Wait: api.Forever},
		Command: scriptCallOf(filterScript, fields{"Pattern": filter, "Path": path}),
	}, nil)
	if err == nil && adapter.Failed(reply.Status) {
		err = fmt.Errorf("filter is no usable regular expression: %s", cmp.Or(adapter.Output(reply), adapter.Outcome(reply.Status)))
	}
	return adapter.Output(reply), err
}

// summarize counts an ended job's lines that are not empty, and quotes its first errors.
func (t *toolset) summarize(ctx context.Context, job *job) (string, error) {
	var stdout, stderr lineCount
	for stream, count := range map[string]*lineCount{"stdout": &stdout, "stderr": &stderr} {
		if _, err := t.Logs(ctx, api.LogsRequest{Target: api.Target{ID: job.id}, Stream: stream}, &client.Stream{Output: count.add}); err != nil {
			return "", err
		}
	}
	text := fmt.Sprintf("Output Lines: %d\nErrors: %d\nWarnings: 0", stdout.lines, stderr.lines) // A process has no stream for warnings.
	if stderr.lines > 0 {
		text += "\n\nTop Errors:"
	}
	for _, line := range stderr.first {
		text += "\n  " + adapter.Clip(string(line))
	}
	return text, nil
}

// A lineCount counts a stream's lines that are not empty, and keeps the start of the first few.
type lineCount struct {
	lines  int
	first  [][]byte
	inLine bool
}

func (c *lineCount) add(_ api.FrameKind, data []byte) error {
	for piece := range bytes.Lines(data) {
		text, ended := bytes.CutSuffix(piece, []byte("\n"))
		if len(text) > 0 && !c.inLine {
			c.lines++
			if c.lines <= topErrors {
				c.first = append(c.first, nil)
			}
		}
		if len(text) > 0 && c.lines <= topErrors && len(c.first[c.lines-1]) < maxText {
			c.first[c.lines-1] = append(c.first[c.lines-1], text...)
		}
		c.inLine = !ended
	}
	return nil
}
