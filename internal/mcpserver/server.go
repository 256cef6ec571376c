// Package mcpserver offers package api's operations as MCP tools. It only
// translates: a tool checks its arguments (arguments.go), makes calls, and words
// the reply.
package mcpserver

import (
	"context"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/paddock/paddock/internal/client"
)

// Options configure a server.
type Options struct {
	Local client.Local
	// Linger is how long sessions outlive the client, or nil for the configured time.
	Linger *time.Duration
	// Tools names another server whose tools replace Paddock's own, or is "".
	Tools string
}

// toolset returns the tools for one client, whose calls go through c.
func (o Options) toolset(c *client.Client) (toolset, error) {
	switch o.Tools {
	case "":
		return paddockTools(c), nil
	case "repl-mcp":
		return replMCPTools(c, !o.Local.NoWeb), nil
	case "pwsh-repl":
		return pwshREPLTools(c)
	case "agentrepl":
		return agentREPLTools(c, !o.Local.NoWeb)
	}
	return toolset{}, fmt.Errorf("--tools is repl-mcp, pwsh-repl or agentrepl, not %q", o.Tools)
}

// A toolset is the tools that one client sees.
type toolset struct {
	instructions string
	tools        []tool
	// leave, if set, undoes what the tools did outside their sessions.
	leave func()
}

// close is called when the client has gone.
func (s toolset) close() {
	if s.leave != nil {
		s.leave()
	}
}

// A toolCall's error is a call that could not be carried out.
type toolCall = func(context.Context, arguments) (string, error)

type tool struct {
	name, description string
	params            []param
	readOnly          bool
	call              toolCall
	// refusal, if set, words an error, given the arguments if they passed their
	// check, and how long the call took.
	refusal func(error, arguments, time.Duration) string
}

func newServer(version string, set toolset) *server.MCPServer {
	s := server.NewMCPServer("paddock", version,
		server.WithToolCapabilities(false), server.WithInstructions(set.instructions), server.WithRecovery())
	for _, t := range set.tools {
		declared := mcp.NewToolWithRawSchema(t.name, t.description, schemaOf(t.params))
		if t.readOnly {
			declared.Annotations.ReadOnlyHint = &t.readOnly
		}
		s.AddTool(declared, t.handle)
	}
	return s
}

func (t tool) handle(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		defer reportProgress(ctx, meta.ProgressToken)()
	}
	start := time.Now()
	args, err := check("", t.params, request.Params.Arguments)
	var text string
	if err == nil {
		text, err = t.call(ctx, args)
	}
	if err != nil && t.refusal != nil {
		return mcp.NewToolResultError(t.refusal(err, args, time.Since(start))), nil
	} else if err != nil {
		return mcp.NewToolResultError(err.Error()), nil
	}
	return mcp.NewToolResultText(text), nil
}

// progressInterval is well inside the time after which clients give up on a call.
const progressInterval = 2 * time.Second

// notifierKey holds a transport's way to send a notification at once. mcp-go's
// own is queued, and can arrive after the result.
type notifierKey struct{}

// reportProgress sends notifications until stop returns.
func reportProgress(ctx context.Context, token mcp.ProgressToken) (stop func()) {
	const method = "notifications/progress"
	notify, ok := ctx.Value(notifierKey{}).(func(method string, params map[string]any))
	if !ok {
		notify = func(method string, params map[string]any) {
			_ = server.ServerFromContext(ctx).SendNotificationToClient(ctx, method, params) // the result matters, not these
		}
	}
	start, done, stopped := time.Now(), make(chan struct{}), make(chan struct{})
	timer := time.AfterFunc(progressInterval, func() {
		defer close(stopped)
		for {
			waited := time.Since(start).Round(time.Second)
			notify(method, map[string]any{"progressToken": token, "progress": waited.Seconds(), "message": fmt.Sprintf("waiting for %v", waited)})
			select {
			case <-done:
				return
			case <-time.After(progressInterval):
			}
		}
	})
	return func() {
		if close(done); !timer.Stop() {
			<-stopped
		}
	}
}
