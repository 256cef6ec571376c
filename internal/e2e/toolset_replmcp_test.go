//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// A replReply is one of repl-mcp's JSON objects.
type replReply struct {
	reply
	value any
}

func (a *agent) repl(tool string, arguments args) replReply {
	a.t.Helper()
	r := replReply{reply: a.call(tool, arguments)}
	if err := json.Unmarshal([]byte(r.text), &r.value); err != nil || r.at("success") == absent || r.at("executionTime") == absent {
		r.fail("want an object with success and executionTime (%v)", err)
	}
	return r
}

const absent = "<nil>"

// at prints the value at a path such as "sessions.0.id".
func (r replReply) at(path string) string {
	value := r.value
	for key := range strings.SplitSeq(path, ".") {
		if list, ok := value.([]any); ok {
			object := map[string]any{"length": len(list)}
			for i, item := range list {
				object[fmt.Sprint(i)] = item
			}
			value = object
		}
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return fmt.Sprint(value)
}

// with checks path, value, ….
func (r replReply) with(pairs ...any) replReply {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if r.at(pairs[i].(string)) != fmt.Sprint(pairs[i+1]) {
			r.fail("want %s to be %#v", pairs[i], pairs[i+1])
		}
	}
	return r
}

type replSession struct {
	*agent
	id string
}

func (a *agent) createSession(arguments args) replSession {
	a.t.Helper()
	return replSession{a, a.repl("create_session", arguments).with("success", true).at("sessionId")}
}

func (s replSession) do(tool string, pairs ...any) replReply {
	s.t.Helper()
	return s.repl(tool, with(args{"sessionId": s.id}, pairs))
}

func (s replSession) run(input string) replReply {
	s.t.Helper()
	return s.do("send_input_to_session", "input", input, "options", args{"wait_for_prompt": true, "timeout": long * 1000})
}

func (s replSession) await(status string) {
	s.t.Helper()
	testkit.Eventually(s.t, "the session is "+status, func() bool { return s.do("get_session_details").at("session.status") == status })
}

func TestREPLMCPSessions(t *testing.T) {
	testkit.Need(t, "python3")
	p := newPaddock(t)
	a := p.agent("--tools", "repl-mcp")
	a.repl("list_repl_configurations", nil).with("configurations.length", 10, "configurations.0.name", "pry", "configurations.0.config.name", "Pry (Ruby)",
		"configurations.0.config.shell", "bash", "configurations.0.config.commands.0", "pry --no-pager", "configurations.0.config.timeout", 10000)
	a.repl("list_repl_sessions", nil).with("sessions.length", 0, "debugLogs", absent)
	a.repl("create_session", nil).with("success", false).isRefused("presetConfig or customConfig")
	a.repl("create_session", args{"presetConfig": "cobol"}).isRefused("unknown preset", "python")
	a.repl("create_session", args{"preset": "python"}).isRefused("unknown argument")

	made := a.repl("create_session", args{"presetConfig": "python", "displayName": "Sums", "debug": true}).with("config", "Python REPL", "debugLogs.length", 1)
	s, url := replSession{a, made.at("sessionId")}, made.at("webUrl")
	if !regexp.MustCompile(`^http://localhost:\d+/session/` + s.id + `\?token=.`).MatchString(url) {
		t.Errorf("webUrl: %s", url)
	}
	a.repl("get_session_details", args{"sessionId": "none", "debug": true}).with("success", false, "debugLogs.length", 5)
	other := a.createSession(args{"presetConfig": "python"})
	s.run("def double(n):\n    return 2 * n\n\ndouble(21)").with("success", true, "rawOutput", "42", "exitCode", 0)
	other.run("double").with("success", false, "error", "Command execution failed", "exitCode", 1).has("NameError")
	other.run("print('an ' + 'Error: none')").with("success", false, "exitCode", 0)
	other.do("send_input_to_session", "input", "6", "debug", false, "options", args{"colour": 1}).with("success", true).has("ignored: debug, options.colour")
	dir := filepath.Dir(p.write("inner/file", ""))
	s.run("import os; os.chdir('inner'); print('moved')")
	s.do("get_session_details").with("webUrl", url, "session.webUrl", url, "session.id", s.id, "session.displayName", "Sums", "session.status", "ready",
		"session.config.type", "python", "session.currentDirectory", dir, "session.history.length", 2, "session.lastOutput", "moved", "session.lastError", "").
		has(`"createdAt":"2`, `"lastActivity":"2`)
	a.repl("list_repl_sessions", nil).with("sessions.length", 2, "sessions.0.id", s.id, "sessions.0.name", "Python REPL", "sessions.0.displayName", "Sums",
		"sessions.0.type", "python", "sessions.0.status", "ready", "sessions.0.historyCount", 2, "sessions.0.webUrl", url)

	// Half a line, and then a block line by line.
	s.do("send_input_to_session", "input", "double(", "options", args{"add_newline": false})
	testkit.Eventually(t, "the line shows", func() bool { return s.do("get_clean_text").at("cleanText") == ">>> double(" })
	s.run("4)").with("rawOutput", "8")
	s.do("get_clean_text", "fullText", true).has(`moved\n>>> double(4)\n8`)
	for _, line := range []string{"def triple(n):", "    return 3 * n", ""} {
		s.do("send_input_to_session", "input", line).with("success", true)
	}
	s.await("ready")
	s.run("triple(3)").with("rawOutput", "9")

	s.run("for n in range(90): print(f'row {n}.')").has("row 89.")
	s.do("get_clean_text", "fullText", true).with("fullText", true).has(`>>> double(4)\n8`, `row 0.\nrow 1.`, `row 89.\n>>>`)
	s.run("print('one')")
	s.do("send_input_to_session", "input", "print('two')")
	testkit.Eventually(t, "it has both outputs", func() bool { return s.do("get_full_output").at("output") == "one\ntwo\n" })

	s.run("print('é' * 50_000 + 'end')").isBounded().has("get_full_output")
	s.do("get_full_output").with("totalLength", 50_004, "offset", 0, "length", 40_000, "hasMore", true, "nextOffset", 40_000)
	s.do("get_full_output", "offset", 49_998, "limit", 9).with("output", "ééend\n", "length", 6, "hasMore", false, "nextOffset", absent)
	s.do("get_full_output", "offset", 60_000).with("output", "", "hasMore", false)

	other.run("exit()").with("status", "terminated")
	other.run("echo $((6 * 7))").with("rawOutput", "42").has("went to a shell")
	other.run("exit 3")
	other.do("get_session_details").with("session.id", other.id, "session.lastError", "Process exited with code 3")
	other.run("1").isRefused("terminated")
	other.do("destroy_repl_session", "debug", false).with("success", true).has("destroyed")
	other.do("destroy_repl_session").with("success", false, "message", "Session "+other.id+" not found")
	other.do("get_clean_text").with("success", false, "cleanText", "", "fullText", false)
	other.do("get_session_details").with("success", false).isRefused("not found")

	// A session is its client's alone, and ends with it, unless --linger is given.
	p.env = append(p.env, "REPL_MCP_DEBUG=1")
	lingering := p.agent("--tools", "repl-mcp", "--no-web-ui", "--linger", "1m")
	replSession{lingering, s.id}.run("1").with("debugLogs.length", 1).isRefused("not found")
	kept := lingering.createSession(args{"presetConfig": "bash"})
	kept.do("get_session_details").with("webUrl", absent, "session.webUrl", absent)
	_, _ = lingering.Close(), a.Close()
	testkit.Eventually(t, "only the lingering session is left", func() bool { return slices.Equal(p.liveSessions(), []string{kept.id}) })
}

func TestREPLMCPRecovery(t *testing.T) {
	testkit.Need(t, "python3")
	p := newPaddock(t)
	s := p.agent("--tools", "repl-mcp", "--no-web-ui").createSession(args{"presetConfig": "python"})
	s.run("import code, os, time; n = 41")
	s.do("send_input_to_session", "input", "print('begun'); time.sleep(100)", "options", args{"wait_for_prompt": true, "timeout": 50}).
		with("success", false, "questionType", "timeout_analysis", "canContinue", true, "context.sessionId", s.id).has("set_session_ready", `"rawOutput"`)
	testkit.Eventually(t, "it has begun", func() bool { return s.do("get_full_output").at("output") == "begun\n" })
	s.do("wait_for_session", "seconds", 0.05).with("success", true, "status", "executing")
	s.do("send_signal_to_session", "signal", "SIGKILL").isRefused("SIGINT")
	s.do("send_signal_to_session", "signal", "SIGINT").with("success", true)
	s.do("wait_for_session", "seconds", long).with("status", "ready").has("KeyboardInterrupt")

	s.run("while (line := input('calc 1: ')) != 'bye': print(eval(line))").with("success", false, "context.rawOutput", "calc 1: ")
	s.do("set_session_ready", "pattern", "other>").with("success", true, "status", "ready").has("does not wait at such a prompt")
	s.do("set_session_ready", "pattern", `calc \d: `).with("success", true, "status", "ready")
	s.run("n + 1").with("success", true, "rawOutput", "42")
	s.do("get_full_output").with("output", "42\n")
	s.run("bye").with("success", true)

	s.run("print('hello', input('who? '))").with("success", false)
	s.run("Ann").with("success", true, "rawOutput", "hello Ann")

	// Input that is typed ahead gets its own result, not that of the command before it.
	s.do("send_input_to_session", "input", "time.sleep(0.6)")
	s.run("print(n + 1); 1 / 0").with("exitCode", 1).has("42", "ZeroDivisionError")

	// There is no shell to resume a preset's REPL.
	s.do("send_signal_to_session", "signal", "SIGTSTP")
	testkit.Eventually(t, "it is suspended", func() bool { return strings.Contains(p.cli("info", s.id, "--json").stdout, `"suspended"`) })
	s.run("fg").with("success", true, "rawOutput", "")
	s.run("n").with("rawOutput", "41")

	s.do("mark_session_failed", "reason", "it hung").with("success", true)
	s.do("get_session_details").with("session.status", "error", "session.lastError", "it hung")
	s.run("n").with("rawOutput", "41", "status", "ready")
}

func TestREPLMCPCustomConfig(t *testing.T) {
	testkit.Need(t, "bash", "python3")
	p := newPaddock(t)
	a := p.agent("--tools", "repl-mcp", "--no-web-ui")
	custom := func(shell string, timeout float64, commands ...string) args {
		return args{"customConfig": args{
			"type": "python", "shell": shell, "commands": commands, "timeout": timeout * 1000,
			"startingDirectory": filepath.Dir(p.write("a folder/file", "")), "environment": args{"FRUIT": "it's a fig", "PYTHON_BASIC_REPL": "1"},
		}}
	}
	for _, shell := range []string{"bash", "sh"} {
		s := a.createSession(custom(shell, long, "false", "export SIZE=big", "python3 -q"))
		s.run("import os\nprint(os.environ['SIZE'], os.environ['FRUIT'], os.path.basename(os.getcwd()))").with("success", true, "rawOutput", "big it's a fig a folder")
		s.do("get_session_details").with("session.status", "ready", "session.config.shell", shell, "session.config.commands.2", "python3 -q")
		s.do("destroy_repl_session")
	}
	a.repl("create_session", custom("bash", long, "no-such-repl")).with("success", false).has("did not start", "exit code 127", "not found")
	failed := replSession{a, a.repl("create_session", custom("no-such-shell", long, "true")).with("success", false).at("sessionId")}
	failed.do("get_session_details").with("session.status", "error").has("no-such-shell")
	failed.run("1").isRefused("no active process")
	failed.do("destroy_repl_session").with("success", true)
	if live := p.liveSessions(); live != nil {
		t.Errorf("a start that failed left %v", live)
	}

	// The last command may be false, a block may span commands, and any prompt may end as a shell's does.
	shell := a.createSession(custom("bash", long, "if false; then", "FRUIT=pear", "fi", "[ -f absent ] && . absent"))
	shell.run("echo $FRUIT; false").with("success", true, "rawOutput", "it's a fig")
	shell.do("get_session_details").with("session.history.length", 1, "session.config.name", "Custom python", "session.config.environment.FRUIT", "it's a fig")
	shell.run(`python3 -c 'while True: print(eval(input("sums=# ")))'`).with("success", true)
	shell.run("6 * 7").with("success", true, "rawOutput", "42")

	made := a.repl("create_session", custom("bash", long, `python3 -c 'while True: print(eval(input("sum? ")))'`)).
		with("success", false, "questionType", "session_timeout", "canContinue", true, "context.rawOutput", "sum? ")
	s := replSession{a, made.at("sessionId")}
	s.do("get_session_details").with("session.status", "initializing")
	s.do("set_session_ready", "pattern", "sum?")
	s.run("6 * 7").with("success", true, "rawOutput", "42")
	s.do("send_signal_to_session", "signal", "SIGTSTP")
	testkit.Eventually(t, "the shell has it as a job", func() bool { return strings.Contains(s.do("get_clean_text", "fullText", true).text, "Stopped") })
	s.await("ready")

	child := testkit.NewChild(t, "child")
	s.do("send_input_to_session", "input", singleQuoted(child.Argv()))
	testkit.Eventually(t, "the child runs", child.Started)
	s.do("send_signal_to_session", "signal", "SIGQUIT")
	testkit.Eventually(t, "the child has quit", func() bool { return !child.Alive() })

	made = a.repl("create_session", custom("bash", 0.001, "sleep 100", "python3")).with("questionType", "session_timeout")
	replSession{a, made.at("sessionId")}.do("destroy_repl_session").with("success", true)
}

// These line editors paint the line again after Enter, or keep rows under their prompt.
func TestREPLMCPCustomLineEditors(t *testing.T) {
	a := newPaddock(t).agent("--tools", "repl-mcp", "--no-web-ui")
	const ruby = "puts 'one'\ndef six\n6\nend\nsix * 7"
	for _, c := range []struct{ program, code, want string }{
		{"irb", ruby, "one\n=> nil\n=> :six\n=> 42"},
		{"pry", ruby, "one\n=> nil\n=> :six\n=> 42"},
		{"node", "six = 6\nsix * 7", "6\n42"},
		{"ipython", "6 * 7", `(?s:.*)Out\[1\]: 42\n?`}, // it may paint its prompt again before the echo
	} {
		t.Run(c.program, func(t *testing.T) {
			testkit.Need(t, "bash", c.program)
			own := &agent{t: t, ClientSession: a.ClientSession}
			r := own.createSession(args{"customConfig": args{"type": c.program, "shell": "bash", "commands": []string{c.program}, "timeout": long * 1000}}).
				run(c.code).with("success", true)
			if !regexp.MustCompile("^" + c.want + "$").MatchString(r.at("rawOutput")) {
				r.fail("want %q", c.want)
			}
		})
	}
}
