package platform

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The reasons for which a Folder refuses a name, inside a *fs.PathError.
var (
	errNotAName = errors.New("it is not a plain file name")
	errNotPlain = errors.New("it is a link, a folder or a special file")
	errNoFolder = errors.New("its folder has been replaced by a link or a file")
)

// A Folder gives the files in a folder that somebody else can change, and nothing that
// lies outside it.
type Folder struct{ root *os.Root }

// OpenFolder opens the folder that names lead to from trusted. It follows links in
// trusted, but none of the names may be one. The caller closes the Folder.
func OpenFolder(trusted string, names ...string) (*Folder, error) {
	root, err := os.OpenRoot(trusted)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		inner, err := openInner(root, name)
		_ = root.Close() // Nothing was written.
		if err != nil {
			return nil, err
		}
		root = inner
	}
	return &Folder{root}, nil
}

func openInner(outer *os.Root, name string) (*os.Root, error) {
	seen, err := outer.Lstat(name)
	if err != nil {
		return nil, err
	}
	if seen.Mode().Type() != fs.ModeDir {
		return nil, refusal(name, errNoFolder)
	}
	// With the dot, a FIFO that has just taken the folder's place fails instead of blocking.
	inner, err := outer.OpenRoot(name + "/.")
	if err != nil {
		return nil, err
	}
	if opened, err := inner.Stat("."); err != nil || !os.SameFile(seen, opened) {
		_ = inner.Close() // Nothing was written.
		return nil, refusal(name, errNoFolder)
	}
	return inner, nil
}

// Open opens a regular file for reading, and never blocks. It refuses a path in the form
// of any OS, a symbolic link and a file that has a second hard link, also if one of those
// takes the file's place meanwhile.
func (f *Folder) Open(name string) (*os.File, error) {
	if !isPlainName(name) {
		return nil, refusal(name, errNotAName)
	}
	seen, err := f.root.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !seen.Mode().IsRegular() {
		return nil, refusal(name, errNotPlain)
	}
	file, err := f.root.OpenFile(name, openWithoutWaiting, 0)
	if err != nil {
		return nil, err
	}
	if !f.isOnlyName(name, file) {
		_ = file.Close() // Nothing was written.
		return nil, refusal(name, errNotPlain)
	}
	return file, nil
}

// isOnlyName looks the name up after it has counted the links, because a file from
// outside has a single link too once its name here has been removed.
func (f *Folder) isOnlyName(name string, file *os.File) bool {
	opened, err := file.Stat()
	if err != nil || !opened.Mode().IsRegular() || !hasOneLink(file) {
		return false
	}
	named, err := f.root.Lstat(name)
	return err == nil && os.SameFile(named, opened) && hasOneLink(file)
}

// Remove deletes a name in the folder, and never what a link of that name leads to.
func (f *Folder) Remove(name string) error {
	if !isPlainName(name) {
		return refusal(name, errNotAName)
	}
	return f.root.Remove(name)
}

// Close releases the folder. Files that were opened through it stay open.
func (f *Folder) Close() error { return f.root.Close() }

func isPlainName(name string) bool {
	return filepath.IsLocal(name) && name != "." && !strings.ContainsAny(name, "/\\:\x00")
}

func refusal(name string, reason error) error {
	return &fs.PathError{Op: "open", Path: name, Err: reason}
}
