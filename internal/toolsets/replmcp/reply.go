package replmcp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

// jsonTool makes a tool whose reply is the call's fields as JSON, with those that every reply has.
func (t *toolset) jsonTool(call func(context.Context, mcptool.Arguments) (fields, error)) mcptool.Call {
	return func(ctx context.Context, a mcptool.Arguments) (string, error) {
		start := time.Now()
		reply, err := call(ctx, a)
		if err != nil {
			return "", err
		}
		reply["executionTime"] = time.Since(start).Milliseconds()
		if reply["success"] == nil {
			reply["success"] = true
		}
		if ignored := a.Ignored(); ignored != nil {
			warn(reply, "unknown arguments were ignored: "+render.OneLine(strings.Join(ignored, ", "), adapter.MaxLabel))
		}
		if (t.debug || a.Flag("debug")) && reply["debugLogs"] == nil {
			reply["debugLogs"] = t.debugLogs(t.find(a.Text("sessionId")))
		}
		return encode(reply), nil
	}
}

// A failure gives the fields of a tool that reports a problem in an ordinary reply, and not as an MCP error.
type failure func(problem string, a mcptool.Arguments) fields

func plainFailure(problem string, _ mcptool.Arguments) fields { return fields{"error": problem} }

func notDestroyed(problem string, _ mcptool.Arguments) fields {
	return fields{"error": problem, "message": problem}
}

func noCleanText(problem string, a mcptool.Arguments) fields {
	return fields{"error": problem, "cleanText": "", "fullText": a.Flag("fullText")}
}

// A sessionCall carries out a tool that takes sessionId.
type sessionCall func(context.Context, *replSession, mcptool.Arguments) (fields, error)

// started makes a call refuse a session that could not start.
func started(call sessionCall) sessionCall {
	return func(ctx context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
		if s.id == "" {
			return nil, fmt.Errorf("session %s has no active process: get_session_details says why", s.name)
		}
		return call(ctx, s, a)
	}
}

// onSession is jsonTool for a tool that takes sessionId. Without fail, a problem is an MCP error.
func (t *toolset) onSession(call sessionCall, fail failure) mcptool.Call {
	return mcptool.InOrder(mcptool.AnyTool, mcptool.MinPatience, t.jsonTool(func(ctx context.Context, a mcptool.Arguments) (reply fields, err error) {
		if s := t.find(a.Text("sessionId")); s != nil {
			reply, err = call(ctx, s, a)
		} else {
			err = fmt.Errorf("Session %s not found", render.OneLine(a.Text("sessionId"), 80)) //nolint:staticcheck // Clients compare this text.
		}
		if err == nil || fail == nil {
			return reply, err
		}
		reply = fail(err.Error(), a)
		reply["success"] = false
		return reply, nil
	}))
}

// warn adds to a reply's warning.
func warn(reply fields, warning string) {
	if earlier, ok := reply["warning"].(string); ok {
		warning = earlier + "; " + warning
	}
	reply["warning"] = warning
}

func encode(reply fields) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(reply) // Plain data cannot fail.
	return strings.TrimSuffix(text.String(), "\n")
}

// log records an event of s, or of the server if s is nil.
func (t *toolset) log(s *replSession, format string, args ...any) {
	event := logEntry{line: render.OneLine(fmt.Sprintf(format, args...), 300)}
	if s != nil {
		event = logEntry{s.name, "session " + s.name + " " + event.line}
	}
	event.line = timestamp(time.Now()) + ": " + event.line
	t.locked(func() { t.logs = append(t.logs[max(0, len(t.logs)+1-maxDebugLogs):], event) })
}

// debugLogs returns those of the last events that are about s, or all of them if s is nil.
func (t *toolset) debugLogs(s *replSession) []string {
	lines := []string{}
	t.locked(func() {
		for _, event := range t.logs {
			if s == nil || event.session == s.name {
				lines = append(lines, event.line)
			}
		}
	})
	return lines
}
