package supervisor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/conceal"
	"github.com/paddock/paddock/platform"
)

// holdBack is how long the start of what may be a secret waits for the rest. It is
// shorter than quietPeriod, so that a prompt is whole by the time it is judged.
const holdBack = 100 * time.Millisecond

// SetMaskEnv replaces Options.MaskEnv, for the programs that start from now on.
func (sup *Supervisor) SetMaskEnv(patterns []string) {
	patterns = slices.Clone(patterns)
	sup.maskEnv.Store(&patterns)
}

// maskedValues returns the values of the variables in env that Options.MaskEnv names.
func (sup *Supervisor) maskedValues(env []string) (values []string) {
	patterns := *sup.maskEnv.Load()
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		masked := slices.ContainsFunc(patterns, func(pattern string) bool { return platform.MatchVariable(pattern, name) })
		// A switch such as USE_TOKEN=true is no secret, and its value is a common word.
		if masked && !strings.EqualFold(value, "true") && !strings.EqualFold(value, "false") {
			values = append(values, value)
		}
	}
	return values
}

// Conceal returns text with "[secret]" in the place of each of the session's secrets.
func (s *Session) Conceal(text string) string { return s.output.secrets.Replace(text) }

// concealEach is for an argv, whose quoting would disguise a secret.
func (s *Session) concealEach(words []string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		words[i] = s.Conceal(word)
	}
	return words
}

// titleOf returns what spec runs, without secrets.
func (s *Session) titleOf(spec Spec) string {
	spec.Argv = s.concealEach(spec.Argv)
	return s.Conceal(spec.title())
}

// concealScripts takes the secrets out of the scripts that long commands ran from, and out
// of the history's copies. Their tree must have gone.
func (s *Session) concealScripts() {
	if s.output.secrets.Unused() {
		return
	}
	s.concealCodeFiles()
	entries, _ := os.ReadDir(s.dir) // A folder that has been deleted holds no secret.
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), scriptName+".") {
			continue
		}
		path := filepath.Join(s.dir, entry.Name())
		script, err := os.ReadFile(path)
		if concealed := s.Conceal(string(script)); err == nil && concealed != string(script) {
			if entry.Name() == commandFile {
				concealed = "" // What is left of it must never be run.
			}
			_, _ = s.writeScript(filepath.Ext(path), []byte(concealed)) // Even on a full disk, this empties the file.
		}
	}
}

// concealError returns err, or an error that wraps it if its message holds a secret.
func (s *Session) concealError(err error) error {
	if message := s.Conceal(err.Error()); message != err.Error() {
		return concealedError{message: message, cause: err}
	}
	return err
}

type concealedError struct {
	message string
	cause   error
}

func (e concealedError) Error() string { return e.message }
func (e concealedError) Unwrap() error { return e.cause }

// A secretFilter is a conceal.Filter with a lock and a clock. It costs one atomic
// load for each write until its session has a secret.
type secretFilter struct {
	secrets *conceal.Set
	guard   guard
	write   func(Stream, []byte) // is called under mu, once there is a secret

	mu     sync.Mutex
	filter *conceal.Filter // is made when it is first needed
	timer  *time.Timer
	timed  int64 // identifies the held output that the timer was last set for
}

func (f *secretFilter) init(secrets *conceal.Set, guard guard, write func(Stream, []byte)) {
	f.secrets, f.guard, f.write = secrets, guard, write
}

// use runs work on the filter, unless the session has no secrets.
func (f *secretFilter) use(work func(*conceal.Filter)) {
	if f.secrets.Unused() {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.filter == nil {
		f.filter = conceal.NewFilter(f.secrets, func(stream conceal.Stream, p []byte) {
			if stream == conceal.Stderr {
				f.write(Stderr, p)
			} else {
				f.write(Stdout, p)
			}
		})
	}
	work(f.filter)
}

// pass writes p without the secrets, however they are split between calls.
func (f *secretFilter) pass(stream Stream, p []byte) {
	if f.secrets.Unused() {
		f.write(stream, p)
		return
	}
	f.use(func(filter *conceal.Filter) {
		if stream == Stderr {
			filter.Write(conceal.Stderr, p)
		} else {
			filter.Write(conceal.Stdout, p)
		}
		f.setTimerLocked()
	})
}

// setTimerLocked sees to it that no output is held for longer than holdBack without a
// pause being declared, even if the other stream never stops.
func (f *secretFilter) setTimerLocked() {
	oldest, holding := f.filter.Holding()
	if f.timer != nil && (!holding || oldest != f.timed) {
		f.timer.Stop()
		f.timer = nil
	}
	if holding && f.timer == nil {
		f.timed = oldest
		f.timer = time.AfterFunc(holdBack, func() { f.guard.run(f.pause) })
	}
}

// pause shows as much of what is held back as may show while it is in doubt.
func (f *secretFilter) pause() {
	f.use(func(filter *conceal.Filter) {
		if f.timer != nil {
			f.timer.Stop()
			f.timer = nil
		}
		filter.Pause()
	})
}

// flush shows all that is held back, because its command is over. Seal is as for settle.
func (f *secretFilter) flush(seal bool) {
	if seal {
		f.use((*conceal.Filter).Seal)
	} else {
		f.use((*conceal.Filter).Flush)
	}
}
