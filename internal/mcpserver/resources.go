package mcpserver

import (
	"context"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/paddock/paddock/internal/mcptool"
)

// addResource offers a resource or a template. The first one makes the server advertise resources.
func addResource(s *server.MCPServer, resource mcptool.Resource) {
	read := func(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		variables := map[string]string{}
		for name, value := range request.Params.Arguments {
			if parts, ok := value.([]string); ok { // A template's match is split at commas.
				variables[name] = strings.Join(parts, ",")
			}
		}
		text, err := resource.Read(ctx, variables)
		return []mcp.ResourceContents{mcp.TextResourceContents{URI: request.Params.URI, MIMEType: resource.MediaType, Text: text}}, err
	}
	if strings.Contains(resource.URI, "{") {
		s.AddResourceTemplate(mcp.NewResourceTemplate(resource.URI, resource.Name,
			mcp.WithTemplateDescription(resource.Description), mcp.WithTemplateMIMEType(resource.MediaType)), read)
		return
	}
	s.AddResource(mcp.Resource{URI: resource.URI, Name: resource.Name, Description: resource.Description, MIMEType: resource.MediaType}, read)
}

// addPrompt offers a prompt. The first one makes the server advertise prompts.
func addPrompt(s *server.MCPServer, prompt mcptool.Prompt) {
	declared := mcp.Prompt{Name: prompt.Name, Description: prompt.Description}
	for _, param := range prompt.Params {
		declared.Arguments = append(declared.Arguments, mcp.PromptArgument{Name: param.Name, Description: param.Help, Required: param.Required})
	}
	s.AddPrompt(declared, func(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		for _, param := range prompt.Params {
			if param.Required && request.Params.Arguments[param.Name] == "" {
				return nil, fmt.Errorf("the prompt %s needs the argument %s", prompt.Name, param.Name)
			}
		}
		message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(prompt.Text(request.Params.Arguments)))
		return mcp.NewGetPromptResult(prompt.Description, []mcp.PromptMessage{message}), nil
	})
}
