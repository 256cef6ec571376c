// Package signals names signals the same way on every OS, says what each one
// means here, and defines the ladders that go from asking a process to end to
// making it end. It sends nothing itself: package platform does.
package signals

import (
	"fmt"
	"slices"
	"strings"
)

// A Signal is a signal's name in upper case, without "SIG".
type Signal string

// The signals that Paddock itself sends. Parse accepts more.
const (
	Interrupt Signal = "INT"  // Interrupt is what Ctrl-C sends.
	Terminate Signal = "TERM" // Terminate is a polite request to end.
	Hangup    Signal = "HUP"  // Hangup says that the terminal has gone.
	Kill      Signal = "KILL" // Kill cannot be refused.
	Suspend   Signal = "TSTP" // Suspend is what Ctrl-Z sends.
	Continue  Signal = "CONT" // Continue resumes a process after Suspend.
)

func names() []Signal {
	return []Signal{
		Interrupt, Terminate, Suspend, Continue, "QUIT", Hangup, Kill, "USR1", "USR2",
		"STOP", "WINCH", "ALRM", "ABRT", "PIPE", "SEGV", "TRAP", "TTIN", "TTOU",
	}
}

// Parse reads a name in any case, with or without "SIG", or one of the numbers
// that are the same on every Unix. It accepts a signal that has no meaning on
// this OS, because the session may be on another machine: see Signal.Check.
func Parse(name string) (Signal, error) {
	s := Signal(strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(name)), "SIG"))
	if slices.Contains(names(), s) {
		return s, nil
	}
	if s, ok := map[Signal]Signal{"1": Hangup, "2": Interrupt, "3": "QUIT", "9": Kill, "15": Terminate}[s]; ok {
		return s, nil
	}
	return "", fmt.Errorf("unknown signal %q: use one of %s", name, join(names()))
}

// Check returns an error if s has no meaning on this OS.
func (s Signal) Check() error {
	valid := slices.DeleteFunc(names(), func(s Signal) bool { return !s.supported() })
	if !slices.Contains(valid, s) {
		return fmt.Errorf("signal %s has no meaning on this operating system: use one of %s", s, join(valid))
	}
	return nil
}

func join(list []Signal) string {
	words := make([]string, len(list))
	for i, s := range list {
		words[i] = string(s)
	}
	return strings.Join(words, ", ")
}
