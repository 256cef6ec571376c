package install

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Client is a program that can use MCP servers.
type Client struct {
	Name, Title string

	// file finds the settings that apply to all of the user's projects.
	file   func() (string, error)
	format format
	// table is the key that holds the servers. Typed entries say "type": "stdio".
	table string
	typed bool
	// add gives the client's own command for a new entry. It may be nil.
	add func(Server) []string
}

// Clients lists those that Paddock can register with.
func Clients() []Client {
	return []Client{{
		Name: "claude-code", Title: "Claude Code", format: jsonFormat{}, table: "mcpServers", typed: true,
		file: below(variableOr("CLAUDE_CONFIG_DIR", os.UserHomeDir), ".claude.json"),
		add: func(s Server) []string {
			return []string{"claude", "mcp", "add-json", "--scope", "user", s.Name, marshal(s.entry(true), "")}
		},
	}, {
		Name: "claude-desktop", Title: "Claude Desktop", format: jsonFormat{}, table: "mcpServers",
		file: claudeDesktopFile,
	}, {
		Name: "codex", Title: "Codex", format: tomlFormat{}, table: "mcp_servers",
		file: below(variableOr("CODEX_HOME", below(os.UserHomeDir, ".codex")), "config.toml"),
		add: func(s Server) []string {
			return slices.Concat([]string{"codex", "mcp", "add", s.Name}, envFlag(s), []string{"--", s.Program}, s.args(nil))
		},
	}, {
		Name: "cursor", Title: "Cursor", format: jsonFormat{}, table: "mcpServers", typed: true,
		file: below(os.UserHomeDir, ".cursor", "mcp.json"),
	}, {
		Name: "vscode", Title: "VS Code", format: jsonFormat{}, table: "servers", typed: true,
		file: below(os.UserConfigDir, "Code", "User", "mcp.json"),
		add: func(s Server) []string {
			named := s.entry(true)
			named.Name = s.Name
			return []string{"code", "--add-mcp", marshal(named, "")}
		},
	}, {
		Name: "gemini", Title: "Gemini CLI", format: jsonFormat{}, table: "mcpServers",
		file: below(variableOr("GEMINI_CLI_HOME", os.UserHomeDir), ".gemini", "settings.json"),
		add: func(s Server) []string {
			return slices.Concat([]string{"gemini", "mcp", "add", "--scope", "user"}, envFlag(s), []string{s.Name, s.Program, "--"}, s.args(nil))
		},
	}}
}

// Names lists the names of Clients.
func Names() (names []string) {
	for _, c := range Clients() {
		names = append(names, c.Name)
	}
	return names
}

// Find returns the client of that name.
func Find(name string) (Client, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return Clients()[i], nil
	}
	return Client{}, fmt.Errorf("unknown client %q: use one of %s", name, strings.Join(Names(), ", "))
}

// File is the path of the client's settings, which need not exist.
func (c Client) File() (string, error) {
	path, err := c.file()
	if err != nil {
		return "", fmt.Errorf("cannot find the settings of %s: %w", c.Title, err)
	}
	return filepath.Abs(path)
}

func envFlag(s Server) []string {
	if s.Home == "" {
		return nil
	}
	return []string{"--env", homeVariable + "=" + s.Home}
}

func below(folder func() (string, error), parts ...string) func() (string, error) {
	return func() (string, error) {
		dir, err := folder()
		return filepath.Join(dir, filepath.Join(parts...)), err
	}
}

func variableOr(name string, fallback func() (string, error)) func() (string, error) {
	return func() (string, error) {
		if dir := os.Getenv(name); dir != "" {
			return dir, nil
		}
		return fallback()
	}
}

// claudeDesktopFile allows for the packaged app on Windows, which has a view of
// %APPDATA% of its own: a file in the package's folder hides the usual one.
func claudeDesktopFile() (string, error) {
	const name = "claude_desktop_config.json"
	usual, err := below(os.UserConfigDir, "Claude", name)()
	local := os.Getenv("LOCALAPPDATA")
	if local == "" {
		return usual, err
	}
	const packaged = "Packages/Claude_*/LocalCache/Roaming/Claude"
	if files, _ := fs.Glob(os.DirFS(local), packaged+"/"+name); files != nil { // The pattern is valid.
		return filepath.Join(local, files[0]), nil
	}
	if _, missing := os.Stat(usual); missing != nil {
		if folders, _ := fs.Glob(os.DirFS(local), packaged); folders != nil {
			return filepath.Join(local, folders[0], name), nil
		}
	}
	return usual, err
}
