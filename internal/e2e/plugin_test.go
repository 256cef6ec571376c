package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// Claude Code keeps its copy of a plugin until the version changes. A change to the plugin
// adds a row here with a new version, and leaves the earlier rows as they are.
var pluginVersions = []struct{ version, digest string }{
	{"1.0.0", "f7039be7c82d1e79"},
	{"1.1.0", "6abd8c1d0919be26"},
	{"1.2.0", "d1d97a5d7c9d7de3"},
}

func TestPluginVersionFollowsItsFiles(t *testing.T) {
	plugin := os.DirFS("../../plugin")
	hash := sha256.New()
	err := fs.WalkDir(plugin, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == ".DS_Store" {
			return err
		}
		data, err := fs.ReadFile(plugin, name)
		fmt.Fprintf(hash, "%s %d\n%s", name, len(data), data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	var manifest struct{ Version string }
	data, _ := fs.ReadFile(plugin, ".claude-plugin/plugin.json")
	if err := json.Unmarshal(data, &manifest); err != nil || !regexp.MustCompile(`^\d+\.\d+\.\d+$`).MatchString(manifest.Version) {
		t.Fatalf("plugin.json needs a version such as 1.2.0, not %q: %v", manifest.Version, err)
	}
	digest, latest := fmt.Sprintf("%.8x", hash.Sum(nil)), pluginVersions[len(pluginVersions)-1]
	if manifest.Version == latest.version && digest != latest.digest {
		t.Fatalf("the plugin has changed since %s: raise the version in plugin.json", latest.version)
	}
	if manifest.Version != latest.version {
		t.Fatalf("add {%q, %q} to pluginVersions", manifest.Version, digest)
	}
	for _, earlier := range pluginVersions[:len(pluginVersions)-1] {
		if earlier.version == latest.version {
			t.Errorf("version %s is used twice", latest.version)
		}
	}
}

// TestPlugin starts the plugin's server, and holds each `tool(argument="value")`
// in the plugin's prompts against that server's schemas.
func TestPlugin(t *testing.T) {
	p := newPaddock(t)
	const root = "../../plugin/"
	var manifest struct{ Name string }
	var market struct {
		Name, Description string
		Owner             struct{ Name string }
		Plugins           []struct{ Name, Source, Version string }
	}
	var settings struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	for file, into := range map[string]any{".claude-plugin/plugin.json": &manifest, ".claude-plugin/marketplace.json": &market, ".mcp.json": &settings} {
		if data, _ := os.ReadFile(root + file); json.Unmarshal(data, into) != nil {
			t.Fatalf("%s is missing, or is not JSON", file)
		}
	}
	server := settings.MCPServers["paddock"]
	if market.Name == "" || market.Owner.Name == "" || market.Plugins[0].Name != manifest.Name || market.Plugins[0].Source != "./" ||
		server.Command != "paddock" || server.Args[0] != "mcp" {
		t.Fatalf("%+v\n%+v\n%+v", manifest, market, settings)
	}
	if market.Description == "" || market.Plugins[0].Version != "" {
		t.Errorf("the marketplace needs a description, and leaves the version to plugin.json: %+v", market)
	}
	type schema struct {
		Properties map[string]struct{ Enum []string }
		Required   []string
	}
	schemas := map[string]schema{}
	for tool, err := range p.agent(server.Args[1:]...).Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		var s schema
		data, _ := json.Marshal(tool.InputSchema)
		_ = json.Unmarshal(data, &s)
		schemas[tool.Name] = s
	}

	for _, file := range []string{"commands/reset.md", "commands/info.md", "commands/pkg.md", "commands/activate.md", "skills/sessions/SKILL.md"} {
		data, _ := os.ReadFile(root + file)
		head, body, _ := strings.Cut(string(data), "\n---\n")
		var front map[string]any
		if err := yaml.Unmarshal([]byte(head), &front); err != nil || !strings.HasPrefix(head, "---\n") || front["description"] == nil {
			t.Fatalf("%s needs front matter with a description: %v", file, err)
		}
		var used []string
		for _, call := range regexp.MustCompile("`(\\w+)\\((.*?)\\)`").FindAllStringSubmatch(body, -1) {
			tool, exists := schemas[call[1]]
			missing := slices.Clone(tool.Required)
			for _, argument := range strings.Fields(strings.ReplaceAll(call[2], ",", " ")) {
				name, value, _ := strings.Cut(argument, "=")
				property, known := tool.Properties[name]
				exists = exists && known && (property.Enum == nil || slices.Contains(property.Enum, strings.Trim(value, `"`)))
				missing = slices.DeleteFunc(missing, func(required string) bool { return required == name })
			}
			if !exists || len(missing) > 0 {
				t.Errorf("%s: the server would refuse %s", file, call[0])
			}
			used = append(used, "mcp__plugin_"+manifest.Name+"_paddock__"+call[1])
		}
		slices.Sort(used)
		key, want := "allowed-tools", strings.Join(slices.Compact(used), ", ")
		if filepath.Base(file) == "SKILL.md" {
			key, want = "name", filepath.Base(filepath.Dir(file))
		}
		if used == nil || front[key] != want {
			t.Errorf("%s calls %v: want %s: %s", file, used, key, want)
		}
	}
}
