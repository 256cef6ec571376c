//go:build unix

package signals

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

// FromNumber returns the signal that has this number on this OS, if Parse knows its name.
func FromNumber(number int) (Signal, error) {
	s, err := Parse(unix.SignalName(syscall.Signal(number)))
	if err != nil {
		return "", fmt.Errorf("signal %d cannot be sent: use the number of one of %s", number, join(names()))
	}
	return s, nil
}
