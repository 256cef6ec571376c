package repl

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/paddock/paddock/presets"
)

// hookFiles are the files that a REPL reads, in a private folder: those of its preset,
// the code to run, and the arguments of that code.
type hookFiles struct {
	mu     sync.Mutex
	preset *presets.Preset
	folder string // "" before create and after remove
	// code stays open and is overwritten, because making or emptying a file for each
	// eval would cost more than the rest of the round trip.
	code     *os.File
	codeSize int
	report   func(bytes int64) // is told the size of the code, which counts towards the disk limit
	// writes counts the calls of writeCode, and latest is the code that the last one had.
	writes int
	latest string
}

// create lays the preset's files out in folder.
func (f *hookFiles) create(folder string, preset *presets.Preset, report func(bytes int64)) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.folder, f.preset, f.report = folder, preset, report
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return writePresetFiles(folder, preset)
}

func writePresetFiles(folder string, preset *presets.Preset) error {
	for name, data := range preset.Files {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// isHookFile reports whether name is that of a file which the hook reads. It ignores case, as
// some file systems do.
func isHookFile(preset *presets.Preset, name string) bool {
	own := slices.AppendSeq([]string{"args", "code" + preset.Extension}, maps.Keys(preset.Files))
	return slices.ContainsFunc(own, func(file string) bool { return strings.EqualFold(file, name) })
}

// writeCode puts the request's code and arguments where the hook reads them. Once the
// REPL has ended it does nothing.
func (f *hookFiles) writeCode(request Request) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.folder == "" {
		return nil
	}
	f.writes++
	f.latest = request.Code
	if err := f.openCode(); err != nil {
		return err
	}
	if request.Title != "" {
		var args strings.Builder
		for _, arg := range request.args {
			args.WriteString(arg + "\n")
		}
		if err := os.WriteFile(filepath.Join(f.folder, "args"), []byte(args.String()), 0o600); err != nil {
			return err
		}
	}
	code := strings.ReplaceAll(request.Code, "\r\n", "\n") + "\n"
	if f.preset.Newline != "" {
		code = strings.ReplaceAll(code, "\n", f.preset.Newline)
	}
	f.codeSize = max(f.codeSize, len(code))
	f.report(int64(f.codeSize))
	if _, err := f.code.WriteAt([]byte(code), 0); err != nil || f.codeSize == len(code) {
		return err
	}
	return f.truncateCode(len(code))
}

func (f *hookFiles) truncateCode(size int) error {
	err := f.code.Truncate(int64(size))
	if err == nil {
		f.codeSize = size
		f.report(int64(size))
	}
	return err
}

// openCode also puts back a file that somebody has deleted.
func (f *hookFiles) openCode() (err error) {
	path := filepath.Join(f.folder, "code"+f.preset.Extension)
	if f.code != nil {
		if exists(path) {
			return nil
		}
		_ = f.code.Close()
	}
	f.code, f.codeSize = nil, 0
	if err := os.MkdirAll(f.folder, 0o700); err != nil {
		return err
	}
	f.code, err = os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	return err
}

// eraseCode makes sure that a trigger which is read from now on runs nothing.
func (f *hookFiles) eraseCode() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.code != nil {
		_ = f.truncateCode(0) // Shrinking an open file needs neither room nor rights.
	}
}

// eraseCodeAfter erases code from its file once wait has returned, unless other code has
// replaced it by then. It returns at once.
func (f *hookFiles) eraseCodeAfter(code string, wait func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.latest != code {
		return
	}
	writes := f.writes
	go func() {
		wait()
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.code != nil && f.writes == writes {
			_ = f.truncateCode(0) // Shrinking an open file needs neither room nor rights.
		}
	}()
}

// remove deletes the folder, since the last code is of no use to anyone.
func (f *hookFiles) remove() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.code != nil {
		_ = f.code.Close()
	}
	if f.folder != "" {
		_ = os.RemoveAll(f.folder)
		f.report(0)
	}
	f.code, f.folder = nil, ""
}
