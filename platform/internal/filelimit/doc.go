// Package filelimit tells the limit of open files that this process was started
// with. Getrlimit cannot, because package syscall raises the soft limit when it is
// initialised, and restores it only for the programs that it starts.
package filelimit
