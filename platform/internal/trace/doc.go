// Package trace follows a tree of processes on macOS, which hands orphans to launchd
// and has nothing that contains them.
//
// A Tracer works from readings of the process table. Only Kernel makes system calls, so
// the rest is tested on Linux too. A keeper holds the Tracer of its tree, and its owner
// asks for a Census.
package trace
