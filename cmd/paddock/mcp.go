package main

import (
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/mcpserver"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/agentrepl"
	"github.com/paddock/paddock/internal/toolsets/pwshrepl"
	"github.com/paddock/paddock/internal/toolsets/replmcp"
	"github.com/paddock/paddock/platform"
)

func (a *app) mcp() *cobra.Command {
	var options mcpserver.Options
	var toolset string
	var noWeb bool
	var http httpFlags
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the MCP tools on stdin and stdout, or over HTTP",
		Long:    "Serve the MCP tools to one agent. Its sessions live in the daemon, and so survive this program.",
		Example: "  claude mcp add paddock -- paddock mcp\n  paddock mcp --linger 0\n  paddock mcp --http 8040\n  paddock mcp --tools repl-mcp",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			options.Tools, err = findToolset(toolset)
			if err != nil {
				return err
			}
			options.Local, err = local()
			if err != nil {
				return err
			}
			options.Local.NoWeb = noWeb
			if toolset != "" && options.Linger == nil {
				options.Linger = new(time.Duration) // Sessions end with the servers that these stand in for.
			}
			if http.given(cmd) {
				return http.serve(cmd.Context(), options)
			}
			// A call passes from goroutine to goroutine, and none has much to do. On one
			// thread, with no blocking read, each hand-over needs no system call.
			runtime.GOMAXPROCS(1)
			stdin, restore := platform.PolledStdin()
			defer restore()
			return mcpserver.ServeStdio(cmd.Context(), options, stdin, os.Stdout)
		},
	}
	cmd.Flags().Var(duration{&options.Linger}, "linger", "how long its sessions outlive it (default from config.toml, 30m; with --tools, 0)")
	toolsFlag(cmd, &toolset)
	cmd.Flags().BoolVar(&noWeb, "no-web-ui", false, "give no links to the browser terminal, and so open no port")
	http.add(cmd)
	return cmd
}

func toolsetNames() []string { return []string{"repl-mcp", "pwsh-repl", "agentrepl"} }

// findToolset returns the tools that --tools names, or Paddock's own for "".
func findToolset(name string) (func(*client.Client) (mcptool.Set, error), error) {
	switch name {
	case "":
		return mcpserver.PaddockTools, nil
	case "repl-mcp":
		return replmcp.New, nil
	case "pwsh-repl":
		return pwshrepl.New, nil
	case "agentrepl":
		return agentrepl.New, nil
	}
	return nil, fmt.Errorf("--tools is repl-mcp, pwsh-repl or agentrepl, not %q", name)
}

func toolsFlag(cmd *cobra.Command, set *string) {
	cmd.Flags().StringVar(set, "tools", "", "offer another server's tools, as the `SET` repl-mcp, pwsh-repl or agentrepl")
	_ = cmd.RegisterFlagCompletionFunc("tools", cobra.FixedCompletions(toolsetNames(), cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
}
