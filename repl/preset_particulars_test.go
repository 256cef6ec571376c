package repl_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/agentblocks"
	"github.com/paddock/paddock/internal/psmodules"
	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

// particulars is the table's case for what only one language has.
func (s subject) particulars() {
	switch s.language.preset {
	case "bash", "zsh":
		s.eval("set -e; g() { sh -c 'exit 3'; echo unreached; }; g; echo unreached").exits(3).is("")
		s.eval("set +e; false; echo $?").prints("1")
	case "python":
		stopped := s.eval("breakpoint()\nw = 7").in(supervisor.Input)
		s.eval("v + 1").is("42")
		for range 3 {
			if stopped.State == supervisor.Input {
				stopped = s.answer(stopped, "next")
			}
		}
		stopped.ok().lacks("<paddock>")
	case "ipython":
		s.eval("%who int").ok().has("v")
		s.eval("len?").ok().has("Return the number of items")
	case "node":
		s.nodeParticulars()
	case "pwsh":
		s.pwshParticulars()
	case "julia":
		s.eval("for i in 1:2; v += 1; end; v -= 2;").ok().is("") // soft scope, and no value after a semicolon
		s.eval("ans").prints("41")
		s.evalWithin(500*time.Millisecond, "while true end").in(supervisor.Timeout)
		s.enter(";echo from the shell").has("from the shell") // this mode lasts until it is left
	case "irb", "pry":
		outer := s.eval("def g(x) = binding." + s.language.preset + "\ng(7); 5").in(supervisor.Input)
		s.eval("x + 1").is("=> 8")
		s.eval("exit")
		s.await(supervisor.Wait{Command: outer.command}).ok().has("=> 5")
	case "rails_console":
		s.show("Rails.env").prints("development")
		s.eval("app.get('/price'); app.response.body").ok().has(`"3"`)
		writeFiles(s.T, s.desk.dir, "app/models/price.rb", "class Price\n  def self.of(_) = 4\nend\n")
		s.eval("reload!").ok()
		s.show("Price.of(:fig)").prints("4")
		s.pkg("status").ok().has("railties")
	case "rails_console_production":
		s.show("Rails.env").prints("production")
	}
	s.keptVariables()
}

func (s subject) nodeParticulars() {
	writeFiles(s.T, s.desk.dir, "seven.mjs", "export default 7")
	s.eval("(await import('./seven.mjs')).default + ' import(x)'").prints("'7 import(x)'")
	s.eval("await new Promise((wake) => setTimeout(() => { setTimeout(wake); throw new Error('late') })); 5").ok().has("late").has("\n5")
	// An interface that stays open hears nothing between evals, and still works.
	s.eval("const heard = [], open = require('readline/promises').createInterface(process.stdin, process.stdout); void open.on('line', (l) => heard.push(l))").ok()
	s.answer(s.eval("await open.question('Again? ')").in(supervisor.Input), "yes").ok().has("'yes'")
	s.eval("open.close(); heard.length").prints("0")
}

func (s subject) pwshParticulars() {
	exit := "& $env:CHILD -paddock-helper exit 17"
	s.eval(exit).exits(17)
	s.eval("$LASTEXITCODE").prints("17")
	s.eval("Get-Item missing -ErrorAction Ignore").exits(1)
	s.eval(exit).exits(17)
	s.eval("function prompt { 'mine> ' }; Set-StrictMode -Version Latest; $ErrorActionPreference = 'Stop'").ok()
	s.awaitScreen("the new prompt is shown", func(row string) bool { return strings.HasPrefix(row, "mine>") })
	asked := s.eval("(Read-Host Pin -AsSecureString).Length").in(supervisor.Input)
	s.answer(asked.must(asked.Hidden, "a hidden question"), "1234567").ok().has("\n7").lacks("1234567")
	const codes = "([int[]] $answer.ToCharArray()) -join ' '"
	for _, ask := range []string{"Read-Host Name", "[Net.NetworkCredential]::new('', (Read-Host Pin -AsSecureString)).Password"} {
		s.answer(s.eval("$answer = "+ask).in(supervisor.Input), "é漢я").ok()
		s.eval(codes).prints("233 28450 1103")
	}
	if runtime.GOOS == "linux" {
		s.answer(s.eval("function g([Parameter(Mandatory)] $x) { \"got $x\" }; g").in(supervisor.Input), "a").ok().has("got a")
	}
}

func TestPowerShellModules(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "pwsh")
	d := newDesk(t)
	modules, err := psmodules.Install(t.TempDir(), agentblocks.Module())
	if err != nil {
		t.Fatal(err)
	}
	writeFiles(t, d.dir, "it's.psm1", "function Get-Fruit { 'fig' }")
	d.setenv("PADDOCK_HOOK_MODULES="+modules, "PWSH_MCP_MODULES=./missing.psm1; "+filepath.Join(d.dir, "it's.psm1")+";")
	c := d.start(t, "pwsh", "")
	if log := readAll(t, c.repl.Session().Output()); !strings.Contains(log, "cannot import ./missing.psm1") {
		t.Errorf("the missing module is not reported in %q", log)
	}
	c.eval("Get-Fruit").prints("fig")
	c.eval("('a', 'a' | Measure-Frequency).Count").prints("2")
	c.eval("@(Get-ChildItem env:PADDOCK_HOOK_*).Count").prints("0")
}

func TestZshStartUpFiles(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "zsh")
	d := newDesk(t)
	writeFiles(t, d.home, "first/.zshenv", "ZDOTDIR=~/second", "second/.zshrc", `
HISTFILE=~/history SAVEHIST=10; setopt inc_append_history no_unset ksh_arrays
theme() { PROMPT=$'%F{4}%~%f\n> ' RPROMPT='%*' }
precmd_functions=(theme)
zle-line-init() { :; }; zle -N zle-line-init`)
	d.setenv("ZDOTDIR=" + filepath.Join(d.home, "first"))
	c := d.start(t, "zsh", "")
	c.eval("echo ${ZDOTDIR:t}; precmd_functions=()").prints("second")
	c.enter("echo typed; false").exits(1).is("typed")
	c.eval("printf 'no newline'").prints("no newline")
	if history, err := os.ReadFile(filepath.Join(d.home, "history")); string(history) != "echo typed; false\n" {
		t.Errorf("the history is %q, %v", history, err)
	}
}

func TestPresetsThatCannotStart(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	t.Run("no application", func(t *testing.T) {
		testkit.Need(t, "ruby")
		_, err := d.try(t, "rails_console", "")
		wantError(t, err, "no Rails application")
	})
	d.setenv("PATH=" + d.dir)
	_, err := d.try(t, "pry", "")
	wantError(t, err, "gem install pry")
}

func TestPresetsWithoutHooks(t *testing.T) {
	t.Parallel()
	for preset, steps := range map[string][]string{
		"sqlite3": {"create table t (x);\ninsert into t\nvalues ('a\nb'), (41);", "", "select x + 1 from t where x = 41;", "42"},
		"gdb":     {"set $v = 41", "", "define more\nprint $v + 1\nend\nmore", "$1 = 42", "help all", "\nwhile -- "},
	} {
		t.Run(preset, func(t *testing.T) {
			testkit.Need(t, preset)
			c := newDesk(t).start(t, preset, "")
			for i := 0; i < len(steps); i += 2 {
				r := c.eval(steps[i]).in(supervisor.Done).has(steps[i+1])
				r.must(r.Guessed && r.Exit == nil && (r.out == "") == (steps[i+1] == ""), "a guessed end, and no echo")
			}
		})
	}
}
