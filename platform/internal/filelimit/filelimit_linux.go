package filelimit

import _ "unsafe" // for go:linkname

// This package must not import syscall, even indirectly. Go initialises the packages
// whose imports are ready in the order of their paths, so this one then comes first.

const rlimitNofile = 7

// An rlimit is the soft limit and then the hard one.
type rlimit [2]uint64

// Package syscall offers this function by name, for golang.org/x/sys.
//
//go:linkname prlimit syscall.prlimit
func prlimit(pid, resource int, set, get *rlimit) error

var atStart rlimit

func init() { _ = prlimit(0, rlimitNofile, nil, &atStart) }

// SoftAtStart returns the soft limit that this process was started with.
func SoftAtStart() uint64 { return atStart[0] }
