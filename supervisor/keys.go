package supervisor

import (
	"context"

	"github.com/paddock/paddock/internal/terminal"
	"github.com/paddock/paddock/signals"
)

// Press sends one key, given as the bytes that Keys returns for it. On a terminal
// it is Send. On pipes it does what a terminal would make of the key: Ctrl-C
// interrupts the program, Ctrl-D closes its stdin, and Enter ends the line.
func (s *Session) Press(ctx context.Context, key []byte) error {
	if s.Info().Terminal {
		return s.Send(ctx, key)
	}
	switch string(key) {
	case "\x03":
		return s.Signal(signals.Interrupt)
	case "\x04":
		return s.SendEOF(ctx)
	case "\r":
		return s.Send(ctx, []byte("\n"))
	}
	return s.Send(ctx, key)
}

// Keys returns what the terminal, in its present modes, sends for the named keys.
func (s *Session) Keys(names ...string) (keys [][]byte, err error) {
	modes := s.output.modes()
	for _, name := range names {
		key, err := terminal.Key(name, modes)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// Interactive reports whether the program has set the terminal up as a line editor or a
// full-screen program does, and as a mere question does not.
func (s *Session) Interactive() bool {
	modes := s.output.modes()
	return modes.AltScreen || modes.BracketedPaste
}

// FullScreen reports whether the program has switched to the terminal's alternate screen.
func (s *Session) FullScreen() bool { return s.output.modes().AltScreen }
