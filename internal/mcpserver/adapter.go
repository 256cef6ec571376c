package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
)

// An adapter is the calls that the toolsets of other servers have in common.
type adapter struct{ *client.Client }

// open starts a REPL of its own and waits for its prompt. It returns the id of one
// that was started even with an error.
func (c adapter) open(ctx context.Context, preset string, start api.Start, patience time.Duration) (id string, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	limit := time.AfterFunc(api.Forever, cancel)
	defer limit.Stop()
	_, err = c.Eval(ctx, api.EvalRequest{Start: start, Preset: preset, New: true, Open: true}, &client.Stream{
		Output: func(_ api.FrameKind, data []byte) error {
			id = string(data)
			limit.Reset(patience)
			return nil
		},
	})
	if err != nil && !limit.Stop() {
		err = &api.Error{Kind: api.Busy, Message: fmt.Sprintf("session %s is still starting", id)}
	}
	return id, err
}

// describe does not count as using the session.
func (c adapter) describe(ctx context.Context, id string) (api.Session, error) {
	listing, err := c.List(ctx, api.ListRequest{Target: api.Target{ID: id}, Brief: true})
	if err != nil {
		return api.Session{}, err
	}
	return listing.Sessions[0], nil
}

// end stops a session, even for a call that has been cancelled.
func (c adapter) end(ctx context.Context, id string) (api.Reply, error) {
	reply, err := c.Stop(context.WithoutCancel(ctx), api.StopRequest{Target: api.Target{ID: id}, Grace: api.DefaultGrace})
	if isKind(err, api.NoSession) {
		err = nil // it has ended, and its record has gone too
	}
	return reply, err
}

func isKind(err error, kind string) bool {
	failure, ok := errors.AsType[*api.Error](err)
	return ok && failure.Kind == kind
}

func failed(status api.Status) bool {
	return status.State != api.Done || (status.Exit != nil && *status.Exit != 0)
}

// outputOf is a reply's output. Where that names Paddock's read tool, which these
// clients lack, it names the way given: a template of $id, $line and $stream.
func outputOf(reply api.Reply, way string) string {
	text := reply.Output
	if reply.Omitted > 0 {
		read := regexp.MustCompile(`to see them: read id=(?<id>` + regexp.QuoteMeta(reply.ID) + `) from=(?<line>\d+)(?: stream=\w+)?`)
		text = read.ReplaceAllString(text, "to see them: "+way)
	}
	return strings.TrimSuffix(text, "\n")
}

// byCommandLine is a way for outputOf.
const byCommandLine = "paddock logs $id --from $line"

// joinLines puts each part that says something on lines of its own.
func joinLines(parts ...string) string {
	var lines []string
	for _, part := range parts {
		if part != "" {
			lines = append(lines, strings.TrimSuffix(part, "\n"))
		}
	}
	return strings.Join(lines, "\n")
}

// aftermath tells in words what a status says besides the command's own end.
func aftermath(status api.Status) string {
	var notes []string
	if status.Restarted {
		notes = append(notes, "[The session was restarted, so its earlier variables are gone.]")
	}
	if status.State == api.Exited || status.State == api.Stopped || status.State == api.Lost {
		notes = append(notes, fmt.Sprintf("[The session has ended (%s). The next call starts it afresh.]", outcome(status)))
	}
	if status.Survivors != nil {
		notes = append(notes, fmt.Sprintf("[These processes could not be ended: %v]", status.Survivors))
	}
	if status.Warning != "" {
		notes = append(notes, "["+status.Warning+"]")
	}
	return joinLines(notes...)
}

func outcome(status api.Status) string {
	if status.Exit != nil {
		return fmt.Sprintf("exit code %d", *status.Exit)
	}
	return status.State
}

// A turn is a lock whose waiters can give up.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) release() { <-t }
