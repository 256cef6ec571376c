package filelimit

import (
	"sync"
	"syscall"
)

// SoftAtStart returns the soft limit that this process was started with. Once it has
// been called, children inherit the raised limit.
func SoftAtStart() uint64 { return softAtStart() }

var softAtStart = sync.OnceValue(func() uint64 {
	var raised, original syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &raised)
	// Exec restores the original limit before it finds that there is no such program.
	_ = syscall.Exec("", nil, nil)
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &original)
	_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &raised)
	return original.Cur
})
