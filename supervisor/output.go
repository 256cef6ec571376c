package supervisor

import (
	"bytes"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/paddock/paddock/internal/conceal"
	"github.com/paddock/paddock/internal/logstore"
)

// An output takes what a session prints to its log and its screen:
//
//	plainFilter -> log and screen
//
// A Driver prints different things to the two, so each has a filter of its own:
//
//	echo filter -> logFilter    -> log
//	               screenFilter -> screen -> answers to the program's queries
type output struct {
	guard   guard
	answer  func(reply []byte) // sends the screen's reply to a query of the program
	printed event              // fires when the log or the screen changes
	echo    echoFilter
	sent    sentLines
	// transcript gives what a new screen shows for the log between two offsets.
	transcript func(log *logstore.Log, from, end int64) []byte

	secrets                              conceal.Set
	plainFilter, logFilter, screenFilter secretFilter

	// opening is held while the log is opened, or read to make a screen. The output
	// path never takes it: a live session's log is open.
	opening sync.Mutex
	log     atomic.Pointer[logstore.Log]
	screen  atomic.Pointer[screen]
	// prelude is where in the log a program last prepared to draw on the main screen.
	prelude atomic.Pointer[Pos]
	// loggedTakeover is when the program whose screen was last logged took it, in Unix nanoseconds.
	loggedTakeover atomic.Int64

	// mu makes one step of writing to the log and to the screen, so that a screen
	// that is made from the log shows everything exactly once.
	mu      sync.Mutex
	holds   int    // counts the calls of holdScreen that are in force
	backlog []byte // holds what is printed meanwhile
}

func (o *output) init(guard guard, answer func([]byte), transcript func(*logstore.Log, int64, int64) []byte) {
	o.guard, o.answer, o.transcript = guard, answer, transcript
	o.plainFilter.init(&o.secrets, guard, o.writeLogAndScreen)
	o.logFilter.init(&o.secrets, guard, o.writeLog)
	o.screenFilter.init(&o.secrets, guard, func(_ Stream, p []byte) { o.writeScreen(p) })
	o.echo.guard = guard
	o.echo.write = func(p []byte) { o.logFilter.pass(Stdout, p) }
}

// openLog returns the log, which it gets from open until that has once succeeded.
func (o *output) openLog(open func() (*logstore.Log, error)) (*logstore.Log, error) {
	if log := o.log.Load(); log != nil {
		return log, nil
	}
	o.opening.Lock()
	defer o.opening.Unlock()
	if log := o.log.Load(); log != nil {
		return log, nil
	}
	log, err := open()
	if err != nil {
		return nil, err
	}
	o.log.Store(log)
	return log, nil
}

func (o *output) syncLog() {
	defer o.guard.catch()
	if log := o.log.Load(); log != nil {
		log.Sync()
	}
}

// closeLog writes the log out. It can still be read, and a write resumes it.
func (o *output) closeLog() {
	defer o.guard.catch()
	if log := o.log.Load(); log != nil {
		_ = log.Close() // The log's Stats report what could not be written.
	}
}

// lastLine returns the log's unfinished last line.
func (o *output) lastLine() string {
	if log := o.log.Load(); log != nil {
		return log.LastLine()
	}
	return ""
}

func (o *output) toLogAndScreen(stream Stream, p []byte) { o.plainFilter.pass(stream, p) }

// writeLogAndScreen takes output whose secrets have been concealed.
func (o *output) writeLogAndScreen(stream Stream, p []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.echo.swallow(p) {
		o.writeLog(stream, p)
	}
	if o.holds > 0 {
		o.backlog = append(o.backlog, p...)
	} else {
		o.writeScreen(p)
	}
}

// writeLog takes output whose secrets have been concealed.
func (o *output) writeLog(stream Stream, p []byte) {
	o.log.Load().Write(stream, o.logUpToPrelude(stream, p))
	o.printed.fire()
}

// showPrompt passes on the end of a prompt that was held back because a secret
// begins like it.
func (o *output) showPrompt() {
	defer o.guard.catch()
	o.plainFilter.pause()
	o.logFilter.pause()
	o.screenFilter.pause()
}

// expectEcho conceals the echo of keys that are about to be typed: of all of them if
// they are secret, and otherwise of the known secrets among them.
func (o *output) expectEcho(keys []byte, secret, driven bool) {
	typing := conceal.Typing{Keys: keys, Secret: secret, Prompt: o.cursorRow(), FullScreen: o.modes().AltScreen}
	expect := func(filter *conceal.Filter) { filter.ExpectEcho(typing) }
	if driven {
		o.logFilter.use(expect)
		o.screenFilter.use(expect)
	} else {
		o.plainFilter.use(expect)
	}
}

// settle passes on what the filters hold back, and returns the log's end. With seal,
// later output starts on a new line and can edit nothing before it.
func (o *output) settle(seal bool) Pos {
	log := o.log.Load()
	if log == nil {
		return Pos{}
	}
	var end Pos
	o.guard.run(func() {
		end = log.End() // This is the best there is if the rest panics.
		o.plainFilter.flush(seal)
		o.echo.flush()
		o.logFilter.flush(seal)
		o.screenFilter.flush(false) // The screen is never sealed.
		if seal {
			end = log.Seal()
		} else {
			end = log.End()
		}
	})
	return end
}

const notePrefix = "[paddock: "

// note adds a line of Paddock's own to the log and the screen.
func (o *output) note(format string, args ...any) {
	defer o.guard.catch()
	o.settle(true)
	o.toLogAndScreen(Stderr, fmt.Appendf(nil, notePrefix+format+"]\r\n", args...))
}

// withoutNotes keeps Paddock's own words from passing for the program's.
func withoutNotes(text []byte) []byte {
	if !bytes.Contains(text, []byte(notePrefix)) {
		return text
	}
	var rest []byte
	for line := range bytes.Lines(text) {
		if !bytes.HasPrefix(line, []byte(notePrefix)) {
			rest = append(rest, line...)
		}
	}
	return rest
}

// A Destination is where Print sends bytes.
type Destination uint8

// The destinations. ToLog and ToScreen may be combined.
const (
	ToLog Destination = 1 << iota
	ToScreen
	// ToTerminal shows nothing, but answers queries and follows changes of mode.
	ToTerminal
)

// Print passes on a terminal's output, which a Driver has been given.
//
// Deprecated: It exists only for package repl.
func (s *Session) Print(to Destination, p []byte) { s.output.print(to, p) }

// print has a guard of its own, because a Driver also prints from its timers.
func (o *output) print(to Destination, p []byte) {
	defer o.guard.catch()
	if to&ToLog != 0 && !o.echo.swallow(p) {
		o.logFilter.pass(Stdout, p)
	}
	if to&ToScreen != 0 {
		o.screenFilter.pass(Stdout, p)
	}
	if screen := o.screen.Load(); to == ToTerminal && screen != nil {
		o.answer(screen.Hide(p))
	}
	o.printed.fire()
}
