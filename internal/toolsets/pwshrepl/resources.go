package pwshrepl

import (
	"context"
	_ "embed" // for the PowerShell sources
	"fmt"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

//go:embed mode-callback.md
var modeCallback string

//go:embed workflows.md
var workflows string

func (t *toolset) resources() []mcptool.Resource {
	const markdown = "text/markdown"
	return []mcptool.Resource{
		{URI: "pwsh_mcp://modules", Name: "get_modules", Description: "The modules that a session starts with", MediaType: markdown, Read: t.helpPage("List")},
		{URI: "pwsh_mcp://modules/{moduleName}", Name: "get_module_info", Description: "A module's commands, a line each", MediaType: markdown, Read: t.helpPage("Overview")},
		{URI: "pwsh_mcp://functions/{moduleName}", Name: "get_module_functions", Description: "The syntax and parameters of a module's commands", MediaType: markdown, Read: t.helpPage("Functions")},
		{URI: "pwsh_mcp://examples/{moduleName}", Name: "get_module_examples", Description: "The examples in a module's help", MediaType: markdown, Read: t.helpPage("Examples")},
		{URI: "pwsh_mcp://mode-callback", Name: "get_mode_callback_pattern", Description: "How to call a function with mode and kwargs", MediaType: markdown, Read: fixedPage(modeCallback)},
		{URI: "pwsh_mcp://workflows", Name: "get_workflows", Description: "Recipes for builds, logs and background processes", MediaType: markdown, Read: fixedPage(workflows)},
	}
}

type pageReader = func(context.Context, map[string]string) (string, error)

func fixedPage(text string) pageReader {
	return func(context.Context, map[string]string) (string, error) { return text, nil }
}

// helpPage has a PowerShell of its own write a page of resources.ps1, so that no session is held up.
func (t *toolset) helpPage(page string) pageReader {
	return func(ctx context.Context, variables map[string]string) (string, error) {
		values := fields{"Page": page, "Name": variables["moduleName"], "Modules": configuredModules(), "OwnModules": ownModules()}
		var text, problems strings.Builder
		streams := map[api.FrameKind]*strings.Builder{api.FrameStdout: &text, api.FrameStderr: &problems}
		reply, err := t.runPowerShell(ctx, api.RunRequest{
			Start: api.Start{Timeout: new(2 * time.Minute)}, Waiting: api.Waiting{Wait: api.Forever, Whole: true},
			Command: scriptCallOf(resourcesScript, values),
		}, &client.Stream{Output: func(kind api.FrameKind, data []byte) error {
			if target := streams[kind]; target != nil {
				target.Write(data)
			}
			return nil
		}})
		if err == nil && adapter.Failed(reply.Status) {
			err = fmt.Errorf("PowerShell could not read the modules' help (%s): %s", adapter.Outcome(reply.Status), adapter.Clip(problems.String()))
		}
		return text.String(), err
	}
}
