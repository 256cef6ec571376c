package platform

import (
	"errors"
	"fmt"
	"time"
)

// startTimeout is how long a keeper has to start a program. Giving up fails the
// start, so it is far longer than even a very busy machine needs.
const startTimeout = 2 * time.Minute

var errHostClosed = errors.New("the host is closed")

func startTimedOut(after time.Duration) error {
	return fmt.Errorf("its keeper did not answer within %v, and was ended with all that it had started "+
		"(look for a file system that hangs, or a debugger that holds the keeper)", after)
}
