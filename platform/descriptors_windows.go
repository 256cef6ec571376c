package platform

import (
	"context"
	"errors"
	"os"

	"golang.org/x/term"
)

var errNoDescriptors = errors.New("numbered descriptors cannot be passed on Windows")

// InheritedFiles returns nothing: handles have no numbers that a program could rely on.
func InheritedFiles() map[int]*os.File { return nil }

// SendFiles fails here.
func SendFiles(context.Context, string, []*os.File) error { return errNoDescriptors }

// ReceiveFiles fails here.
func ReceiveFiles(context.Context, string, int, func()) ([]*os.File, error) {
	return nil, errNoDescriptors
}

// SameOutput reports whether two files are the same handle, console or file on disk.
// Windows gives a pipe no identity to compare.
func SameOutput(a, b *os.File) bool {
	if a.Fd() == b.Fd() || (term.IsTerminal(int(a.Fd())) && term.IsTerminal(int(b.Fd()))) {
		return true
	}
	first, _ := a.Stat()
	second, _ := b.Stat()
	return os.SameFile(first, second) && first.Mode().IsRegular()
}
