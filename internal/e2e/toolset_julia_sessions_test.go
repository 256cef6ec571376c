//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock/paddock/internal/testkit"
)

// juliaResource reads one of the agentrepl set's resources.
func (a *agent) juliaResource(path string) reply {
	a.t.Helper()
	result, err := a.ReadResource(a.t.Context(), &mcp.ReadResourceParams{URI: "agentrepl://" + path})
	if err != nil {
		a.t.Fatal(err)
	}
	return reply{t: a.t, asked: path, text: result.Contents[0].Text}
}

func TestAgentREPLNamedSessionsAndRevise(t *testing.T) {
	testkit.Need(t, "julia")
	p := newPaddock(t).withJuliaCache()
	standIn, err := os.ReadFile("testdata/Revise.jl")
	if err != nil {
		t.Fatal(err)
	}
	p.write("app/src/Revise.jl", "__precompile__(false)\n"+string(standIn))
	p.write("app/Project.toml", "name = \"Revise\"\nuuid = \"295af30f-e4ad-537b-8983-00126c2a3abe\"\n")
	p.env = append(p.env, "JULIA_REPL_PROJECT=app", "JULIA_REPL_AUDIT_DIR=audit", "JULIA_REPL_OUTPUT_FORMAT=markdown", "JULIA_REPL_LOG=viewer.log")
	a := p.agent("--tools", "agentrepl")
	session := func(action, name string) reply {
		t.Helper()
		return a.call("session", args{"action": action, "name": name})
	}
	revise := func(action, path string) reply {
		t.Helper()
		return a.call("revise", args{"action": action, "path": path})
	}

	session("list", "").has("No sessions")
	a.juliaResource("sessions").says(`{"current":null,"sessions":[]}`)
	a.julia("mine = [1, 2]").says("julia> ```julia\n       mine = [1, 2]\n       ```\n\n[1, 2]")
	session("create", "").isRefused("'name' parameter is required")
	session("create", "../side").has("Session '../side' created")
	session("list", "").has(" * ../side — not spawned, app, no Revise (", "\n   default — pid ", "app, Revise (")
	a.julia("@isdefined mine").has("\n\nfalse")
	if listing := p.cli("ls").stdout; !strings.Contains(listing, "julia-default-") || !strings.Contains(listing, "julia-../side-") {
		t.Errorf("a person cannot tell the sessions apart: %s", listing)
	}

	// A call holds up only those of its own session: this one ends by what another session does.
	log, held := filepath.Join(p.folder, "viewer.log"), make(chan reply, 1)
	go func() { held <- a.julia(`println("held ", "up"); while !isfile("go"); sleep(0.02); end; 7`) }()
	testkit.Eventually(t, "the call is under way", func() bool { return fileHas(log, "held up") })
	a.call("eval", args{"code": `touch("go"); mine`, "session": "default"}).has("\n\n[1, 2]")
	(<-held).has("held up\n7")
	if !fileHas(log, "# session ../side\n\njulia> @isdefined mine") || !fileHas(log, "# session default\n\njulia> touch(") {
		t.Error("the viewer's log should say which session each call is in")
	}

	a.call("eval", args{"code": "@isdefined mine", "session": "default", "ephemeral": true}).has("\n\nfalse")
	a.call("info", args{"session": "other"}).isRefused("Session 'other' does not exist", "../side, default")
	a.juliaResource("sessions").has(`"current":"../side"`, `"is_current":false,"name":"default"`).lacks("ephemeral")
	if logs, _ := filepath.Glob(filepath.Join(p.folder, "audit", "*side_*.log")); len(logs) != 1 {
		t.Errorf("want the session's audit log inside the folder, not %q", logs)
	}
	session("switch", "default").has("Switched to session 'default'.", "Revise.jl: loaded")
	session("destroy", "../side").says("Session '../side' destroyed.\nCurrent session: default")
	if listing := p.cli("ls", "--json").stdout; strings.Count(strings.ReplaceAll(listing, " ", ""), `"live":true`) != 1 {
		t.Errorf("only the default session should be left: %s", listing)
	}

	a.juliaResource("session/variables").says(`{"session":"default","variables":[{"name":"mine","size":"length=2","type":"Vector{Int64}"}]}`)
	a.juliaResource("session/info").has(`"eval_count":2`, `"julia_version":"1.`, `"revise_loaded":true`)
	a.juliaResource("session/project").has(`"manifest_present":false`, `"project_toml":"name = \"Revise\"`)
	a.juliaResource("session/log").has(`"audit_enabled":true`, `"--- result ---","[1, 2]"`)
	prompt, err := a.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "julia-debug-error", Arguments: map[string]string{"code": "f(1)", "error": "no f"}})
	if err != nil {
		t.Fatal(err)
	}
	reply{t: t, text: prompt.Messages[0].Content.(*mcp.TextContent).Text}.has("```julia\nf(1)\n```", "no f")

	script, other := p.write("script.jl", "edited() = 1"), p.write("other.jl", "")
	revise("includet", "").isRefused("'path' parameter is required")
	revise("includet", "missing.jl").isRefused("there is no file")
	revise("includet", p.write("broken.jl", `error("no ", "good")`)).isRefused("Error: ", "no good")
	revise("includet", "script.jl").has("Included and tracking 'script.jl'")
	revise("track", "other.jl").has("Now tracking 'other.jl'")
	revise("status", "").says("Revise.jl Status (session: default):\nWatched packages: Main\nTracked files: 2 files\n  - " + other + "\n  - " + script)
	p.write("script.jl", "edited() = 2")
	revise("revise", "").has("Revise completed")
	a.julia("edited()").has("\n\n2")
	p.write("script.jl", "edited( = 3")
	revise("revise", "").isRefused("Error: ", "ParseError")

	// A process that has ended is replaced by one that is just as ready.
	a.julia(`println(stderr, "last words"); exit(3)`).has("[stderr]\nlast words", "exit code 3")
	a.julia("(nameof(Revise), @isdefined mine)").has("\n\n(:Revise, false)", "restarted")

	_ = a.Close()
	testkit.Eventually(t, "the sessions end with their client", func() bool { return len(p.liveSessions()) == 0 })
}
