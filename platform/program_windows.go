package platform

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/paddock/paddock/platform/internal/conpty"
)

// DefaultREPL is the preset for code that names none.
const DefaultREPL = "pwsh"

// DefaultShells lists the shells for a script that names none. The first that is installed runs it.
func DefaultShells() []string { return []string{"pwsh", "powershell", "cmd"} }

// maxInlineBytes is the longest script that goes on a shell's command line.
// cmd and Git Bash take a little over 8,000 characters; the others take 32,767, after quoting.
const maxInlineBytes = 8000

func sameVariable(a, b string) bool { return strings.EqualFold(a, b) }

// runnable are the extensions in PATHEXT that need no file association.
func runnable(extension string) bool {
	return slices.Contains([]string{".com", ".exe", ".bat", ".cmd"}, strings.ToLower(extension))
}

// LookPath finds a program as PowerShell with this environment and directory
// would: by PATH and PATHEXT, and in the directory only if the name has a slash.
// A bare "bash" is Git Bash, and never WSL's. Its errors wrap ErrNotFound or
// ErrNotExecutable.
func LookPath(name string, env []string, dir string) (string, error) {
	stems, where := []string{name}, "does not exist"
	if !strings.ContainsAny(name, `\/:`) {
		if programName(name) == "bash" {
			return findBash(env, dir)
		}
		stems, where = nil, "is not on PATH"
		for _, folder := range searchPath(env) {
			stems = append(stems, filepath.Join(folder, name))
		}
	}
	extensions := strings.Split(";"+strings.ToLower(cmp.Or(Getenv(env, "PATHEXT"), ".com;.exe;.bat;.cmd")), ";")
	var refused string
	for _, stem := range stems {
		stem = resolve(stem, dir)
		for _, extension := range extensions {
			candidate := filepath.Clean(stem + extension)
			info, err := os.Stat(candidate)
			switch {
			case err != nil, info.IsDir() && len(stems) > 1, info.Size() == 0 && opensStore(candidate):
			case !info.IsDir() && runnable(filepath.Ext(candidate)):
				return candidate, nil
			case refused == "":
				refused = candidate
			}
		}
	}
	if refused != "" {
		return "", fmt.Errorf("%s is %w: name the program that runs it", refused, ErrNotExecutable)
	}
	return "", fmt.Errorf("%w: %s %s", ErrNotFound, name, where)
}

// searchPath lists the folders in which a bare name is looked for.
func searchPath(env []string) []string {
	folders := append(filepath.SplitList(Getenv(env, "PATH")), systemProgram(""))
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == "" })
}

// resolve returns what a path means to a program in dir.
func resolve(path, dir string) string {
	switch {
	case filepath.VolumeName(path) != "":
		return path
	case os.IsPathSeparator(path[0]):
		return filepath.VolumeName(dir) + path
	}
	return filepath.Join(dir, path)
}

// opensStore reports whether path is one of the aliases that Windows puts on PATH
// for python.exe and python3.exe, which only advertise the Microsoft Store.
func opensStore(path string) bool {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return false
	}
	file, err := windows.CreateFile(name, 0, windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE, nil,
		windows.OPEN_EXISTING, windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
	if err != nil {
		return false
	}
	defer closeHandles(file)
	target, size := make([]uint16, windows.MAXIMUM_REPARSE_DATA_BUFFER_SIZE/2), uint32(0)
	err = windows.DeviceIoControl(file, windows.FSCTL_GET_REPARSE_POINT, nil, 0, (*byte)(unsafe.Pointer(&target[0])), uint32(2*len(target)), &size, nil)
	return err == nil && strings.Contains(string(utf16.Decode(target[:size/2])), "AppInstallerPythonRedirector")
}

// programName is a path's last element in lower case, without ".exe".
func programName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe")
}

// ShellArgv returns the argv that runs script in shell, or in this OS's usual
// one if shell is "". A script that a command line cannot carry is given to save,
// which writes it to a private file with that extension and returns the path.
func ShellArgv(shell, script string, env []string, dir string, save func(extension string, data []byte) (string, error)) ([]string, error) {
	if shell == "" {
		shell = defaultShell(env, dir)
	}
	inline, file, extension, heading := []string{shell, "-c"}, []string{shell}, ".sh", ""
	fits := len(script) <= maxInlineBytes && !strings.HasPrefix(script, "-")
	switch programName(shell) {
	case "pwsh", "powershell":
		// Left to itself, PowerShell turns every failing program's status into 1.
		script += "\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }"
		// Without the policy it refuses npm.ps1, and without the BOM 5.1 misreads UTF-8.
		start := []string{shell, "-NoLogo", "-NoProfile", "-ExecutionPolicy", "Bypass"}
		inline, file = append(slices.Clone(start), "-Command"), append(start, "-File")
		extension, heading = ".ps1", "\ufeff"
	case "cmd":
		inline = append([]string{shell}, cmdScriptFlags()...)
		if !fits || strings.ContainsAny(script, "\r\n") {
			lines := strings.ReplaceAll(strings.ReplaceAll("@echo off\n"+script+"\n", "\r\n", "\n"), "\n", "\r\n")
			path, err := save(".cmd", []byte(lines))
			return []string{path}, err
		}
	}
	if fits {
		return append(inline, script), nil
	}
	path, err := save(extension, []byte(heading+script))
	return append(file, path), err
}

// ProgramDirs lists the folders in which a virtual or conda environment keeps
// its programs.
func ProgramDirs(prefix string) []string {
	dirs := []string{prefix}
	for _, sub := range []string{`Library\mingw-w64\bin`, `Library\usr\bin`, `Library\bin`, "Scripts", "bin"} {
		dirs = append(dirs, filepath.Join(prefix, sub))
	}
	return dirs
}

// Marks returns what a REPL's hook prints around a message for Paddock. Here it
// is plain text, and the closing ends the line.
func Marks(nonce string) (opening, closing string) {
	return conpty.MarkOpening + nonce + ";", conpty.MarkClosing
}
