//go:build unix

package repl_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

// asScript returns what the bash on PATH prints for code in a script, and its status.
func (s subject) asScript(code string) (string, int) {
	s.Helper()
	writeFiles(s.T, s.desk.dir, "script", code+"\n")
	script := exec.Command("bash", "script")
	script.Dir = s.desk.dir
	out, err := script.Output()
	if script.ProcessState == nil {
		s.Fatal(err)
	}
	return strings.TrimSpace(string(out)), script.ProcessState.ExitCode()
}

func inEachBash(t *testing.T, test func(t *testing.T, shell string)) {
	inEachShell(t, func(t *testing.T, shell string) {
		if shell != "zsh" {
			test(t, shell)
		}
	})
}

func TestBashErrexitIsAsInAScript(t *testing.T) {
	inEachBash(t, func(t *testing.T, shell string) {
		s := startShell(t, shell, "")
		writeFiles(t, s.desk.dir, "part", "echo in\nfalse\necho after\n")
		for _, code := range []string{
			`while read l; do echo "got:$l"; done < <(grep x /dev/null)`,
			"cat <(false)",
			"f() { false; echo on; }; cat <(f; echo on)",
			"f() { false; echo on; }; f | cat",
			"{ false; echo on; } | cat",
			"{ f() { false; echo on; }; f & wait; } 2>/dev/null",
			". ./part || echo or",
			"f() { . ./part; }; if f; then echo yes; else echo no; fi",
			"eval 'false; echo on' || echo or",
		} {
			code = "set -e; " + code + "; echo end"
			out, status := s.asScript(code)
			s.eval(code).exits(status).is(out)
			s.keptVariables()
		}
	})
}

func TestBashFatalErrorsAreNoSuccess(t *testing.T) {
	inEachBash(t, func(t *testing.T, shell string) {
		for _, rc := range []string{"", "trap 'echo cleaned' EXIT"} {
			for _, code := range []string{"source missing", "set -u; echo $nope", "echo ${nope:?}", "readonly r; r=1", "eval 'if then'"} {
				for _, run := range []func(console, string) result{console.eval, console.enter} {
					s := startShell(t, shell, rc)
					r := run(s.console, "set -e; "+code+"; echo unreached").lacks("unreached")
					r.must(r.Exit != nil && *r.Exit != 0, "a failure of "+code)
					r.must(rc == "" || r.State != supervisor.Exited || strings.Contains(r.out, "cleaned"), "the trap's output")
					s.repl.Session().Stop(0)
				}
			}
			for code, status := range map[string]int{"set -e; exit": 0, "set -e; exit 3": 3} {
				r := startShell(t, shell, rc).eval(code).in(supervisor.Exited).lacks("set -e")
				r.must(r.Exit != nil && *r.Exit == status, "the status of "+code)
			}
		}
	})
}

func TestBashKeepsTheUsersErrorTrap(t *testing.T) {
	inEachBash(t, func(t *testing.T, shell string) {
		const trap = `trap 'echo "ERR $?" # a comment' ERR`
		for rc, code := range map[string]string{"": trap, trap: ":"} {
			s := startShell(t, shell, rc)
			s.eval(code).ok()
			s.eval("false").exits(1).is("ERR 1\nERR 1") // The code as a whole fails too, as a sourced file does.
			s.eval("sh -c 'exit 3'; true").ok().is("ERR 3")
			s.enter("false").exits(1).is("ERR 1")
			s.eval("trap - ERR").ok()
			s.eval("false").exits(1).is("")
		}
	})
}

func TestBashLogsALineTypedBeforeThePromptOnce(t *testing.T) {
	inEachBash(t, func(t *testing.T, shell string) {
		s := startShell(t, shell, `PROMPT_COMMAND='for _ in {1..500}; do [[ -e hold ]] && sleep 0.02; done'`)
		s.eval("touch hold").ok()
		s.send("fi\r")
		testkit.Eventually(t, "the terminal echoes the line", func() bool {
			rows, _, _, _ := s.repl.Session().Screen()
			return slices.Contains(rows, "fi")
		})
		if err := os.Remove(filepath.Join(s.desk.dir, "hold")); err != nil {
			t.Fatal(err)
		}
		log := func() string { return readAll(t, s.repl.Session().Output()) }
		testkit.Eventually(t, "the error is logged", func() bool { return strings.Contains(log(), "syntax error") })
		if got := log(); strings.Count(got, "fi\n") != 1 {
			t.Errorf("the log has %q", got)
		}
	})
}
