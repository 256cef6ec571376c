package platform

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// findBash finds the program that a bare "bash" means: Git Bash, whose installer puts
// only git.exe on PATH. The bash.exe that Windows has there starts WSL, which has other
// files and runs its processes outside any job.
func findBash(env []string, dir string) (string, error) {
	var besideGit, onPath, installed []string
	for _, folder := range searchPath(env) {
		folder = resolve(folder, dir)
		if root := gitRoot(filepath.Join(folder, "git.exe")); root != "" {
			besideGit = append(besideGit, filepath.Join(root, "bin"))
		}
		if !holdsWSLLauncher(folder) {
			onPath = append(onPath, folder)
		}
	}
	for _, place := range []struct{ variable, folder string }{
		{"ProgramFiles", "Git"},
		{"ProgramFiles(x86)", "Git"},
		{"LOCALAPPDATA", `Programs\Git`},
		{"USERPROFILE", `scoop\apps\git\current`},
	} {
		if base := Getenv(env, place.variable); base != "" {
			installed = append(installed, filepath.Join(base, place.folder, "bin"))
		}
	}
	// Git's bin\bash.exe is a launcher. Unlike the shell in usr\bin, it puts ls and the rest on PATH.
	for _, folder := range slices.Concat(besideGit, onPath, installed) {
		if bash := filepath.Join(folder, "bash.exe"); isFile(bash) {
			return bash, nil
		}
	}
	return "", ErrNoGitBash
}

// gitRoot returns the folder of the installation that git belongs to, or "" if there
// is no such file or it is not laid out as Git for Windows is.
func gitRoot(git string) string {
	if !isFile(git) {
		return ""
	}
	if target := scoopTarget(git); target != "" {
		git = target
	}
	folder := filepath.Dir(git)
	for _, layout := range []string{`\cmd`, `\mingw64\bin`, `\mingw32\bin`, `\ucrt64\bin`, `\clangarm64\bin`, `\usr\bin`, `\bin`} {
		if at := len(folder) - len(layout); at > 0 && strings.EqualFold(folder[at:], layout) {
			return folder[:at+1]
		}
	}
	return ""
}

// scoopTarget returns the program that one of Scoop's shims starts, or "" for any other program.
func scoopTarget(program string) string {
	settings, _ := os.ReadFile(strings.TrimSuffix(program, ".exe") + ".shim")
	for line := range strings.Lines(strings.TrimPrefix(string(settings), "\ufeff")) {
		if target, ok := strings.CutPrefix(line, "path = "); ok {
			return strings.Trim(target, "\"\r\n")
		}
	}
	return ""
}

// holdsWSLLauncher reports whether a bash.exe in folder would be Windows' own, or the
// alias of WSL from the Store.
func holdsWSLLauncher(folder string) bool {
	name := strings.ToLower(filepath.Base(folder))
	return name == "system32" || name == "sysnative" || name == "windowsapps"
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
