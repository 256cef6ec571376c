//go:build unix

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock/paddock/internal/testkit"
)

func (a *agent) julia(code string) reply {
	a.t.Helper()
	return a.call("eval", args{"code": code})
}

func fileHas(path, text string) bool {
	data, _ := os.ReadFile(path)
	return strings.Contains(string(data), text)
}

func TestAgentREPLSession(t *testing.T) {
	testkit.Need(t, "julia")
	p := newPaddock(t).withJuliaCache()
	first, second := filepath.Dir(p.write("first/Project.toml", "")), filepath.Dir(p.write("it's $second/file", ""))
	log := filepath.Join(p.folder, "logs", "julia.log")
	p.env = append(p.env, "JULIA_REPL_PROJECT=first", "JULIA_REPL_VIEWER=file", "JULIA_REPL_LOG="+log)
	a := p.agent("--tools", "agentrepl")

	a.julia(`println("hi"); kept = 41`).says("julia> println(\"hi\"); kept = 41\n\nhi\n41")
	if !fileHas(log, "julia> println(\"hi\"); kept = 41\nhi\n\n=> 41\n") {
		t.Error("the log lacks the call")
	}
	a.julia("function one_more(n)\r\n  n + 1\nend\n").has("\n         n + 1\n       end\n\none_more (generic function with 1 method)")
	for code, want := range map[string]string{
		`collect(1:999);`:                        "499, 500, 501",
		`nothing`:                                "\n\nnothing",
		`"\$ \\ é"`:                              "\n\n" + `"\$ \\ é"`,
		`print(stderr, "b"); print("a\n=> "); 1`: "\n\na\n=> \n[stderr]\nb\n1",
		`(nameof(Pkg), myid())`:                  "\n\n(:Pkg, 1)",
		`for _ in 1:1; kept += 0; end; kept`:     "\n\n41",
		`1 +`:                                    "\n\nLoadError: ParseError",
	} {
		a.julia(code).has(want)
	}
	a.julia("redirect_stdout(devnull); 1")
	a.julia(`print("still ", "heard")`).has("still heard")
	a.call("eval", args{"code": "struct Mute <: Exception end; Base.showerror(::IO, ::Mute) = error(); throw(Mute())", "isolated": true}).
		has("\n\nLoadError: ", "Mute (its showerror")
	a.call("eval", args{"code": "6 * 7", "colour": true}).has("\n\n42\n", "ignored: colour")
	a.call("info", nil).has("Julia Version: 1.", "Active Project: "+first+"\nUser Variables: kept, one_more\nLoaded Modules: ", "Worker ID: ")
	a.julia("ans").says("julia> ans\n\n42")
	a.julia(`for i in 1:12; @eval @noinline $(Symbol(:f, i))() = $(Symbol(:f, i + 1))() + 1; end; f13() = error("deep"); f1()`).
		has("\n\nLoadError: deep\nStacktrace:", "[5] f10", "... (10 more frames truncated)").lacks("[6]")
	a.call("eval", args{"code": "f1()", "max_stackframes": 50}).has("[15] top-level scope").lacks("[16]")
	a.julia(`print("many\n"^20_000)`).has("... [50000 characters truncated] ...", "many\nnothing", "paddock logs")
	a.call("eval", args{"code": `"é"^18`, "max_output": 10}).has("\n\n\"ééééé\n\n... [10 characters truncated] ...\n\nééé\"")
	a.julia(" ").isRefused("Error: 'code' parameter cannot be empty")
	a.call("eval", args{"code": "1", "timeout": 0}).isRefused("positive")
	a.call("eval", args{"code": "sleep(1000)", "timeout": 1}).has("TimeoutError: evaluation exceeded 1.0s")
	a.call("eval", args{"code": "kept = 0", "isolated": true}).says("julia> kept = 0\n\n0")
	a.call("mode", args{"mode": "distributed"}).says("Already in distributed mode.")
	a.call("mode", args{"mode": "tmux"}).isRefused("attach")
	a.call("revise", args{"action": "status"}).has("Revise.jl is not available in session 'default'", `packages="Revise"`)
	a.call("revise", args{"action": "revise"}).isRefused("Error: Revise.jl is not available")

	exits := map[string]int{}
	for _, command := range p.described(p.liveSessions()[0]).History {
		if command.Exit != nil {
			exits[command.Text] = *command.Exit
		}
	}
	for text, want := range map[string]int{"6 * 7": 0, "1 +": 1, "f1()": 1, "kept = 0": 0, "[paddock revise status]": 0, "[paddock revise revise]": 1} {
		if got, ok := exits[text]; !ok || got != want {
			t.Errorf("want exit %d for %q in the history: %v", want, text, exits)
		}
	}

	// The log is live, a long call reports progress, and cancelling it interrupts it.
	ctx, cancel := context.WithCancel(t.Context())
	params := &mcp.CallToolParams{Name: "eval", Arguments: args{"code": `println("under ", "way"); sleep(1000)`}}
	params.SetProgressToken("token")
	ended := make(chan error, 1)
	go func() {
		_, err := a.CallTool(ctx, params)
		ended <- err
	}()
	testkit.Eventually(t, "the call is under way", func() bool { return fileHas(log, "under way") && len(a.progress) > 0 })
	if cancel(); <-ended == nil {
		t.Error("the cancelled call was answered")
	}
	a.julia("kept + 1").says("julia> kept + 1\n\n42")

	for path, want := range map[string]string{
		"new": filepath.Join(p.folder, "new"), ".": p.folder, "@.": p.folder, "@shared": filepath.Join(p.userHome, ".julia", "environments", "shared"),
	} {
		a.call("activate", args{"path": path}).has("Activated project: " + want + "\n")
	}
	a.call("activate", args{"path": filepath.Join(second, "file")}).isRefused("Error activating project: ", "is a file")
	a.call("activate", args{"path": filepath.Base(second)}).has("Activated project: " + second + "\n")
	stuck := make(chan reply, 1)
	go func() { stuck <- a.julia(`println("stuck ", "now"); readline()`) }()
	testkit.Eventually(t, "the call is stuck", func() bool { return fileHas(log, "stuck now") })
	a.call("session", args{"action": "list"}).has(" * default — pid ")
	a.call("reset", nil).has("Session reset complete.", "- Project re-activated: "+second)
	(<-stuck).has("stuck now", "session")
	a.call("info", nil).has("Active Project: "+second, "User Variables: (none)")
}

func TestAgentREPLPackages(t *testing.T) {
	testkit.Need(t, "julia", "git")
	p := newPaddock(t).withJuliaCache()
	// Without precompilation, loading a package starts no further Julia.
	p.env = append(p.env, "JULIA_PKG_PRECOMPILE_AUTO=0", "JULIA_PKG_SERVER=")
	git := func(dir string, words ...string) string {
		cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, words...)...)
		cmd.Dir, cmd.Env = dir, p.env
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v\n%s", words, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	write := func(name, uuid string) string {
		p.write(name+"/src/"+name+".jl", "module "+name+"\nanswer() = 42\nend\n")
		p.write(name+"/test/runtests.jl", `println("tests of `+name+` ran")`)
		return filepath.Dir(p.write(name+"/Project.toml", fmt.Sprintf("name = %q\nuuid = %q\nversion = \"0.1.0\"\n", name, uuid)))
	}
	const uuid = "5b1f0c77-2d0e-4c58-9a41-7e3d6c2b8f10"
	write("Nearby", "0c6d2a94-8b17-4f3e-b5c0-1a9e7d4f6b22")
	listed := write("Listed", uuid)
	git(listed, "init", "-q")
	git(listed, "add", ".")
	git(listed, "commit", "-qm", "First")
	// A registry of one package, whose repository is that folder.
	registry := filepath.Join(p.userHome, ".julia", "registries", "Own")
	p.write(registry+"/Registry.toml", "name = \"Own\"\nuuid = \"e4a7c3d1-6f25-4b80-8d9c-3b5a1f0e7c46\"\n[packages]\n"+uuid+" = { name = \"Listed\", path = \"Listed\" }\n")
	p.write(registry+"/Listed/Package.toml", fmt.Sprintf("name = \"Listed\"\nuuid = %q\nrepo = %q\n", uuid, listed))
	p.write(registry+"/Listed/Versions.toml", fmt.Sprintf("[\"0.1.0\"]\ngit-tree-sha1 = %q\n", git(listed, "rev-parse", "HEAD^{tree}")))
	project := p.write("app/Project.toml", "")
	manifest := filepath.Join(filepath.Dir(project), "Manifest.toml")

	a := p.agent("--tools", "agentrepl")
	pkg := func(action, packages string) reply {
		t.Helper()
		return a.call("pkg", args{"action": action, "packages": packages})
	}
	a.call("activate", args{"path": "app"})
	for _, action := range []string{"add", "rm", "develop", "free"} {
		pkg(action, " ").isRefused("'packages' parameter is required")
	}
	pkg("pin", "Listed").isRefused("one of: add")
	pkg(" ADD", "./Listed").has("Added 1 package(s): ./Listed\n[stderr]\n", "+ Listed v0.1.0")
	pkg("develop", "./Nearby, ./Listed").has("+ Nearby v0.1.0", "~ Listed")
	pkg("status", "").has("Package Status:\nOutput:\n", "Listed v0.1.0 `", "Nearby v0.1.0 `")
	if pkg("free", "Listed").has("~ Listed"); !fileHas(manifest, "git-tree-sha1") {
		t.Error("free should go back to the registered version")
	}
	pkg("test", "Nearby").has("tests of Nearby ran", "tests passed")
	p.write("Nearby/Project.toml", "name = \"Nearby\"\nuuid = \"0c6d2a94-8b17-4f3e-b5c0-1a9e7d4f6b22\"\nversion = \"0.2.0\"\n")
	pkg("resolve", "").has("v0.2.0")
	p.write("Nearby/Project.toml", "name = \"Nearby\"\nuuid = \"0c6d2a94-8b17-4f3e-b5c0-1a9e7d4f6b22\"\nversion = \"0.3.0\"\n")
	pkg("update", "").has("v0.3.0")
	if err := os.RemoveAll(filepath.Join(p.userHome, ".julia", "packages", "Listed")); err != nil {
		t.Fatal(err)
	}
	pkg("instantiate", "").has("Installed Listed")
	if pkg("rm", "Listed Nearby").has("- Listed", "- Nearby"); fileHas(project, "Nearby") {
		t.Error("rm should change the project")
	}
	pkg("rm", `x");exit(`).isRefused("Error during Pkg.rm:\n", `x");exit(`)
}

func TestAgentREPLLogViewer(t *testing.T) {
	testkit.Need(t, "julia", "tmux")
	p := newPaddock(t).withJuliaCache()
	sockets, err := os.MkdirTemp("", "tmux") // a test's own folder is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	p.env = append(p.env, "TMUX_TMPDIR="+sockets)
	tmux := func(words ...string) string {
		cmd := exec.Command("tmux", words...)
		cmd.Env = p.env
		out, _ := cmd.Output()
		return string(out)
	}
	t.Cleanup(func() {
		tmux("kill-server")
		_ = os.RemoveAll(sockets)
	})
	panes := func() int { return strings.Count(tmux("list-panes", "-a"), "\n") }
	log := filepath.Join(p.userHome, ".julia", "logs", "repl.log")

	a := p.agent("--tools", "agentrepl")
	a.call("log_viewer", args{"mode": "file"}).has(log, "tail -f")
	a.call("log_viewer", args{"mode": "tmux"}).has("tmux attach -t julia-repl")
	a.julia(`println("in ", "tmux")`)
	testkit.Eventually(t, "tmux shows the output", func() bool { return strings.Contains(tmux("capture-pane", "-p", "-t", "julia-repl"), "in tmux") })
	tmux("new-window", "-t", "julia-repl:", "sleep", "120")
	if a.call("log_viewer", args{"mode": "auto"}).has("tmux attach"); panes() != 2 {
		t.Errorf("want one window of ours and one of the user's, not %d", panes())
	}
	a.call("log_viewer", args{"mode": "off"}).says("Log viewer disabled.")
	if a.julia(`"unseen"`); panes() != 1 || fileHas(log, "unseen") {
		t.Error("off should close our window alone, and stop the log")
	}
	if a.call("log_viewer", args{"mode": "tmux"}); panes() != 2 {
		t.Error("want a window beside the user's")
	}
	a.call("session", args{"action": "attach"}).has("tmux attach -t julia-repl-default")
	testkit.Eventually(t, "tmux shows the REPL", func() bool {
		return strings.Contains(tmux("capture-pane", "-p", "-t", "julia-repl-default"), "unseen")
	})
	tmux("send-keys", "-t", "julia-repl-default", "typed = 6 * 7", "Enter")
	testkit.Eventually(t, "the agent sees what was typed", func() bool { return strings.Contains(a.call("info", nil).text, "typed") })
	if _ = a.Close(); panes() != 1 {
		t.Error("our windows should close with the client")
	}

	// Without tmux, auto gives a link.
	julia, _ := exec.LookPath("julia")
	only := filepath.Dir(p.write("only/julia", fmt.Sprintf("#!/bin/sh\nPATH='%s' exec '%s' \"$@\"\n", os.Getenv("PATH"), julia)))
	p.env = append(p.env, "PATH="+only)
	p.agent("--tools", "agentrepl", "--no-web-ui").call("log_viewer", args{"mode": "auto"}).has("tail -f").lacks("http")
	a = p.agent("--tools", "agentrepl")
	a.call("log_viewer", args{"mode": "tmux"}).isRefused("tmux", "not found", log)
	a.call("log_viewer", args{"mode": "auto"}).has("http://localhost:", "/session/")
	a.call("session", args{"action": "attach"}).has("Attach with: paddock attach ").lacks("tmux")
}
