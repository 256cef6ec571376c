package supervisor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
)

const (
	// scriptName, with an extension, holds a command that is too long for an argument.
	scriptName = "script"
	// DriverFolder is where in Session.Folder a Driver keeps its files.
	//
	// Deprecated: It exists only for package repl.
	DriverFolder = "repl"
)

// codeBytes is the disk use of the code that a session runs, which counts as its log does.
type codeBytes struct{ scripts, driver, commands atomic.Int64 }

func (s *Session) writeScript(extension string, data []byte) (path string, err error) {
	path = filepath.Join(s.dir, scriptName+extension)
	defer s.countScripts()
	return path, os.WriteFile(path, data, 0o600)
}

func (s *Session) countScripts() {
	size := sizeOfFiles(s.dir, scriptName+".")
	s.addDiskUse(size - s.codeBytes.scripts.Swap(size))
}

// SetDriverBytes says how much a Driver now keeps in its DriverFolder.
//
// Deprecated: It exists only for package repl.
func (s *Session) SetDriverBytes(size int64) { s.addDiskUse(size - s.codeBytes.driver.Swap(size)) }

// countCode counts what an earlier supervisor has left.
func (s *Session) countCode() {
	s.countScripts()
	if slices.ContainsFunc(s.Commands(), func(c *Command) bool { return c.Info().Bytes > 0 }) {
		s.countCodeFiles()
	}
	if s.Info().REPL {
		s.SetDriverBytes(sizeOfFiles(filepath.Join(s.dir, DriverFolder), ""))
	}
}

// sizeOfFiles adds up the files in dir whose names begin with prefix.
func sizeOfFiles(dir, prefix string) (total int64) {
	entries, _ := os.ReadDir(dir) // A folder that cannot be read has no size.
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			total += info.Size()
		}
	}
	return total
}
