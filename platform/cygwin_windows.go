package platform

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sys/windows"
)

// maxCygwinArgument is how many characters of a quoted argument Cygwin keeps. It drops the rest in silence.
const maxCygwinArgument = 8186

// cygwinVariable returns the variable that configures a program's Cygwin, or "" if the
// program is not built on one. MSYS, and so Git Bash, is a fork of Cygwin.
func cygwinVariable(program string) string {
	folder := filepath.Dir(program)
	// The two launchers in Git's bin hand their command line as it is to the shell in usr\bin.
	inner := filepath.Join(folder, `..\usr\bin`)
	if slices.Contains([]string{"bash", "sh"}, programName(program)) && isFile(filepath.Join(inner, "bash.exe")) {
		folder = inner
	}
	switch {
	case isFile(filepath.Join(folder, "msys-2.0.dll")):
		return "MSYS"
	case isFile(filepath.Join(folder, "cygwin1.dll")):
		return "CYGWIN"
	}
	return ""
}

// cygwinLine quotes arguments for Cygwin's own parser. Outside quotes that expands
// wildcards, braces, ~ and @file, and inside them it halves every pair of backslashes.
// The settings are the value of its variable, whose "noglob" turns the escapes off.
func cygwinLine(path string, args []string, settings string) (string, error) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	if slices.Contains(strings.Fields(settings), "noglob") {
		escape = strings.NewReplacer(`"`, `"'"'"`)
	}
	words := []string{`"` + path + `"`}
	for _, arg := range args {
		if n := utf8.RuneCountInString(arg); n > maxCygwinArgument {
			return "", fmt.Errorf("an argument has %d characters, and %s takes %d: pass the data in a file or on stdin", n, path, maxCygwinArgument)
		}
		words = append(words, `"`+escape.Replace(arg)+`"`)
	}
	return strings.Join(words, " "), nil
}

// isCygwin reports whether the process is built on Cygwin or MSYS.
func (m member) isCygwin() bool {
	path := make([]uint16, windows.MAX_LONG_PATH)
	size := uint32(len(path))
	err := windows.QueryFullProcessImageName(m.handle, 0, &path[0], &size)
	return err == nil && cygwinVariable(windows.UTF16ToString(path)) != ""
}
