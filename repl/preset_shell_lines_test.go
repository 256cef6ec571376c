//go:build unix

package repl_test

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func TestShellErrexitGivesNoFalseSuccess(t *testing.T) {
	inEachShell(t, func(t *testing.T, shell string) {
		s := startShell(t, shell, "")
		writeFiles(t, s.desk.dir, "script", "fail\necho unreached\n")
		s.eval("fail() { return 3; }; inner() { fail; echo unreached; }; outer() { inner; echo unreached; }").ok()
		// It outlasts the start of its pipeline, which zsh would otherwise report as interrupted.
		s.eval("drain() { cat; return 3; }").ok()
		for _, code := range []string{
			"fail", "outer", "sh -c 'exit 3'", ". ./script", "eval 'fail; echo unreached'", "x=$(fail)", "true | drain", "true && fail",
			"for i in 1 2; do outer; done", "if true; then { outer; } >/dev/null; fi",
		} {
			code = "set -e; " + code + "; echo unreached"
			s.eval(code + "\necho unreached").exits(3).is("")
			s.enter(code).exits(3).is("")
			s.eval("echo $v >&2").ok().is("41")
		}
		s.eval("trap 'echo caught' INT").ok()
		s.eval("set -e; . ./script; echo unreached").exits(3).is("")
		s.enter("set -e; fail; true").exits(3).is("")
		s.eval("trap").has("echo caught")
		s.eval("set -e; fail || echo handled; ! fail; if fail; then :; fi; (fail) || echo too").ok().is("handled\ntoo")
		s.eval("set -e; return 4; echo unreached").exits(4).is("")
	})
}

func TestShellErrexitAndSubshells(t *testing.T) {
	inEachShell(t, func(t *testing.T, shell string) {
		s := startShell(t, shell, "")
		old := s.isBashBefore(4, 0)
		s.eval("set -e").ok()
		r := s.eval("[[ -o errexit ]] && echo lasts || :").ok()
		r.must((r.out == "lasts") != old, "set -e to last, except in bash 3")

		r = s.eval("set -e; (exit 3); echo unreached").lacks("unreached")
		if old && r.State == supervisor.Exited { // Only the real one exits.
			r.must(r.Exit != nil && *r.Exit == 3, "the subshell's status")
			return
		}
		r.exits(3).is("")
		s.keptVariables()
	})
}

func TestShellTypedLinesOfAnyShape(t *testing.T) {
	inEachShell(t, func(t *testing.T, shell string) {
		s := startShell(t, shell, `PS1='$(echo first)> ' PS2='$(echo second)> '`)
		tellsText := s.isBashBefore(4, 4) || !s.isBashBefore(5, 1)
		for _, c := range []struct {
			keys, out string
			exit      int
		}{
			{"echo one two; sh -c 'exit 3'", "one two", 3},
			{"echo $?", "3", 0},
			{"(echo inside; exit 4)", "inside", 4},
			{"(echo a) | (cat; echo b) | cat", "a\nb", 0},
			{"{ echo filed; } >file 2>&1 </dev/null; cat file", "filed", 0},
			{"f() { echo defined; }", "", 0},
			{"f", "defined", 0},
			{"if true\rthen echo yes\rfi", "yes", 0},
			{"echo 'a\rb'", "a\nb", 0},
		} {
			r := s.enter(c.keys).exits(c.exit).is(c.out)
			r.must(!tellsText || r.command.Info().Text == strings.ReplaceAll(c.keys, "\r", "\n"), "its own text")
		}
		s.enter("(sleep 0.1; touch over) &").ok()
		testkit.Eventually(t, "the job ends, and evals go on", func() bool { return *s.eval("[ -e over ]").in(supervisor.Done).Exit == 0 })
		if log := readAll(t, s.repl.Session().Output()); strings.Contains(log, "pdk") || strings.Contains(log, "first") {
			t.Errorf("the log has a trigger or a prompt:\n%s", log)
		}
	})
}

// Before 4.4 the hook borrows the DEBUG trap and set -T while the prompt stands.
func TestBashKeepsTheUsersDebugTrap(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", oldBash} {
		s := startShell(t, shell, `PS1='$(: in the prompt)> '; bind -x '"\C-t": touch pressed'; trap 'echo "$BASH_COMMAND" >>seen' DEBUG`)
		s.enter("echo typed last").ok().has("typed last")
		s.enter("[[ -o functrace ]]").exits(1)
		s.eval("[[ -o functrace ]]").exits(1)
		s.enter("trap -p DEBUG").ok().is(`trap -- 'echo "$BASH_COMMAND" >>seen' DEBUG`)
		s.awaitPrompt()
		s.send("\x14")
		s.keptVariables() // A bound key starts no command that this would have to wait for.
		s.file("pressed")
		if seen := s.file("seen"); strings.Count(seen, "echo typed last") != 1 || strings.Contains(seen, "in the prompt") {
			t.Errorf("in %s the trap saw:\n%s", shell, seen)
		}
	}
}
