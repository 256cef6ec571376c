package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

const byteOrderMark = "\ufeff"

// maxFileBytes is generous: Claude Code has kept its history in the same file.
const maxFileBytes = 256 << 20

// A file is a client's settings as they were read.
type file struct {
	path       string
	info       fs.FileInfo // It is nil if the file does not exist.
	mark, text string
}

func readFile(path string) (file, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file{path: path}, nil
	case err != nil:
		return file{}, err
	case !info.Mode().IsRegular():
		return file{}, fmt.Errorf("%s is not a file", path)
	case info.Size() > maxFileBytes:
		return file{}, fmt.Errorf("%s is over the limit of %d MiB", path, maxFileBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return file{}, err
	}
	all := string(data)
	if !utf8.ValidString(all) || strings.Contains(all, "\x00") {
		return file{}, fmt.Errorf("%s is not UTF-8 text: save it as UTF-8", path)
	}
	text := strings.TrimPrefix(all, byteOrderMark)
	return file{path, info, all[:len(all)-len(text)], text}, nil
}

// replace puts the whole new text in place, or else leaves the file as it was.
func (f file) replace(text string) error {
	target, err := followLinks(f.path)
	if err != nil {
		return err
	}
	if f.info != nil && f.info.Mode()&0o200 == 0 { // Replacing the file by a rename would ignore that it is read-only.
		return fmt.Errorf("%s is read-only", target)
	}
	dir, name := filepath.Split(target)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(dir, name+".paddock*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	if err := errors.Join(f.fill(temporary, text), temporary.Close()); err != nil {
		return err
	}
	// Clients share no lock with us, so this only narrows the race with one that runs.
	if now, err := readFile(f.path); err != nil || now.text != f.text {
		return fmt.Errorf("another program has just changed %s: try again", f.path)
	}
	return os.Rename(temporary.Name(), target)
}

func (f file) fill(temporary *os.File, text string) error {
	if f.info != nil {
		if err := errors.Join(copyOwner(temporary, f.info), temporary.Chmod(f.info.Mode().Perm())); err != nil {
			return fmt.Errorf("cannot keep the owner and mode of %s: %w", f.path, err)
		}
	}
	if _, err := temporary.WriteString(f.mark + text); err != nil {
		return err
	}
	return temporary.Sync()
}

// followLinks returns the file that path leads to, even if that does not exist yet.
func followLinks(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		dir, name := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			path = filepath.Join(resolved, name)
		}
		next, err := os.Readlink(path)
		if err != nil {
			return path, nil // The path is not a link.
		}
		if !filepath.IsAbs(next) {
			next = filepath.Dir(path) + string(filepath.Separator) + next // Join would fold "link/..".
		}
		path = next
	}
	return "", fmt.Errorf("%s: too many links", path)
}

// lineEnding is that of the text's first line.
func lineEnding(text string) string {
	switch i := strings.IndexAny(text, "\r\n"); {
	case i < 0:
		return "\n"
	case strings.HasPrefix(text[i:], "\r\n"):
		return "\r\n"
	default:
		return text[i : i+1]
	}
}

// splice replaces text[from:to] by more, whose lines it ends as text does.
func splice(text string, from, to int, more string) string {
	return text[:from] + strings.ReplaceAll(more, "\n", lineEnding(text)) + text[to:]
}

// appendLines adds more to text, starting on a line of its own.
func appendLines(text, more string) string {
	if text != "" && !strings.ContainsAny(text[len(text)-1:], "\r\n") {
		more = "\n" + more
	}
	return splice(text, len(text), len(text), more)
}
