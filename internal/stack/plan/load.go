package plan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on what is read.
const (
	maxFileBytes  = 1 << 20
	maxServices   = 500
	maxNameRunes  = 100      // as for any session
	maxNodes      = 200_000  // YAML values, counting each use of an alias or of extends
	maxDepth      = 50       // of YAML values, of ${…} and of files that extend files
	maxValue      = 1 << 20  // bytes of one value, once expanded
	maxMatched    = 16 << 10 // bytes that a ${…} with a pattern works on
	maxPlanBytes  = 32 << 20
	maxProblems   = 10   // that one error lists
	maxReferences = 1000 // in one value of a .env
)

// A Source says where a stack file is, and for whom it is read.
type Source struct {
	// Dir is the caller's directory, and is absolute.
	Dir string
	// File is the stack file or its folder, absolute or from Dir. If it is empty, it is the first
	// of process-compose.yaml, process-compose.yml, Procfile.dev and Procfile in Dir.
	File string
	// Env is the caller's whole environment, as NAME=VALUE. This process's is never used.
	Env []string
	// Overrides are the variables given in the call. They win over Env and over .env.
	Overrides map[string]string
}

// usualNames are those of a stack file, in the order in which they are looked for.
var usualNames = []string{"process-compose.yaml", "process-compose.yml", "Procfile.dev", "Procfile"}

// HasFile reports whether Load would find a stack file in dir.
func HasFile(dir string) bool { return firstPresent(dir, usualNames...) != "" }

// Load finds the stack file, and reads and checks all of it. An error about its content
// starts with the file and line, and never holds a variable's value.
func Load(source Source) (*Plan, error) {
	file, override := resolve(source.Dir, source.File), ""
	if info, err := os.Stat(file); source.File == "" || (err == nil && info.IsDir()) {
		source.Dir = file
		file = firstPresent(source.Dir, usualNames...)
		if file == "" {
			return nil, fmt.Errorf("%s has none of %s: give the stack's file or folder", source.Dir, strings.Join(usualNames, ", "))
		}
		override = firstPresent(source.Dir, "process-compose.override.yaml", "process-compose.override.yml")
	}
	var services []Service
	var err error
	switch strings.ToLower(filepath.Ext(file)) {
	case ".yaml", ".yml", ".json":
		services, err = readCompose(file, override, source)
	default:
		services, err = readProcfile(file, source)
	}
	if err != nil {
		return nil, err
	}
	for i := range services {
		services[i].Digest = services[i].digest()
	}
	return &Plan{File: file, Services: services}, nil
}

// resolve makes path absolute, taking it from dir.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	if path != "" && os.IsPathSeparator(path[0]) {
		return filepath.Join(filepath.VolumeName(dir), path) // On Windows, the root of dir's drive.
	}
	return filepath.Join(dir, path)
}

// firstPresent counts a broken link as present, so that it is reported and not passed over.
func firstPresent(dir string, names ...string) string {
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return path
		}
	}
	return ""
}

// A position is a line of a file.
type position struct {
	path string
	line int
}

func (at position) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", at.path, at.line, fmt.Sprintf(format, args...))
}

// readText returns a file's text, without a BOM and with "\n" ending its lines.
func readText(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	}
	// The flag keeps this from waiting, should a FIFO have just taken the file's place.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFileBytes {
		return "", &fs.PathError{Op: "read", Path: path, Err: errors.New("larger than the limit of 1 MiB")}
	}
	data, _, _ = transform.Bytes(encodings.BOMOverride(transform.Nop), data) // It replaces bad UTF-16, and does not fail.
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	text := strings.ReplaceAll(string(data), "\r", "\n")
	isBad := func(line string) bool {
		return !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return r == 0 || isMask(r) })
	}
	if i := slices.IndexFunc(strings.Split(text, "\n"), isBad); i >= 0 {
		return "", position{path, i + 1}.errorf("this is not UTF-8 text: save the file as UTF-8")
	}
	return text, nil
}

// checkName refuses now a name that no session could be given later.
func checkName(at position, name string) error {
	if name == "" || utf8.RuneCountInString(name) > maxNameRunes ||
		strings.ContainsFunc(name, unicode.IsControl) || strings.TrimSpace(name) != name {
		return at.errorf("a service's name has 1 to %d characters, no control characters, and no space at either end", maxNameRunes)
	}
	return nil
}

// checkScript catches a command that was copied from a web page. The shell does not split words
// at a no-break space, and its complaint would not show one. After a quote it may be meant.
func checkScript(at position, script string) error {
	if i := strings.IndexAny(script, "\u00a0'\"#\n"); i >= 0 && strings.HasPrefix(script[i:], "\u00a0") {
		return at.errorf("the command has a no-break space (U+00A0): type a plain space, or put it between quotes")
	}
	return nil
}
