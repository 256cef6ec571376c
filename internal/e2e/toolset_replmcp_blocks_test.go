//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/testkit"
)

// A guardedWrite is a block that makes a file if its condition holds.
type guardedWrite struct {
	open, write, end string
	yes, no          string
	// filler is a line for the block's body, and wrong is one with a syntax error.
	filler, wrong string
	// sum is a line that shows 42, and longSum is whole code that does so only in one piece.
	sum, longSum string
}

var (
	rubyWrite = guardedWrite{
		open: "if %s", write: "File.write('%s', '')", end: "end", yes: "true", no: "false",
		filler: "1", wrong: "1 +* )", sum: "6 * 7", longSum: "6\n  .*(7)",
	}
	pythonWrite = guardedWrite{
		open: "if %s:", write: "    open('%s', 'w').close()", yes: "True", no: "False",
		filler: "    # a comment", wrong: "    n = = 1", sum: "6 * 7", longSum: "def f():\n    n = 6\n\n    return n * 7\nf()",
	}
	nodeWrite = guardedWrite{
		open: "if (%s) {", write: "require('fs').writeFileSync('%s', '')", end: "}", yes: "true", no: "false",
		filler: "", wrong: "1 +* )", sum: "6 * 7", longSum: "if (false) { 1 }\nelse { 6 * 7 }",
	}
	shellWrite = guardedWrite{
		open: "if %s; then", write: "touch %s", end: "fi", yes: "true", no: "false",
		filler: "\t\t:", wrong: "done", sum: "echo $((6 * 7))", longSum: "if true; then\n\t\techo $((6 * 7))\nfi",
	}
)

func TestREPLMCPBlocks(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, program string
		block         guardedWrite
		// particulars has more cases for the preset, and raise has an exception without "Error:".
		particulars func(replSession, string)
		raise       string
	}{
		{"pry", "pry", rubyWrite, nil, "class Halt < StandardError; end; raise Halt, 'x'"},
		{"irb", "irb", rubyWrite, nil, "raise 'x'"},
		{"python", "python3", pythonWrite, nil, "assert False"},
		{"ipython", "ipython", pythonWrite, checkIndents, ""},
		{"node", "node", nodeWrite, checkNodeContinues, "throw 1"},
		{"bash", "bash", shellWrite, checkShellText, ""},
		{"zsh", "zsh", shellWrite, checkShellText, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			testkit.Need(t, c.program)
			p := newPaddock(t)
			s := p.agent("--tools", "repl-mcp", "--no-web-ui").createSession(args{"presetConfig": c.name})
			file := filepath.Join(p.folder, c.name)
			s.run(c.block.longSum).with("success", true).showsFortyTwo()
			if c.particulars != nil {
				c.particulars(s, file)
			}
			c.block.check(s, file)
		})
		t.Run("custom "+c.name, func(t *testing.T) {
			testkit.Need(t, "bash", c.program)
			p := newPaddock(t)
			s := p.agent("--tools", "repl-mcp", "--no-web-ui").
				createSession(args{"customConfig": args{"type": c.name, "shell": "bash", "commands": []string{c.program}, "timeout": long * 1000}})
			if c.raise != "" {
				s.run(c.raise).with("error", "Command execution failed")
			}
			if c.block == shellWrite {
				s.run(": <<-END").with("unfinished", true)
				s.run("END\nlist=(").with("unfinished", true)
				s.run(")")
			}
			c.block.check(s, filepath.Join(p.folder, c.name+"-custom"))
		})
	}
}

func (r replReply) showsFortyTwo() {
	r.t.Helper()
	if !strings.Contains(r.at("rawOutput"), "42") {
		r.fail("want 42 in rawOutput")
	}
}

// hasNotWritten runs a command first, so that all earlier input has had its effect.
func (b guardedWrite) hasNotWritten(s replSession, file, when string) {
	s.t.Helper()
	s.run(b.sum).showsFortyTwo()
	if _, err := os.Stat(file); err == nil {
		s.t.Fatalf("the body ran %s", when)
	}
}

func (b guardedWrite) check(s replSession, file string) {
	s.t.Helper()
	write, always, never := fmt.Sprintf(b.write, file), fmt.Sprintf(b.open, b.yes), fmt.Sprintf(b.open, b.no)

	// The body is whole code of several lines, which must not be evaluated by itself.
	s.run(never+"\n"+b.filler).with("success", true, "unfinished", true)
	s.run(write+"\n"+write).with("unfinished", true)
	s.run(b.end).with("success", true)
	b.hasNotWritten(s, file, "without its condition")

	s.run(strings.Join([]string{never, b.wrong, write, b.end}, "\n")).with("success", false).has("nothing after line")
	b.hasNotWritten(s, file, "after a syntax error")

	s.run(always)
	s.run(write)
	s.do("send_signal_to_session", "signal", "SIGINT").with("success", true)
	s.run(b.end)
	b.hasNotWritten(s, file, "after Ctrl-C")

	s.run(always)
	s.do("send_input_to_session", "input", write)
	s.do("send_input_to_session", "input", b.end)
	testkit.Eventually(s.t, "the block has run", func() bool {
		_, err := os.Stat(file)
		return err == nil
	})
	s.await("ready")
}

// IPython would strip the indent of a line whose block has ended, and run the line by itself.
func checkIndents(s replSession, file string) {
	write := fmt.Sprintf(pythonWrite.write, file)
	for _, ended := range [][]string{
		{"if False:\n    n = 1"}, {"if False:\n    n = 1\n"}, {"if False:", "    n = 1", "", ""}, {"for n in []: pass"},
	} {
		for _, input := range ended {
			s.run(input).with("success", true)
		}
		s.run(write).isRefused("has ended")
	}
	s.run("\n"+write).isRefused("line 2", "has ended")
	pythonWrite.hasNotWritten(s, file, "after its block had ended")
	s.run("    6 * 7").showsFortyTwo()
	s.run("if False:")
	s.run("    n = 1\nelse:\n    n = 6\n    print(n * 7)\n").showsFortyTwo()
}

func checkNodeContinues(s replSession, file string) {
	// One paste is far quicker than waiting at each line. Its last line has no Enter yet.
	lines := strings.NewReplacer("|", "\n", "WRITE", fmt.Sprintf(nodeWrite.write, file)).Replace(
		"/*|WRITE|*/|for await (const n of []) {|WRITE|}|void `${0 &&|WRITE|}`|String(0 &&|WRITE|)|{a: 1, b: 0 &&|WRITE|}|" +
			`void "\|WRITE\|"|String(1 2)|if (true) {|WRITE|.break|6 * 7`)
	s.do("send_input_to_session", "input", lines, "options", args{"add_newline": false})
	s.do("send_input_to_session", "input", "")
	testkit.Eventually(s.t, "the last line has run", func() bool { return strings.HasSuffix(s.do("get_full_output").at("output"), "argument list\n42\n") })
	nodeWrite.hasNotWritten(s, file, "inside another construct")
}

func checkShellText(s replSession, _ string) {
	s.run(`if true; then echo "a!b"; tr '\t' T <<END`).with("unfinished", true)
	s.run("\tc\td\nEND")
	s.run("fi").with("rawOutput", "a!b\nTcTd")
}

func TestREPLMCPDropsTheInputsBehindASyntaxError(t *testing.T) {
	p := newPaddock(t)
	c := p.hastyClient("--tools", "repl-mcp", "--no-web-ui")
	var made struct{ SessionID string }
	_ = json.Unmarshal([]byte(c.together("create_session", args{"presetConfig": "bash"}).text), &made)
	// The first input holds the others back until a call that was sent after them has run.
	var calls []any
	for _, input := range []string{"until [ -e go ]; do sleep 0.01; done", "if false; then", "done", "touch guarded"} {
		calls = append(calls, "send_input_to_session", args{"sessionId": made.SessionID, "input": input, "options": args{"wait_for_prompt": true, "timeout": long * 1000}})
	}
	c.together(append(calls, "create_session", args{"customConfig": args{"type": "bash", "shell": "bash", "commands": []string{"touch go"}}})...)
	c.together("send_input_to_session", args{"sessionId": made.SessionID, "input": "[ -e guarded ] || echo spared", "options": args{"wait_for_prompt": true}}).
		has(`"rawOutput":"spared"`)
}

func TestREPLMCPKeepsBlocksWholeWithAnOlderDaemon(t *testing.T) {
	testkit.Need(t, "bash")
	client, daemon := twoBuilds(t)
	daemon.occupy()
	if r := client.cli("daemon", "status"); !strings.Contains(r.stdout, api.FeatureLeaveOpen) {
		t.Fatalf("daemon status: %+v", r)
	}
	a := client.agent("--tools", "repl-mcp", "--no-web-ui")
	for _, config := range []args{{"presetConfig": "bash"}, {"customConfig": args{"type": "bash", "shell": "bash", "commands": []string{"bash --norc"}}}} {
		s, file := a.createSession(config), filepath.Join(client.folder, "guarded")
		s.run("if false; then").with("unfinished", absent)
		s.run("touch " + file + "\n:")
		s.run("fi")
		shellWrite.hasNotWritten(s, file, "without its condition")
		s.do("get_clean_text", "fullText", true).with("success", true).has("42")
	}
}
