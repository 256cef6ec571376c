package repl_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

// hazards are what real start-up files, projects and code do to one hooked preset.
// To tick a file is to append a byte to it. A ticker does so every 20 ms for a minute.
type hazards struct {
	// older leaves a ticker of "older" going in the background, inside the REPL if it can.
	older string
	// lingering is code that never ends and has a ticker of "ticks", in each way that the
	// language has to go on in the background. A timeout must keep the variables.
	lingering []string
	// stubborn is the same for work that can be ended only by a restart.
	stubborn []string
	// catching ticks "ticks" and runs the child as language.spawn does, for ever, whatever
	// interrupts it. It is "" where code cannot catch an interrupt.
	catching string
	// printing prints for ever.
	printing string
	// brief takes about 10 ms, in each way that code can pass time.
	brief []string

	// meddling is start-up text that goes to the home directory, sets PAGER to less,
	// ignores SIGINT if it can, and does whatever else the hook can live with.
	meddling []string
	// fatal is start-up text that the hook cannot live with.
	fatal []string
	// where prints the working directory's last element, a space and PAGER.
	where string

	// decoys are files of a project, named like modules that the hook uses, and decoy is
	// their text, which creates the file "ran".
	decoys []string
	decoy  string
	// sabotage is code after which a value must still be printed, with an exact status.
	sabotage []string
	// lasting is code, later code, and the first line that the later code prints.
	lasting [][3]string
	// joinsLines means that the REPL takes lines that arrive together for a paste, and runs them as one command.
	joinsLines bool
}

// hazardsOf has an entry for each hooked preset, which the files beside this one add.
var hazardsOf = map[string]hazards{}

func (s subject) hazards() hazards {
	s.Helper()
	h, ok := hazardsOf[s.language.name]
	if !ok {
		s.Fatal("hazardsOf lacks this preset")
	}
	return h
}

func (s subject) ticks(name string) int64 {
	info, err := os.Stat(filepath.Join(s.desk.dir, name))
	if err != nil {
		return 0
	}
	return info.Size()
}

// expireOnceTicking gives the code longer and longer, until it times out after a tick.
func (s subject) expireOnceTicking(code string) result {
	s.Helper()
	for limit := 300 * time.Millisecond; ; limit *= 2 {
		before := s.ticks("ticks")
		r := s.evalWithin(limit, code)
		r.must(r.State == supervisor.Timeout && r.Survivors == nil && limit < testkit.Patience, "a timeout after a tick")
		if s.ticks("ticks") > before {
			return r
		}
	}
}

// staysQuiet uses the older ticker as its clock, which also shows that it was spared.
func (s subject) staysQuiet(r result) {
	s.Helper()
	ticks := s.ticks("ticks")
	if r.Restarted {
		s.eval(s.language.define).ok()
		s.eval(s.hazards().older).ok()
	}
	older := s.ticks("older")
	testkit.Eventually(s, "an earlier command's work goes on", func() bool {
		s.keptVariables() // Some REPLs run background work only while code runs.
		return s.ticks("older") > older+10
	})
	r.must(s.ticks("ticks") == ticks, "nothing of it to go on")
}

func (s subject) timeoutEndsBackgroundWork() {
	h := s.hazards()
	s.eval(h.older).ok()
	for _, code := range h.lingering {
		s.staysQuiet(s.expireOnceTicking(code).in(supervisor.Timeout))
	}
	for _, code := range h.stubborn {
		r := s.expireOnceTicking(code)
		s.staysQuiet(r.must(r.Restarted, "a restart"))
	}
	s.reset()
	s.eval(s.language.define).ok()
}

func (s subject) caughtInterrupt() {
	code := s.hazards().catching
	if code == "" {
		s.Skip("its code cannot catch an interrupt")
	}
	before := s.ticks("ticks")
	r := s.expireOnceTicking(code)
	interrupts := max(3, len(s.repl.Preset().InterruptMS))
	r.must(s.ticks("ticks")-before <= int64(2+2*interrupts) && !s.child.Alive(), "at most two rounds for each interrupt, and no child")
	if r.Restarted {
		s.eval(s.language.define).ok()
	}
	s.keptVariables()
}

func (s subject) printingLoop() {
	for range 4 {
		s.evalWithin(100*time.Millisecond, s.hazards().printing).in(supervisor.Timeout)
		s.keptVariables()
	}
}

// racesVariable is the number of timeouts in racingTimeouts. make soak raises it.
const racesVariable = "PADDOCK_RACES"

// racingTimeouts steers timeouts onto the end of the code: later after each that struck,
// and earlier after each that did not.
func (s subject) racingTimeouts() {
	brief := s.hazards().brief
	if len(brief) == 0 {
		s.Fatal("its hazards have no brief code")
	}
	races, err := strconv.Atoi(os.Getenv(racesVariable))
	if err != nil {
		races = 30
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, code := range brief {
		s.eval(code).ok() // The first time may include compiling.
		info := s.eval(code).ok().command.Info()
		limit := info.Ended.Sub(info.Started)
		for range races / len(brief) {
			r := s.evalWithin(limit, code)
			step := time.Duration(random.Int64N(int64(limit/20) + 1))
			if r.State == supervisor.Timeout {
				limit += step
				r.in(supervisor.Timeout)
			} else {
				limit -= step
				r.ok()
			}
			s.eval(code).ok() // A stray interrupt would strike this.
			s.keptVariables()
		}
	}
}

// startedWith starts another REPL of the language, on a desk that prepare has changed.
func (s subject) startedWith(prepare func(*desk)) subject {
	s.Helper()
	d := s.language.desk(s.T)
	prepare(d)
	s.console = d.start(s.T, s.language.preset, "")
	return s
}

func (s subject) startUpFiles() {
	h := s.hazards()
	if len(h.meddling) == 0 {
		s.Skip("it reads no start-up file")
	}
	s.skipWithoutRCFile()
	for _, text := range slices.Concat(h.meddling, h.fatal) {
		other := s.startedWith(func(d *desk) { s.language.writeRCFile(s.T, d, text) })
		r := other.eval(h.where).prints("my work cat")
		named := strings.Contains(r.Warning, filepath.Base(s.language.rc[0]))
		r.must(named == slices.Contains(h.fatal, text), "a warning that names the file, if and only if it was left out: "+text)
		r = other.eval(s.language.define).ok()
		r.must(r.Warning == "", "the warning once only")
		other.halfTypedLine()
		other.evalWithin(200*time.Millisecond, s.language.spin).in(supervisor.Timeout)
		other.typedCommand()
		other.repl.Session().Stop(0)
	}
}

func (s subject) projectFiles() {
	h := s.hazards()
	if len(h.decoys) == 0 {
		s.Skip("it loads no module from the working directory")
	}
	other := s.startedWith(func(d *desk) {
		for _, name := range h.decoys {
			writeFiles(s.T, d.dir, name, h.decoy)
		}
	})
	other.eval(s.language.define).ok()
	other.errorStatus()
	other.evalWithin(200*time.Millisecond, s.language.spin).in(supervisor.Timeout)
	other.describes()
	if _, err := os.Stat(filepath.Join(other.desk.dir, "ran")); err == nil {
		s.Error("a file of the project was run")
	}
}

func (s subject) sabotage() {
	for _, code := range s.hazards().sabotage {
		s.eval(code).in(supervisor.Done)
		s.keptVariables()
		s.errorStatus()
		s.enter(fmt.Sprintf(s.language.print, s.language.v)).prints("41")
	}
	s.reset()
	s.eval(s.language.define).ok()
}

func (s subject) whatLasts() {
	for _, steps := range s.hazards().lasting {
		s.eval(steps[0]).ok()
		s.eval(steps[1]).prints(steps[2])
	}
	s.reset()
	s.eval(s.language.define).ok()
}

func (s subject) typedTextIsWhole() {
	h := s.hazards()
	long := fmt.Sprintf(s.language.print, `"`+strings.Repeat("wide 5% ", 170)+`end"`)
	r := s.enter(long).ok()
	r.must(r.command.Info().Text == long, "a line that wraps to be recorded whole")

	session, ahead := s.repl.Session(), fmt.Sprintf(s.language.print, `"ahead"`)
	s.awaitPrompt()
	s.send(s.language.pause + "\r" + ahead + "\r")
	if h.joinsLines {
		ahead = s.language.pause + "\n" + ahead
	}
	testkit.Eventually(s, "the line that was typed ahead is recorded", func() bool {
		last := session.Newest()
		return last.Info().Text == ahead && !last.Running()
	})
}

// hazardCases are rows of the table that runs against every hooked preset.
var hazardCases = []tableCase{
	{"timeout ends background work", subject.timeoutEndsBackgroundWork},
	{"caught interrupt", subject.caughtInterrupt},
	{"printing loop", subject.printingLoop},
	{"racing timeouts", subject.racingTimeouts},
	{"start-up files", subject.startUpFiles},
	{"project files", subject.projectFiles},
	{"sabotage", subject.sabotage},
	{"what lasts", subject.whatLasts},
	{"typed text is whole", subject.typedTextIsWhole},
}

func (l language) writeRCFile(t *testing.T, d *desk, text string) {
	writeFiles(t, d.home, l.rc[0], text+"\n")
	if l.preset == "python" {
		d.setenv("PYTHONSTARTUP=" + filepath.Join(d.home, l.rc[0]))
	}
}
