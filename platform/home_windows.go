package platform

import (
	"iter"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// DefaultHome is where Paddock keeps its files unless PADDOCK_HOME says otherwise.
// It is outside AppData, where a packaged app and all that it starts have a view of their own.
func DefaultHome() (dir string, err error) {
	dir, err = userFolder("USERPROFILE", windows.FOLDERID_Profile)
	return filepath.Join(dir, ".paddock"), err
}

// FormerHomes yields those default homes of the first release that exist: the one in
// %LOCALAPPDATA%, and then each that Windows has redirected for a packaged app.
// It returns nil on an OS whose default has never changed.
func FormerHomes() iter.Seq[string] {
	return func(yield func(string) bool) {
		local, err := userFolder("LOCALAPPDATA", windows.FOLDERID_LocalAppData)
		if err != nil {
			return
		}
		candidates := []string{filepath.Join(local, "paddock")}
		packages, _ := os.ReadDir(filepath.Join(local, "Packages")) // A user may have none.
		for _, app := range packages {
			candidates = append(candidates, filepath.Join(local, "Packages", app.Name(), "LocalCache", "Local", "paddock"))
		}
		for _, dir := range candidates {
			if info, err := os.Stat(dir); err == nil && info.IsDir() && !yield(dir) {
				return
			}
		}
	}
}

// userFolder returns the folder that a variable names, or else the one that Windows knows.
func userFolder(variable string, id *windows.KNOWNFOLDERID) (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Abs(dir)
	}
	return windows.KnownFolderPath(id, 0)
}
