package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/install"
)

func (a *app) install() *cobra.Command {
	var server install.Server
	var show bool
	cmd := &cobra.Command{
		Use:   "install [flags] " + strings.Join(install.Names(), "|"),
		Short: "Register the MCP server with a coding client",
		Long: `Register this program's MCP server with a client, for all of your projects.
A new entry is added by the client's own command, if that is on PATH. Otherwise the client's
file is edited, and all else in it is kept. PADDOCK_HOME is passed on, unless it is the default.`,
		Example: `  paddock install claude-code
  paddock install cursor --print
  paddock install codex --tools repl-mcp --name repl-mcp`,
		Args:      takes(1, 1),
		ValidArgs: install.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			client, err := install.Find(args[0])
			if err != nil {
				return err
			}
			if server.Tools != "" && !slices.Contains(toolsetNames(), server.Tools) {
				return fmt.Errorf("unknown tool set %q: use one of %s", server.Tools, strings.Join(toolsetNames(), ", "))
			}
			server.Program, err = stablePath()
			if err != nil {
				return err
			}
			home, err := config.CustomHome()
			if err != nil {
				return err
			}
			server.Home = string(home)
			if show {
				return a.showSnippet(client, server)
			}
			result, err := client.Register(cmd.Context(), server)
			if err != nil {
				return err
			}
			return a.reportInstall(client, server, result)
		},
	}
	cmd.Flags().StringVar(&server.Name, "name", "paddock", "the server's `name` in the client")
	toolsFlag(cmd, &server.Tools)
	cmd.Flags().BoolVar(&show, "print", false, "show the settings, and change nothing")
	return a.withJSON(cmd)
}

// stablePath names this program as PATH does, where that is a link: a package
// manager keeps the link, and deletes its target at the next upgrade.
func stablePath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if found, err := exec.LookPath(os.Args[0]); err == nil {
		ours, _ := os.Stat(self)
		if theirs, _ := os.Stat(found); os.SameFile(ours, theirs) {
			return filepath.Abs(found)
		}
	}
	return self, nil
}

func (a *app) showSnippet(client install.Client, server install.Server) error {
	path, err := client.File()
	if err != nil {
		return err
	}
	snippet, err := client.Snippet(server)
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(map[string]string{"file": path, "snippet": snippet})
	}
	fmt.Fprintf(os.Stderr, "Merge this into %s:\n", path)
	_, err = fmt.Print(snippet)
	return err
}

func (a *app) reportInstall(client install.Client, server install.Server, result install.Result) (err error) {
	if a.json {
		return printJSON(result)
	}
	if result.Warning != "" {
		defer fmt.Fprintln(os.Stderr, "paddock:", result.Warning)
	}
	switch restart := "Restart " + client.Title + " to use it."; {
	case result.Action == install.Unchanged:
		_, err = fmt.Printf("%s is registered already, in %s.\n", server.Name, result.File)
	case result.Action == install.Updated:
		_, err = fmt.Printf("Updated %s in %s. It was %q.\n%s\n", server.Name, result.File, result.Was, restart)
	case result.Ran != nil:
		_, err = fmt.Printf("Added %s by running %s.\n%s\n", server.Name, result.Ran[0], restart)
	default:
		_, err = fmt.Printf("Added %s to %s.\n%s\n", server.Name, result.File, restart)
	}
	return err
}
