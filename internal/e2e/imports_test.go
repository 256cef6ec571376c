package e2e

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/paddock/paddock/"

func goList(t *testing.T, goos string, args ...string) string {
	if os.Getenv(binaryVariable) != "" {
		t.Skip("these tests were given a binary, and may be away from the source")
	}
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Env = append(os.Environ(), "GOOS="+goos)
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(out), module, "")
}

func TestImportGraph(t *testing.T) {
	t.Parallel()
	allowed := map[string]string{
		"signals":                        "",
		"platform":                       "signals",
		"internal/conceal":               "",
		"internal/terminal":              "",
		"internal/terminal/terminaltest": "",
		"internal/literals":              "",
		"internal/logstore":              "internal/literals internal/terminal",
		"internal/digest":                "internal/literals",
		"internal/tomlfile":              "",
		"internal/agentblocks":           "internal/digest internal/psmodules",
		"internal/loraxmod":              "internal/psmodules",
		"internal/psmodules":             "",
		"internal/install":               "internal/tomlfile",
		"internal/config":                "internal/digest internal/tomlfile platform",
		"presets":                        "internal/tomlfile",
		"supervisor":                     "signals platform internal/conceal internal/terminal internal/logstore internal/problem",
		"internal/traces":                "",
		"internal/stack":                 "signals platform supervisor internal/problem internal/repls internal/stack/plan",
		"internal/stack/plan":            "",
		"internal/picture":               "supervisor",
		"internal/problem":               "",
		"internal/repls":                 "platform presets repl supervisor internal/agentblocks internal/loraxmod internal/psmodules internal/config internal/problem internal/render",
		"internal/reading":               "supervisor internal/api internal/digest internal/logstore internal/traces",
		"repl":                           "internal/traces signals platform internal/terminal internal/logstore supervisor presets internal/problem",
		"webterm":                        "signals supervisor internal/digest internal/logstore internal/reading",
		"internal/api":                   "",
		"internal/news":                  "signals supervisor internal/api",
		"internal/news/inbox":            "internal/api",
		"internal/render":                "internal/api",
		"internal/client":                "platform internal/api internal/config internal/news/inbox internal/render",
		"internal/mcptool":               "internal/config",
		"internal/mcpserver":             "platform internal/api internal/client internal/render internal/mcptool github.com/mark3labs/mcp-go",
		"internal/toolsets/adapter":      "internal/api internal/client internal/render internal/mcptool",
		"internal/toolsets/replmcp":      "internal/api internal/client internal/render internal/mcptool internal/toolsets/adapter",
		"internal/toolsets/pwshrepl":     "internal/api internal/client internal/render internal/mcptool internal/toolsets/adapter internal/config",
		"internal/toolsets/agentrepl":    "internal/api internal/client internal/render internal/mcptool internal/toolsets/adapter",
		"internal/daemon":                "internal/news signals platform internal/terminal internal/logstore supervisor presets repl webterm internal/api internal/render internal/config internal/digest internal/reading internal/traces internal/repls internal/stack internal/stack/plan internal/problem internal/picture",
		"internal/doctor":                "platform presets repl internal/api internal/client internal/config internal/render",
		"internal/syntax":                "",
		"internal/syntax/syntaxtest":     "internal/syntax",
		"internal/syntax/diff":           "internal/syntax",
		"cmd/paddock-syntax":             "internal/syntax internal/syntax/diff",
		"internal/testkit":               "platform",
		"internal/apicheck":              "",
		"internal/bench":                 "internal/terminal",
		"internal/e2e":                   "",
	}
	for _, goos := range []string{"linux", "darwin", "windows"} {
		for line := range strings.Lines(goList(t, goos, "-f", `{{.ImportPath}}{{range .Imports}} {{.}}{{end}}`, module+"...")) {
			words := strings.Fields(line)
			name, _, _ := strings.Cut(words[0], "/internal/") // a package's own parts count as it
			rule, known := allowed[name]
			if !known && name != "cmd/paddock" {
				t.Errorf("package %s has no place in the graph", name)
			}
			for _, imported := range words[1:] {
				imported, _, _ = strings.Cut(imported, "/internal/")
				if strings.HasPrefix(imported, "github.com/mark3labs/mcp-go") {
					imported = "github.com/mark3labs/mcp-go"
				} else if _, ours := allowed[imported]; !ours || imported == name || (name == "cmd/paddock" && imported != "internal/testkit" && !strings.HasPrefix(imported, "internal/syntax")) {
					continue
				}
				if !slices.Contains(strings.Fields(rule), imported) {
					t.Errorf("on %s, %s imports %s", goos, words[0], imported)
				}
			}
		}
	}
}

// The keeper starts quickly only while it is initialised before these.
func TestKeeperImportsStayLean(t *testing.T) {
	t.Parallel()
	for name := range strings.FieldsSeq(goList(t, "linux", "-deps", module+"platform/internal/keeper")) {
		if name == "fmt" || name == "reflect" || name == "strings" {
			t.Errorf("the keeper depends on %s", name)
		}
	}
}
