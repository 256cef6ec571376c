//go:build unix

package platform

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// DefaultREPL is the preset for code that names none.
const DefaultREPL = "bash"

// DefaultShells lists the shells for a script that names none. The first that is installed runs it.
func DefaultShells() []string { return []string{"bash", "/bin/sh"} }

// maxArgumentBytes is Linux's limit on a single argument.
const maxArgumentBytes = 128<<10 - 1

func sameVariable(a, b string) bool { return a == b }

// LookPath finds a program as a shell with this environment and directory
// would. Its errors wrap ErrNotFound or ErrNotExecutable.
func LookPath(name string, env []string, dir string) (string, error) {
	candidates, where := []string{name}, "does not exist"
	if !strings.Contains(name, "/") {
		path := Getenv(env, "PATH")
		if path == "" {
			path = "/usr/local/bin:/usr/bin:/bin"
		}
		candidates, where = nil, "is not on PATH"
		for _, folder := range filepath.SplitList(path) {
			candidates = append(candidates, filepath.Join(folder, name))
		}
	}
	var refused string
	for _, candidate := range candidates {
		if !filepath.IsAbs(candidate) {
			candidate = filepath.Join(dir, candidate)
		}
		info, err := os.Stat(candidate)
		switch {
		case err != nil, info.IsDir() && len(candidates) > 1:
		case !info.IsDir() && unix.Access(candidate, unix.X_OK) == nil:
			return candidate, nil
		case refused == "":
			refused = candidate
		}
	}
	if refused != "" {
		return "", fmt.Errorf("%s is %w", refused, ErrNotExecutable)
	}
	return "", fmt.Errorf("%w: %s %s", ErrNotFound, name, where)
}

// ShellArgv returns the argv that runs script in shell, or in this OS's usual
// one if shell is "". A script too long for an argument is given to save, which
// writes it to a private file with that extension and returns the path.
func ShellArgv(shell, script string, env []string, dir string, save func(extension string, data []byte) (string, error)) ([]string, error) {
	if shell == "" {
		shell = defaultShell(env, dir)
	}
	inline, file, extension := []string{shell, "-c"}, []string{shell}, ".sh"
	if name := filepath.Base(shell); name == "pwsh" || name == "powershell" {
		inline, file, extension = []string{shell, "-NoProfile", "-Command"}, []string{shell, "-NoProfile", "-File"}, ".ps1"
	}
	if len(script) <= maxArgumentBytes && !strings.HasPrefix(script, "-") {
		return append(inline, script), nil
	}
	path, err := save(extension, []byte(script))
	return append(file, path), err
}

// ProgramDirs lists the folders in which a virtual or conda environment keeps
// its programs.
func ProgramDirs(prefix string) []string { return []string{filepath.Join(prefix, "bin")} }

// Marks returns what a REPL's hook prints around a message for Paddock. Here it
// is an escape sequence that no terminal acts on.
func Marks(nonce string) (opening, closing string) { return "\x1b]7717;" + nonce + ";", "\a" }
