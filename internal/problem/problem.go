// Package problem makes errors that carry the sessions they name as data.
//
// The packages that run sessions know of no hosts, yet a client on another
// machine must write a session as host:id. An error made by Errorf remembers
// which of its arguments are sessions, so that Qualify can word it for that
// client without parsing the message.
package problem

import (
	"fmt"
	"strings"
)

// A Session is a session's id or name, as an argument of Errorf.
type Session string

// Sessions is a list, as an argument of Errorf. It prints as "web, k3x9qa (make test)".
type Sessions []Entry

// An Entry is a session's id or name, and a label for it, which may be empty.
type Entry struct{ Session, Label string }

func (list Sessions) String() string {
	texts := make([]string, len(list))
	for i, entry := range list {
		texts[i] = entry.Session
		if entry.Label != "" {
			texts[i] += " (" + entry.Label + ")"
		}
	}
	return strings.Join(texts, ", ")
}

// A formattedError is the result of fmt.Errorf, and what it was made from.
type formattedError struct {
	error
	format string
	args   []any
}

func (e *formattedError) Unwrap() error { return e.error }

// Errorf is fmt.Errorf, %w included, but remembers its arguments for Qualify.
// The caller must not change them afterwards.
func Errorf(format string, args ...any) error {
	return &formattedError{error: fmt.Errorf(format, args...), format: format, args: args}
}

// Qualify returns the message of err, which must not be nil, with every Session
// and every member of Sessions passed through qualify, however deeply the error
// that names it is wrapped. A wrapper that Errorf did not make must quote the
// wrapped message unchanged, as fmt.Errorf and errors.Join do.
func Qualify(err error, qualify func(id string) string) string {
	switch err := err.(type) { //nolint:errorlint // This walks the chain one link at a time.
	case *formattedError:
		return err.qualified(qualify)
	case interface{ Unwrap() error }:
		return qualifyWrapped(err.(error), []error{err.Unwrap()}, qualify)
	case interface{ Unwrap() []error }:
		return qualifyWrapped(err.(error), err.Unwrap(), qualify)
	}
	return err.Error()
}

func (e *formattedError) qualified(qualify func(string) string) string {
	args := make([]any, len(e.args))
	for i, arg := range e.args {
		switch arg := arg.(type) {
		case Session:
			args[i] = qualify(string(arg))
		case Sessions:
			list := make(Sessions, len(arg))
			for j, entry := range arg {
				list[j] = Entry{qualify(entry.Session), entry.Label}
			}
			args[i] = list
		case error:
			args[i] = message(Qualify(arg, qualify))
		default:
			args[i] = arg
		}
	}
	return fmt.Errorf(e.format, args...).Error()
}

// A message stands in for an error argument, since %w takes only an error.
type message string

func (m message) Error() string { return string(m) }

// qualifyWrapped replaces the message of each wrapped error, in order, where the
// wrapper's own message quotes it.
func qualifyWrapped(wrapper error, wrapped []error, qualify func(string) string) string {
	var done strings.Builder
	rest := wrapper.Error()
	for _, inner := range wrapped {
		if inner == nil {
			continue
		}
		if before, after, found := strings.Cut(rest, inner.Error()); found {
			done.WriteString(before + Qualify(inner, qualify))
			rest = after
		}
	}
	return done.String() + rest
}
