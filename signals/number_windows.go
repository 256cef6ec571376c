package signals

import "strconv"

// FromNumber returns the signal that has this number on every Unix. Windows has no
// numbers of its own, so any other stands for Terminate.
func FromNumber(number int) (Signal, error) {
	if s, err := Parse(strconv.Itoa(number)); err == nil {
		return s, nil
	}
	return Terminate, nil
}
