package repl_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/presets"
)

// A language is how each case of the table is said to one hooked preset.
type language struct {
	name, preset string
	// program, if set, is started in place of the preset's own.
	program string
	needs   string
	unix    bool
	// rc is a start-up file and its text, which sets the environment variable RC to loaded.
	rc      [2]string
	prepare func(*testing.T, *desk)

	define     string // sets v to 41, with a blank line and a tab on the way
	last       string // has the value v+1, or prints it
	print      string // prints the expression %s on a line
	v, rcValue string // expressions
	increment  string // a line that adds 1 to v and prints nothing
	fail       string // prints or raises boom
	incomplete string
	deep       string // fails 30 calls deep, if the preset shortens traces
	ask        string // asks "Name? ", and prints "hi " and the answer
	askBare    string // asks without a prompt
	pause      string // prints "Wait: ", sleeps for half a second, and prints "over"
	spin       string // prints "spinning", and never ends
	spawn      string // runs the program in the variable CHILD, which it holds by LOCK
	chdir      string // goes to "sub é"
}

// everyLanguage holds each hooked built-in preset at least once.
func everyLanguage() []language {
	shell := language{
		unix: true, define: "f() {\n\n\tv=41\n}\nf", last: "echo $((v+1))", print: "echo %s", v: "$v", rcValue: "$RC",
		increment: "v=$((v+1))", fail: "echo boom >&2; false", incomplete: "if true; then",
		ask: `printf 'Name? '; read -r name; echo "hi $name"`, askBare: "read -r name",
		pause: "printf 'Wait: '; sleep 0.5; echo over", spin: "echo spinning; while :; do :; done",
		spawn: `"$CHILD" -paddock-helper hold "$LOCK" sleep; echo unreached`, chdir: "cd 'sub é'",
	}
	python := language{
		preset: "python", rc: [2]string{"startup.py", "import os; os.environ['RC'] = 'loaded'"},
		define: "def f():\n\n\treturn 41\nv = f()", last: "w = 1\nv + w", print: "print(%s)", v: "v", rcValue: "__import__('os').environ['RC']",
		increment: "v += 1", fail: "raise ValueError('boom')", incomplete: "if v:",
		deep: "for i in range(30): exec(f'def f{i}(): return f{i+1}()')\nf0()",
		ask:  "print('hi', input('Name? '))", askBare: "name = input()",
		pause: "import asyncio; print('Wait: ', end='', flush=True); await asyncio.sleep(0.5); print('over')",
		spin:  "print('spinning')\nwhile True: pass",
		spawn: "import os, subprocess; subprocess.run([os.environ['CHILD'], '-paddock-helper', 'hold', os.environ['LOCK'], 'sleep'])",
		chdir: "import os; os.chdir('sub é')",
	}
	ruby := language{
		unix: true, rc: [2]string{".irbrc", "ENV['RC'] = 'loaded'"},
		define: "def f\n\n\t41\nend\nv = f", last: "w = 1\nv + w", print: "puts(%s)", v: "v", rcValue: "ENV['RC']",
		increment: "v += 1", fail: "raise 'boom'", incomplete: "if v",
		ask: `print 'Name? '; puts "hi #{$stdin.gets}"`, askBare: "$stdin.gets",
		pause: "print 'Wait: '; sleep 0.5; puts 'over'", spin: "puts 'spinning'; loop {}",
		spawn: "system(ENV['CHILD'], '-paddock-helper', 'hold', ENV['LOCK'], 'sleep')", chdir: "Dir.chdir('sub é')",
	}
	as := func(l language, name string, change func(*language)) language {
		l.name, l.preset, l.needs = name, name, name
		change(&l)
		return l
	}
	rails := func(l *language) { l.needs, l.prepare = "rails", writeRailsApplication }
	return []language{
		{
			name: "julia", preset: "julia", needs: "julia", rc: [2]string{".julia/config/startup.jl", `ENV["RC"] = "loaded"`},
			define: "function f()\n\n\t41\nend\nv = f()", last: "w = 1\nv + w", print: "println(%s)", v: "v", rcValue: `ENV["RC"]`,
			increment: "v += 1", fail: `error("boom")`, incomplete: "if v > 1",
			deep: "for i in 0:29; @eval @noinline $(Symbol(:f, i))() = $(Symbol(:f, i + 1))() + 1; end; f0()",
			ask:  `print("Name? "); println("hi ", readline())`, askBare: "readline()",
			pause: `print("Wait: "); sleep(0.5); println("over")`, spin: `println("spinning"); while true; sleep(0.01); end`,
			spawn: "run(`$(ENV[\"CHILD\"]) -paddock-helper hold $(ENV[\"LOCK\"]) sleep`)", chdir: `cd("sub é")`,
			prepare: useCompiledJuliaHook,
		},
		{
			name: "pwsh", preset: "pwsh", needs: "pwsh", rc: [2]string{".config/powershell/profile.ps1", "$env:RC = 'loaded'"},
			define: "function f {\n\n\t41\n}\n$v = f", last: "$w = 1\n$v + $w", print: "Write-Output %s", v: "$v", rcValue: "$env:RC",
			increment: "$v += 1", fail: "throw 'boom'", incomplete: "if ($v) {",
			ask: `"hi $(Read-Host 'Name? ')"`, askBare: "$name = Read-Host",
			pause: "Write-Host -NoNewline 'Wait: '; Start-Sleep -Milliseconds 500; 'over'", spin: "'spinning'; while ($true) {}",
			spawn: "& $env:CHILD -paddock-helper hold $env:LOCK sleep; 'unreached'", chdir: "Set-Location 'sub é'",
		},
		{
			name: "node", preset: "node", needs: "node",
			define: "function f() {\n\n\treturn 41\n}\nlet v = f()", last: "const w = 1\nv + w", print: "console.log(`${%s}`)", v: "v",
			increment: "v += 1", fail: "throw new Error('boom')", incomplete: "if (v) {",
			deep:  "Error.stackTraceLimit = 50; for (let i = 0; i < 30; i++) globalThis['f' + i] = eval(`(function f${i}() { f${i + 1}() })`); f0()",
			ask:   "const rl = require('readline/promises').createInterface(process.stdin, process.stdout); console.log('hi', await rl.question('Name? ')); rl.close()",
			pause: "process.stdout.write('Wait: '); await new Promise((wake) => setTimeout(wake, 500)); console.log('over')",
			spin:  "console.log('spinning'); while (true) {}",
			spawn: "await new Promise((end) => child_process.spawn(process.env.CHILD, ['-paddock-helper', 'hold', process.env.LOCK, 'sleep']).on('exit', end))",
			chdir: "process.chdir('sub é')",
		},
		{
			name: "r", preset: "r", needs: "R", rc: [2]string{".Rprofile", "Sys.setenv(RC = 'loaded')"},
			define: "f <- function() {\n\n\t41\n}\nv <- f()", last: "w <- 1\nv + w", print: "writeLines(paste(%s))", v: "v", rcValue: "Sys.getenv('RC')",
			increment: "v <- v + 1", fail: "stop('boom')", incomplete: "if (v) {",
			ask: "writeLines(paste('hi', readline('Name? ')))", askBare: "name <- readLines(stdin(), 1)",
			pause: "cat('Wait: '); Sys.sleep(0.5); writeLines('over')", spin: "writeLines('spinning'); repeat {}",
			spawn: "{ " + rSpawn + "; print('unreached') }", chdir: "setwd('sub é')",
		},
		as(shell, "bash", func(l *language) { l.rc = [2]string{".bashrc", "RC=loaded"} }),
		as(shell, oldBash, func(l *language) {
			l.preset, l.needs, l.rc, l.prepare = "bash", "bash", [2]string{".bashrc", "RC=loaded"}, takeBashForOld
		}),
		as(shell, "zsh", func(l *language) { l.rc = [2]string{".zshrc", "RC=loaded"} }),
		as(python, "python", func(l *language) { l.needs = pythonProgram() }),
		as(python, "python3.11", func(l *language) { l.preset, l.program = "python", "python3.11" }),
		as(python, "python3.13", func(l *language) { l.preset, l.program = "python", "python3.13" }),
		as(python, "ipython", func(l *language) { l.rc[0] = ".ipython/profile_default/startup/rc.py" }),
		as(ruby, "irb", func(l *language) {
			l.deep = "def down(n) = n.zero? ? missing : down(n - 1)\nconf.back_trace_limit = 50\ndown(30)"
		}),
		as(ruby, "pry", func(l *language) { l.rc[0] = ".pryrc" }),
		as(ruby, "rails_console", rails),
		as(ruby, "rails_console_production", rails),
	}
}

func pythonProgram() string {
	if runtime.GOOS == "windows" {
		return "python"
	}
	return "python3"
}

// desk skips the test if the language is not installed.
func (l language) desk(t *testing.T) *desk {
	t.Helper()
	if l.unix && runtime.GOOS == "windows" {
		t.Skip("its cases are written for Unix")
	}
	testkit.Need(t, l.needs)
	d := newDesk(t)
	if l.program != "" {
		preset, err := presets.Load("", l.preset)
		if err != nil {
			t.Fatal(err)
		}
		command, _ := json.Marshal(append([]string{l.program}, preset.Command[1:]...))
		writeFiles(t, d.presets, l.preset+"/preset.toml", fmt.Sprintf("extends = %q\ncommand = %s\n", l.preset, command))
	}
	if l.prepare != nil {
		l.prepare(t, d)
	}
	return d
}

// oldBash is the bash on PATH with a hook that takes it for 3.2, since no registry has a bash
// older than 4.4. To test a real one, put it first on PATH.
const oldBash = "old-bash"

func takeBashForOld(t *testing.T, d *desk) {
	d.editPreset = func(preset *presets.Preset) {
		before, after, found := strings.Cut(string(preset.Files["hook.bash"]), "$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))")
		if !found {
			t.Fatal("the hook finds its version in another way")
		}
		preset.Files = maps.Clone(preset.Files)
		preset.Files["hook.bash"] = []byte(before + "302" + after)
	}
}

// writeRailsApplication uses the gems that are installed.
func writeRailsApplication(t *testing.T, d *desk) {
	writeFiles(t, d.dir,
		"Gemfile", "gem 'railties'\ngem 'actionpack'\ngem 'irb'\n",
		"bin/rails", "APP_PATH = File.expand_path('../config/application', __dir__)\nrequire_relative '../config/boot'\nrequire 'rails/commands'\n",
		"config/boot.rb", "ENV['BUNDLE_GEMFILE'] ||= File.expand_path('../Gemfile', __dir__)\nrequire 'bundler/setup'\n",
		"config/application.rb", `require_relative 'boot'
require 'rails'
require 'action_controller/railtie'
module Shop
  class Application < Rails::Application
    config.root = File.expand_path('..', __dir__)
    config.eager_load = false
    config.secret_key_base = 'only for tests'
    config.hosts.clear
    routes.append { get '/price', to: ->(_) { [200, {}, [Price.of(:fig).to_s]] } }
  end
end
`,
		"config/environment.rb", "require_relative 'application'\nRails.application.initialize!\n",
		"app/models/price.rb", "class Price\n  def self.of(_) = 3\nend\n")
	d.run(t, "bundle", "install", "--local")
}
