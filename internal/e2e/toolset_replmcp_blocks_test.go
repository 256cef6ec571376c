//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// A guardedWrite is a block that makes a file if its condition holds.
type guardedWrite struct {
	open, write, end string
	yes, no          string
	// filler is a line for the block's body, and sum is whole code of several lines that shows 42.
	filler, sum string
}

func TestREPLMCPBlocks(t *testing.T) {
	ruby := guardedWrite{"if %s", "File.write('%s', '')", "end", "true", "false", "1", "6\n  .*(7)"}
	python := guardedWrite{"if %s:", "    open('%s', 'w').close()", "", "True", "False", "    if True:", "n = 6\nn * 7"}
	node := guardedWrite{"if (%s) {", "require('fs').writeFileSync('%s', '')", "}", "true", "false", "1", "n = 6\nn * 7"}
	shell := guardedWrite{"if %s; then", "touch %s", "fi", "true", "false", ":", "if true; then\n\t\techo $((6 * 7))\nfi"}
	p := newPaddock(t)
	a := p.agent("--tools", "repl-mcp", "--no-web-ui")
	for _, c := range []struct {
		name, program string
		block         guardedWrite
	}{
		{"pry", "pry", ruby}, {"irb", "irb", ruby}, {"python", "python3", python}, {"ipython", "ipython", python},
		{"node", "node", node}, {"bash", "bash", shell}, {"zsh", "zsh", shell},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			testkit.Need(t, "bash", c.program)
			own := &agent{t: t, ClientSession: a.ClientSession}
			preset := own.createSession(args{"presetConfig": c.name})
			c.block.check(t, preset, filepath.Join(p.folder, c.name))
			preset.run(c.block.sum).with("success", true).showsFortyTwo()

			custom := own.createSession(args{"customConfig": args{"type": c.name, "shell": "bash", "commands": []string{c.program}, "timeout": long * 1000}})
			nested := c.block
			nested.sum = "6 * 7"
			if c.block == shell {
				nested.sum = "echo $((6 * 7))"
			}
			nested.check(t, custom, filepath.Join(p.folder, c.name+"-custom"))
		})
	}
}

func (r replReply) showsFortyTwo() {
	r.t.Helper()
	if !strings.Contains(r.at("rawOutput"), "42") {
		r.fail("want 42 in rawOutput")
	}
}

func (b guardedWrite) check(t *testing.T, s replSession, file string) {
	t.Helper()
	write := fmt.Sprintf(b.write, file)
	written := func() bool {
		s.run(b.sum).showsFortyTwo()
		_, err := os.Stat(file)
		return err == nil
	}

	// The body is whole code of several lines, which must not be evaluated by itself.
	s.run(fmt.Sprintf(b.open, b.no)+"\n"+b.filler).with("success", true, "unfinished", true)
	if b.end == "" {
		s.run("    "+write).with("unfinished", true)
	} else {
		s.run(write+"\n"+write).with("unfinished", true)
	}
	s.run(b.end).with("success", true)
	if written() {
		t.Fatal("the body ran without its condition")
	}

	s.run(fmt.Sprintf(b.open, b.yes))
	s.run(write)
	s.do("send_signal_to_session", "signal", "SIGINT").with("success", true)
	s.run(b.end)
	if written() {
		t.Fatal("the block ran after Ctrl-C")
	}

	s.do("send_input_to_session", "input", fmt.Sprintf(b.open, b.yes))
	s.do("send_input_to_session", "input", write)
	s.run(b.end)
	testkit.Eventually(t, "the block has run", func() bool {
		_, err := os.Stat(file)
		return err == nil
	})
	s.await("ready")
}

// IPython would strip the indent, and run the line by itself.
func TestREPLMCPRefusesTheRestOfABlockThatHasRun(t *testing.T) {
	testkit.Need(t, "python3")
	s := newPaddock(t).agent("--tools", "repl-mcp", "--no-web-ui").createSession(args{"presetConfig": "python"})
	s.run("if False:\n    n = 1").with("success", true, "unfinished", absent)
	s.run("    n = 2").isRefused("has run")
	s.run("    n = 3").isRefused("has run")
	s.run("6 * 7").with("rawOutput", "42")
}
