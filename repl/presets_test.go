package repl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

// A subject is a REPL whose language is known. Between cases its v is 41.
type subject struct {
	console
	language language
	child    testkit.Child
}

// prints checks the first line of the output: Ruby shows a value after it.
func (r result) prints(want string) result {
	r.t.Helper()
	line, rest, _ := strings.Cut(r.ok().out, "\n")
	return r.must(line == want && (rest == "" || rest == "=> nil"), "the line "+want)
}

func (s subject) show(expression string) result {
	s.Helper()
	return s.eval(fmt.Sprintf(s.language.print, expression))
}

func (s subject) keptVariables() {
	s.Helper()
	s.show(s.language.v).prints("41")
}

type tableCase struct {
	name string
	run  func(subject)
}

// TestHookedPresets runs one table against every hook. The cases share a REPL, so
// each also shows that the one before left it fit.
func TestHookedPresets(t *testing.T) {
	cases := slices.Concat([]tableCase{
		{"state", subject.keptVariables},
		{"last value", subject.lastValue},
		{"error status", subject.errorStatus},
		{"incomplete code", subject.incompleteCode},
		{"100 KB of code", subject.longCode},
		{"Unicode", subject.unicode},
		{"long trace", subject.longTrace},
		{"rc file", subject.rcFile},
		{"question", subject.question},
		{"sleep is no question", subject.sleep},
		{"typed command", subject.typedCommand},
		{"transcript", subject.transcript},
		{"history", subject.history},
		{"half-typed line", subject.halfTypedLine},
		{"interrupt", subject.interrupt},
		{"timeout", subject.timeout},
		{"info", subject.describes},
		{"its own", subject.particulars},
	}, hazardCases, []tableCase{
		{"cwd", subject.cwd},
		{"reset", subject.resets},
	})
	for _, l := range everyLanguage() {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			d, child := l.desk(t), testkit.NewChild(t, "child")
			d.setenv("CHILD="+child.Argv()[0], "LOCK="+string(child))
			if l.rc[0] != "" {
				l.writeRCFile(t, d, l.rc[1])
			}
			s := subject{console: d.start(t, l.preset, ""), language: l, child: child}
			s.eval(l.define).ok()
			for _, c := range cases {
				if !t.Run(c.name, func(t *testing.T) { s.T = t; c.run(s) }) {
					rows, _, _, _ := s.repl.Session().Screen()
					t.Fatalf("the screen ends:\n%s", strings.Join(rows[max(0, len(rows)-10):], "\n"))
				}
			}
		})
	}
}

func TestTableHasEveryHook(t *testing.T) {
	for _, name := range presets.Names("") {
		preset, err := presets.Load("", name)
		if err != nil {
			t.Fatal(err)
		}
		listed := slices.ContainsFunc(everyLanguage(), func(l language) bool { return l.preset == name })
		if preset.Trigger != "" && !listed && name != "cmd" { // cmd has no values, and tests of its own
			t.Errorf("everyLanguage lacks %s", name)
		}
	}
}

func (s subject) lastValue() {
	r := s.eval(s.language.last).ok()
	r.must(regexp.MustCompile(`^(=> |\[1\] |Out\[\d+\]: )?42$`).MatchString(r.out), "42 alone")
}

func (s subject) errorStatus() {
	s.eval(s.language.fail).exits(1).has("boom").lacks("hook.").lacks("<paddock>")
	s.keptVariables()
}

func (s subject) incompleteCode() {
	r := s.eval(s.language.incomplete).fails()
	r.must(r.out != "", "a message")
	s.keptVariables()
}

func (s subject) longCode() {
	const lines = 200
	comment := " # "
	if s.language.preset == "node" {
		comment = " // "
	}
	s.eval(strings.Repeat(s.language.increment+comment+strings.Repeat("x", 512)+"\n", lines)).ok()
	s.show(s.language.v).prints(strconv.Itoa(41 + lines))
	s.eval(s.language.define).ok()
	wide := strings.Repeat("wide ", 300) + "end"
	s.show(`"` + wide + `"`).prints(wide)
}

func (s subject) unicode() {
	text := "né 日本語 🐎"
	if runtime.GOOS == "windows" {
		text = "né 日本語" // Wine's console splits what takes two UTF-16 units
	}
	s.show(`"` + text + `"`).prints(text)
}

func (s subject) longTrace() {
	if s.language.deep == "" {
		s.Skip("it prints no long traces")
	}
	r := s.eval(s.language.deep).fails()
	short, cut := s.repl.ShortenTraces(r.out)
	r.must(cut > len(r.out)/3 && strings.Contains(short, "more frames in the log"), "a trace that can be shortened")
}

func (s subject) skipWithoutRCFile() {
	if s.language.rc[0] == "" || (s.language.preset == "pwsh" && runtime.GOOS == "windows") {
		s.Skip("it reads none from HOME")
	}
}

func (s subject) rcFile() {
	s.skipWithoutRCFile()
	s.show(s.language.rcValue).prints("loaded")
}

func (s subject) question() {
	asked := s.eval(s.language.ask).in(supervisor.Input).has("Name?")
	s.answer(asked, "ada").ok().has("hi ada")
	if s.language.askBare != "" && runtime.GOOS == "linux" { // elsewhere only a prompt shows a question
		s.answer(s.eval(s.language.askBare).in(supervisor.Input), "ada").ok()
	}
	s.keptVariables()
}

func (s subject) sleep() {
	if runtime.GOOS != "linux" {
		s.Skip("only Linux can tell this from a question")
	}
	s.eval(s.language.pause).ok().has("Wait: over")
}

func (s subject) typedCommand() {
	line := fmt.Sprintf(s.language.print, s.language.v)
	r := s.enter(line).prints("41")
	r.must(r.command.Info().Typed && r.command.Info().Text == line, "a typed command with its text")
	s.enter(s.language.fail).exits(1).has("boom")
	s.keptVariables()
}

// history looks at what the Up key recalls after an eval.
func (s subject) history() {
	if s.language.preset == "python" && runtime.GOOS == "windows" {
		s.Skip("the history is the console's own")
	}
	s.enter(fmt.Sprintf(s.language.print, `"recalled"`)).prints("recalled")
	s.show(`"recalled"`).prints("recalled") // IPython keeps the code itself
	s.awaitPrompt()
	keys, err := s.repl.Session().Keys("Up")
	if err != nil {
		s.Fatal(err)
	}
	s.send(string(keys[0]))
	s.awaitScreen("Up recalls a line", func(row string) bool {
		if strings.Contains(row, s.repl.Preset().Trigger) {
			s.Fatalf("Up recalled the trigger: %s", row)
		}
		return strings.Contains(row, "recalled")
	})
	s.enter("").prints("recalled")
}

func (s subject) halfTypedLine() {
	s.awaitPrompt()
	s.send(s.language.increment) // it must neither run nor spoil the eval
	s.keptVariables()
	s.awaitPrompt()
	s.send(s.language.incomplete + "\r")
	s.keptVariables()
}

func (s subject) interrupt() {
	command := s.begin(repl.Request{Code: s.language.spin})
	s.await(supervisor.Wait{Command: command, Until: regexp.MustCompile("spinning"), From: command.Span().From})
	if err := s.repl.Session().Signal(signals.Interrupt); err != nil {
		s.Fatal(err)
	}
	s.await(supervisor.Wait{Command: command}).fails()
	s.keptVariables()
}

func (s subject) timeout() {
	for limit := 500 * time.Millisecond; !s.child.Started(); limit *= 2 {
		r := s.evalWithin(limit, s.language.spawn).in(supervisor.Timeout).lacks("unreached")
		r.must(!s.child.Alive() && limit < testkit.Patience, "the child to start, and be gone")
	}
	s.keptVariables()
}

func (s subject) describes() {
	info := s.info()
	if !regexp.MustCompile(`^v?\d+\.\d+`).MatchString(info["version"]) || info["environment"] == "" {
		s.Errorf("no version or environment in %q", info)
	}
	if wanted := strings.TrimPrefix(s.language.program, "python"); !strings.HasPrefix(info["version"], wanted) {
		s.Errorf("version %s, want %s", info["version"], wanted)
	}
	if !regexp.MustCompile(`(^|\s)v($|[\s,])`).MatchString(info["variables"]) || strings.Contains(strings.ToLower(info["variables"]), "pdk") {
		s.Errorf("want v and nothing of the hook's in %q", info["variables"])
	}
	processes := s.repl.Session().Tree().Processes()
	if !slices.ContainsFunc(processes, func(p platform.Process) bool { return strconv.Itoa(p.PID) == info["pid"] }) {
		s.Errorf("pid %s is not in %v", info["pid"], processes)
	}
}

func (s subject) cwd() {
	r := s.eval(s.language.chdir).ok()
	got, _ := os.Stat(r.Dir)
	want, _ := os.Stat(filepath.Join(s.desk.dir, "sub é"))
	r.must(os.SameFile(got, want), "the new directory")
}

func (s subject) resets() {
	before := s.info()
	s.reset()
	if after := s.info(); after["pid"] == before["pid"] || regexp.MustCompile(`\bv\b`).MatchString(after["variables"]) {
		s.Errorf("before the reset %q, and after it %q", before, after)
	}
}

// TestBackToBack keeps every CPU busy, so that marks and output arrive in odd pieces.
func TestBackToBack(t *testing.T) {
	evals := 1000
	if testing.Short() {
		evals = 50
	}
	var over atomic.Bool
	t.Cleanup(func() { over.Store(true) })
	for range runtime.NumCPU() {
		go func() {
			for !over.Load() {
				runtime.Gosched() // the REPLs are to compete for the CPUs, not the test's own goroutines
			}
		}()
	}
	for _, l := range everyLanguage() {
		if !slices.Contains([]string{"bash", "python", "node", "pwsh", "julia"}, l.name) {
			continue
		}
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			s := subject{console: l.desk(t).start(t, l.preset, ""), language: l}
			for i := range evals {
				text := "line " + strconv.Itoa(i)
				if code := fmt.Sprintf(l.print, `"`+text+`"`); i%7 == 3 {
					r := s.eval(code + "\n" + l.fail).exits(1).has("boom")
					r.must(strings.HasPrefix(r.out, text+"\n"), "its own line first")
				} else {
					s.eval(code).ok().is(text)
				}
			}
		})
	}
}
