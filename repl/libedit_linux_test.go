package repl_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/supervisor"
)

// On macOS, libedit stands in for GNU readline. These tests preload it to the same effect.

// libeditVariable names a build of libedit to test in place of the system's, such as Apple's.
const libeditVariable = "PADDOCK_LIBEDIT"

func preloadLibedit(t *testing.T, d *desk) {
	t.Helper()
	installed, _ := filepath.Glob("/usr/lib/*/libedit.so.2") // The pattern is well formed.
	if len(installed) == 0 {
		testkit.Need(t, "libedit.so.2") // It is no program, so this skips the test, or fails it in CI.
	}
	d.setenv("LD_PRELOAD=" + cmp.Or(os.Getenv(libeditVariable), installed[0]))
}

func adaptPythonToLibedit(t *testing.T, d *desk) {
	t.Helper()
	testkit.Need(t, "gcc")
	source, err := filepath.Abs("testdata/libedit_for_python.c")
	if err != nil {
		t.Fatal(err)
	}
	adapter := filepath.Join(t.TempDir(), "adapter.so")
	d.run(t, "gcc", "-shared", "-fPIC", "-o", adapter, source)
	d.setenv("LD_PRELOAD=" + adapter + ":" + platform.Getenv(d.env, "LD_PRELOAD"))
}

// A libeditUser is a hooked preset that can edit its lines with libedit.
type libeditUser struct {
	language string
	// choose is start-up text that makes it use the C library.
	choose string
	// isLibedit is an expression whose value prints as yes if that library is libedit.
	isLibedit string
	// setPrompt is code that makes the string literal %s the prompt.
	setPrompt string
	// later is code that prints "news" in the background, once the file "cue" exists.
	later string
}

const (
	rubyIsLibedit = "Readline::VERSION.include?('EditLine') ? 'yes' : 'no'"
	rubyLater     = "Thread.new { sleep 0.01 until File.exist?('cue'); $stdout.write(\"news\\n\") }"
)

var libeditUsers = []libeditUser{
	{
		language:  "python",
		isLibedit: "'yes' if 'libedit' in __import__('readline').__doc__ else 'no'",
		setPrompt: `import sys; sys.ps1 = %s`,
		later: "import os, threading, time\ndef later():\n while not os.path.exists('cue'): time.sleep(0.01)\n os.write(1, b'news\\n')\n" +
			"threading.Thread(target=later).start()",
	},
	{
		language: "irb", choose: "IRB.conf[:USE_MULTILINE] = false; IRB.conf[:USE_SINGLELINE] = true",
		isLibedit: "conf.io.is_a?(IRB::ReadlineInputMethod) && " + rubyIsLibedit, setPrompt: `conf.prompt_i = %s; nil`, later: rubyLater,
	},
	{
		language:  "pry",
		isLibedit: "pry_instance.input == Readline && " + rubyIsLibedit, setPrompt: `pry_instance.prompt = Pry::Prompt.new('', '', [proc { %s }] * 2); nil`, later: rubyLater,
	},
}

// withLibedit runs a test against each such preset, in a REPL whose v is 41. Its clock is
// stopped, so an eval fails where it would have waited out a prompt whose end was not told.
func withLibedit(t *testing.T, editrc string, test func(subject, libeditUser)) {
	t.Parallel()
	languages := everyLanguage()
	for _, user := range libeditUsers {
		t.Run(user.language, func(t *testing.T) {
			t.Parallel()
			l := languages[slices.IndexFunc(languages, func(l language) bool { return l.name == user.language })]
			d := l.desk(t)
			preloadLibedit(t, d)
			if user.language == "python" {
				adaptPythonToLibedit(t, d)
			}
			l.writeRCFile(t, d, l.rc[1]+"\n"+user.choose)
			writeFiles(t, d.home, ".editrc", editrc)
			s := subject{console: d.start(t, l.preset, ""), language: l}
			s.eval(l.define).ok()
			s.show(user.isLibedit).prints("yes")
			s.repl.StopClock()
			test(s, user)
		})
	}
}

// logged returns the log from an offset on.
func (c console) logged(from int64) string {
	c.Helper()
	log, err := c.repl.Session().Log()
	if err != nil {
		c.Fatal(err)
	}
	return string(log.Slice(from, log.End().Offset, supervisor.Both))
}

// logsOnlyOutput checks the log of evals, a background job and a typed command, byte for byte.
func (s subject) logsOnlyOutput(user libeditUser) {
	from := int64(len(s.logged(0)))
	want := s.enter(fmt.Sprintf(s.language.print, s.language.v)).prints("41").out + "\n"
	for i := range 20 {
		want += s.show(fmt.Sprint(i)).prints(fmt.Sprint(i)).out + "\n"
	}
	want += s.eval(user.later+"\n"+fmt.Sprintf(s.language.print, "1")).prints("1").out + "\n"
	s.awaitScreen("the prompt is shown", func(row string) bool { return strings.TrimSpace(row) != "" })
	writeFiles(s.T, s.desk.dir, "cue", "")
	testkit.Eventually(s, "the background job's line is logged", func() bool { return strings.Contains(s.logged(from), "news") })
	want += "news\n" + s.show("2").out + "\n"
	if err := os.Remove(filepath.Join(s.desk.dir, "cue")); err != nil {
		s.Fatal(err)
	}
	if got := s.logged(from); got != want {
		s.Errorf("the log has %q, want %q", got, want)
	}
}

func TestLibeditLogsOnlyOutput(t *testing.T) {
	withLibedit(t, "", subject.logsOnlyOutput)
}

func TestLibeditWithTheUsersPrompt(t *testing.T) {
	withLibedit(t, "", func(s subject, user libeditUser) {
		for name, prompt := range map[string]string{"bold> ": `"\1\33[1m\2é bold>\1\33[0m\2 "`, "raw> ": `"\33[1mraw> \33[0m"`, "two> ": `"\none\ntwo> "`} {
			s.eval(fmt.Sprintf(user.setPrompt, prompt)).ok()
			s.awaitScreen("the prompt has changed", func(row string) bool { return strings.Contains(row+" ", name) })
			s.logsOnlyOutput(user)
		}
	})
}

func TestLibeditTyping(t *testing.T) {
	withLibedit(t, "", func(s subject, _ libeditUser) {
		s.rcFile()
		s.question()
		s.typedCommand()
		s.history()
		s.halfTypedLine()
		if s.language.name != "irb" { // Its case expects the editor that joins lines.
			s.typedTextIsWhole()
		}
		s.enter(fmt.Sprintf(s.language.print, "v")[1:] + "\x01p").prints("41") // Ctrl-A goes back to the start.
		s.interrupt()
		s.evalWithin(100*time.Millisecond, s.language.spin).in(supervisor.Timeout)
		s.keptVariables()

		opening, _, _ := strings.Cut(s.language.print, "%s")
		r := s.typedLines(opening+"v +", "1)").prints("42")
		r.must(sameLines(r.command.Info().Text, opening+"v +\n1)"), "both lines in the record")
		s.savesNoHistory("exit()")
	})
}

func TestLibeditInViMode(t *testing.T) {
	withLibedit(t, "bind -v\n", func(s subject, user libeditUser) {
		s.typedCommand()
		s.awaitPrompt()
		s.send(s.language.increment + "\x1b") // This leaves a line half typed, in command mode.
		s.keptVariables()
		s.logsOnlyOutput(user)
	})
}

func TestLibeditTurnedOff(t *testing.T) {
	withLibedit(t, "edit off\n", func(s subject, user libeditUser) {
		s.typedCommand()
		s.logsOnlyOutput(user)
	})
}
