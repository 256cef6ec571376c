package repl_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

// withEach runs a test against each of the named languages, in a REPL whose v is 41.
func withEach(t *testing.T, names string, test func(subject)) {
	t.Parallel()
	for _, l := range everyLanguage() {
		if strings.Contains(" "+names+" ", " "+l.name+" ") {
			t.Run(l.name, func(t *testing.T) {
				t.Parallel()
				s := subject{console: l.desk(t).start(t, l.preset, ""), language: l}
				s.eval(l.define).ok()
				test(s)
			})
		}
	}
}

// plainInterruptSpares checks that Ctrl-C leaves going the ticker of "ticks" that start begins.
func (s subject) plainInterruptSpares(start string) {
	command := s.begin(repl.Request{Code: start + "\n" + s.language.spin})
	s.await(supervisor.Wait{Command: command, Until: regexp.MustCompile("spinning"), From: command.Span().From})
	if err := s.repl.Session().Signal(signals.Interrupt); err != nil {
		s.Fatal(err)
	}
	s.await(supervisor.Wait{Command: command}).fails()
	s.evalWithin(100*time.Millisecond, s.language.spin).in(supervisor.Timeout)
	ticks := s.ticks("ticks")
	testkit.Eventually(s, "the interrupted command's thread goes on", func() bool { return s.ticks("ticks") > ticks+2 })
}

// savesNoHistory types a line and leaves the REPL, and then looks through the home directory.
func (s subject) savesNoHistory(exit string) {
	s.enter("v + 975318642").ok()
	s.awaitPrompt()
	s.send(exit + "\r")
	testkit.Eventually(s, "the REPL ends", func() bool { return !s.repl.Session().Live() })
	err := filepath.WalkDir(s.desk.home, func(path string, _ os.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "975318642") {
			s.Errorf("%s holds what was typed", path)
		}
		return err
	})
	if err != nil {
		s.Fatal(err)
	}
}

func (s subject) typedLines(lines ...string) result {
	s.Helper()
	return s.enter(strings.Join(lines, "\r"))
}

// sameLines compares recorded text with what was typed, whose lines an editor may have indented.
func sameLines(recorded, typed string) bool {
	return regexp.MustCompile(`\n +`).ReplaceAllString(recorded, "\n") == typed
}

func TestInputrcChangesTheEditingMode(t *testing.T) {
	withEach(t, "python irb", func(s subject) {
		s = s.startedWith(func(d *desk) {
			writeFiles(s.T, d.home, ".inputrc", "set editing-mode vi\nset show-mode-in-prompt on\nset enable-bracketed-paste on\n")
		})
		s.eval(s.language.define).ok()
		s.typedCommand()
		s.awaitPrompt()
		s.send(s.language.increment + "\x1b") // This leaves a line half typed, in command mode.
		s.keptVariables()
	})
}

func TestPythonTimeouts(t *testing.T) {
	withEach(t, "python ipython", func(s subject) {
		s.eval(pythonTicker + "import sys").ok()
		for _, earlier := range []string{"signal.SIG_IGN", "signal.SIG_DFL", "lambda *_: sys.exit()"} {
			s.eval("_ = signal.signal(signal.SIGINT, " + earlier + ")").ok()
			s.evalWithin(100*time.Millisecond, "time.sleep(60)").in(supervisor.Timeout)
		}

		// The cancel code is no command, and sets no last value or exception.
		s.eval("del _").ok()
		s.eval("6 * 7").ok()
		s.evalWithin(100*time.Millisecond, "threading.Timer(60, tick).start(); time.sleep(60)").in(supervisor.Timeout)
		s.eval("print(_, type(sys.last_value).__name__, 'pdk' in ''.join(globals().get('In', [])[:-1]))").prints("42 KeyboardInterrupt False")

		// An earlier task and a pool that the expired code first used both go on working.
		s.eval("older = asyncio.ensure_future(asyncio.sleep(60)); await asyncio.sleep(0)").ok()
		s.expireOnceTicking("await asyncio.get_running_loop().run_in_executor(None, ticker)").in(supervisor.Timeout)
		s.eval("print(older.done(), await asyncio.get_running_loop().run_in_executor(None, int))").prints("False 0")

		s.plainInterruptSpares("threading.Thread(target=ticker, daemon=True).start()")
		s.keptVariables()

		stuck := "lock = threading.Lock(); lock.acquire(); threading.Thread(target=lambda: lock.acquire()).start(); tick('stuck'); time.sleep(60)"
		for limit := 300 * time.Millisecond; s.ticks("stuck") == 0; limit *= 2 {
			r := s.evalWithin(limit, stuck)
			r.must(r.State == supervisor.Timeout && (r.Restarted || s.ticks("stuck") == 0), "a restart for a thread that is stuck in C")
		}
	})
}

func TestPythonPoolOfAStartUpFile(t *testing.T) {
	withEach(t, "python", func(s subject) {
		s = s.startedWith(func(d *desk) {
			s.language.writeRCFile(s.T, d, pythonTicker+"pool = futures.ThreadPoolExecutor(1); pool.submit(int).result()")
		})
		s.expireOnceTicking("pool.submit(ticker); time.sleep(60)").in(supervisor.Timeout)
		s.evalWithin(testkit.Patience/2, "print(pool.submit(int).result())").prints("0")
	})
}

func TestPythonImportsAreTheUsers(t *testing.T) {
	withEach(t, "python", func(s subject) {
		s = s.startedWith(func(d *desk) {
			for _, name := range []string{"mine", "code", "asyncio", "traceback", "textwrap"} {
				writeFiles(s.T, d.dir, name+".py", "whose = 'mine'\n")
			}
			writeFiles(s.T, d.dir, "msvcrt.py", "raise SystemExit\n") // subprocess tries this import on every system.
		})
		s.eval("import textwrap").ok()
		s.eval("1 / 0").exits(1).has("    1 / 0")
		s.eval("async def nothing(): pass\nawait nothing()").ok()
		s.eval("import mine, code, asyncio, traceback; print({m.whose for m in (mine, code, asyncio, traceback, textwrap)})").prints("{'mine'}")
		s.eval("1 / 0").exits(1).has("    1 / 0")
		s.eval("import __main__; print(vars(__main__) is globals(), '__file__' in globals())").prints("True False")
	})
}

func TestPythonRedirectedOutput(t *testing.T) {
	withEach(t, "python ipython", func(s subject) {
		s.eval("import io, os, sys; from unittest import mock; real = sys.stdout; sys.stdout = kept = io.StringIO()").ok()
		s.eval("print('one')").ok().is("")
		s.enter("print('two')").ok().is("")
		s.eval("sys.stdout = real; print(kept.getvalue().split())").prints("['one', 'two']")
		if runtime.GOOS != "windows" { // There a stream keeps to the console that it was opened on.
			s.eval("saved = os.dup(1); _ = os.dup2(os.open('out', os.O_WRONLY | os.O_CREAT), 1)").ok()
			s.eval("print('three')").ok().is("")
			s.enter("print('four')").ok().is("")
			s.eval("os.dup2(saved, 1); print(open('out').read().split())").prints("['three', 'four']")
		}
		s.eval("_ = mock.patch('builtins.print').start()").ok()
		s.eval("v + 1").ok().has("42")
		s.eval(s.language.fail).exits(1).has("boom")
	})
}

func TestPythonTypedLines(t *testing.T) {
	withEach(t, "python ipython", func(s subject) {
		s.enter("from __future__ import annotations").ok()
		s.eval("def f(x: Later): pass").ok()
		s.reset()
		s.eval("from __future__ import annotations\nv = 41").ok()
		s.enter("w: Later = 1").ok()
		r := s.typedLines("print('5%0A',", "v)").prints("5%0A 41")
		r.must(sameLines(r.command.Info().Text, "print('5%0A',\nv)"), "both lines in the record")
		s.savesNoHistory("exit()")
	})
}

// The line editor paints its prompt again when it learns that there are free rows below it.
func TestIPythonPromptIsNotOutput(t *testing.T) {
	withEach(t, "ipython", func(s subject) {
		for range 4 {
			s.eval(`print(end='\x1b[H\x1b[2J')`).ok()
			s.evalWithin(100*time.Millisecond, s.language.spin).in(supervisor.Timeout).lacks("In [")
		}
	})
}

func TestIPythonDebugger(t *testing.T) {
	withEach(t, "ipython", func(s subject) {
		s.eval("1 / 0").exits(1)
		debugging := s.eval("%debug").in(supervisor.Input)
		s.eval("p v + 1").is("42")
		s.eval("quit")
		s.await(supervisor.Wait{Command: debugging.command}).ok()
		s.eval("%pdb on").ok()
		s.evalWithin(200*time.Millisecond, s.language.spin).in(supervisor.Timeout)
		s.keptVariables()
	})
}

func TestIPythonRecallsSavedHistory(t *testing.T) {
	withEach(t, "ipython", func(s subject) {
		s.desk.run(s.T, "ipython", "-c", "get_ipython().run_cell('saved = 1', store_history=True); get_ipython().history_manager.writeout_cache()")
		s.reset()
		s.eval("%history -l 5").ok().has("saved = 1")
	})
}

// The project's file stands in for pandas, which CI does not install.
func TestPythonKeepsPandasColumns(t *testing.T) {
	withEach(t, "python", func(s subject) {
		writeFiles(s.T, s.desk.dir, "pandas.py", "options = {'display.max_columns': 0, 'display.width': 80}\n"+
			"get_option, set_option = options.get, options.__setitem__\n")
		s.eval("import pandas; print(*pandas.options.values())").prints("200 None")
	})
}
