// Package mcpserver serves a set of MCP tools on stdio (stdio.go) or over HTTP
// (http.go), and has Paddock's own set (tools.go). It only translates: a tool checks
// its arguments, makes package api's calls, and words the reply.
package mcpserver

import (
	"context"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
)

// Options configure a server.
type Options struct {
	Local client.Local
	// Linger is how long sessions outlive the client, or nil for the configured time.
	Linger *time.Duration
	// Tools returns the tools for one MCP client, whose calls go through the given client.
	Tools func(*client.Client) (mcptool.Set, error)
}

// open returns the tools for a new MCP client, and a function to call when it has gone.
func (o Options) open() (set mcptool.Set, release func(), err error) {
	daemon := client.NewAgentClient(o.Local, o.Linger)
	set, err = o.Tools(daemon)
	if err != nil {
		daemon.Close()
		return set, nil, err
	}
	return set, func() {
		if set.Close != nil {
			set.Close()
		}
		daemon.Close()
	}, nil
}

func newServer(version string, set mcptool.Set) *server.MCPServer {
	s := server.NewMCPServer("paddock", version,
		server.WithToolCapabilities(false), server.WithInstructions(set.Instructions), server.WithRecovery())
	for _, tool := range set.Tools {
		declared := mcp.NewToolWithRawSchema(tool.Name, tool.Description, tool.Schema())
		declared.Annotations = annotations(tool)
		s.AddTool(declared, func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			text, images, failed := callTool(ctx, tool, request)
			if set.News != nil && ctx.Err() == nil { // A cancelled call gets no reply.
				text = render.WithNews(text, set.News())
			}
			return toolResult(text, images, failed), nil
		})
	}
	for _, resource := range set.Resources {
		addResource(s, resource)
	}
	for _, prompt := range set.Prompts {
		addPrompt(s, prompt)
	}
	return s
}

// annotations has the title, because clients of every protocol version look for it there. MCP
// gives the destructive and idempotent hints no meaning for a tool that only reads.
func annotations(tool mcptool.Tool) mcp.ToolAnnotation {
	hints := mcp.ToolAnnotation{Title: tool.Title}
	switch tool.Effect {
	case mcptool.Undeclared:
	case mcptool.ReadOnly:
		hints.ReadOnlyHint = new(true)
	case mcptool.Destructive, mcptool.Idempotent:
		hints.DestructiveHint, hints.IdempotentHint = new(true), new(tool.Effect == mcptool.Idempotent)
	}
	return hints
}

// callTool gives every failure as a tool's error, which a model gets to see.
func callTool(ctx context.Context, tool mcptool.Tool, request mcp.CallToolRequest) (text string, images []mcptool.Image, failed bool) {
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		defer reportProgress(ctx, meta.ProgressToken)()
	}
	start := time.Now()
	args, err := tool.Check(argumentsOf(tool, request))
	if err == nil {
		text, images, err = tool.CarryOut(ctx, args)
	}
	switch {
	case err == nil:
		return text, images, false
	case tool.Refusal != nil:
		return tool.Refusal(err, args, time.Since(start)), nil, true
	}
	return err.Error(), nil, true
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
			_ = server.ServerFromContext(ctx).SendNotificationToClient(ctx, method, params) // A lost notification does no harm.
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
		close(done)
		if !timer.Stop() {
			<-stopped
		}
	}
}
