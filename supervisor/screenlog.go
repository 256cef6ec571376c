package supervisor

import "strings"

// logAltScreen adds the alternate screen to the log, if the program that is ending is still on it.
// The log leaves out what is drawn there, which for one that has crashed includes the cause.
// A program's screen is logged once, and what it prints after that is logged as text.
func (o *output) logAltScreen() {
	defer o.guard.catch()
	screen, takeover := o.screen.Load(), o.takeover()
	if takeover.Since.IsZero() || takeover.Main {
		return
	}
	if taken := takeover.Since.UnixNano(); o.loggedTakeover.Swap(taken) == taken {
		return
	}
	o.settle(true)
	o.logFilter.pass(Stdout, []byte(screen.Transcript()))
	o.settle(true)
}

// leaveAltScreen returns to the main screen for a program that has ended without doing so,
// and takes its text along for the viewers.
func (o *output) leaveAltScreen() {
	defer o.guard.catch()
	if screen := o.screen.Load(); screen != nil && screen.onTerminal && screen.Modes().AltScreen {
		o.screenFilter.pass(Stdout, withReturns([]byte(leaveAltScreen+screen.Transcript())))
		o.screenFilter.flush(false)
	}
}

// ReclaimScreen is for a REPL without a hook that shows its prompt on the alternate screen,
// because a program has ended there. It moves the screen's text to the main screen and to the
// log, which then ends in the prompt.
//
// Deprecated: It exists only for package repl.
func (s *Session) ReclaimScreen(prompt string) {
	o := &s.output
	defer o.guard.catch()
	if screen := o.screen.Load(); screen != nil {
		text := strings.TrimSuffix(screen.Transcript(), strings.TrimRight(prompt, " ")+"\n") + prompt
		o.print(ToLog|ToScreen, withReturns([]byte(leaveAltScreen+text)))
	}
}
