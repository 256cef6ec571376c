package platform

import "os"

// A Job stands for job control, which Windows does not have.
type Job struct {
	// Asked never gets a value.
	Asked <-chan os.Signal
}

// NewJob returns a Job that is never suspended.
func NewJob() *Job { return &Job{} }

// Suspend only calls prepare.
func (*Job) Suspend(_ bool, prepare func()) { prepare() }

// InBackground reports false: every process of a console may read it.
func InBackground(*os.File) bool { return false }
