package config

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock/paddock/platform"
)

// A Home is the folder that holds all of Paddock's files, as an absolute path.
type Home string

// FindHome returns PADDOCK_HOME, or else the default. Where the default has changed, the
// first call brings the former one's files over. Until that is possible, because a daemon
// still runs there, it returns the former home.
func FindHome() (Home, error) {
	if custom, err := CustomHome(); custom != "" || err != nil {
		return custom, err
	}
	home, err := defaultHome()
	if former := platform.FormerHomes(); former != nil && err == nil {
		return home.moveIn(former)
	}
	return home, err
}

// CustomHome returns PADDOCK_HOME, or "" if that is unset or names the default.
func CustomHome() (Home, error) {
	dir := os.Getenv("PADDOCK_HOME")
	if dir == "" {
		return "", nil
	}
	if strings.ContainsAny(dir[:1], `"'`) && !exists(dir) {
		return "", fmt.Errorf(`PADDOCK_HOME has quotes in its value, %s: leave them out (in cmd, write set "PADDOCK_HOME=FOLDER")`, dir)
	}
	var err error
	if rest, ok := strings.CutPrefix(dir, "~/"); ok { // MCP clients expand nothing.
		dir, err = os.UserHomeDir()
		dir = filepath.Join(dir, rest)
	}
	custom, err := absoluteHome(dir, err)
	if err != nil {
		return "", err
	}
	// Rel compares names as the OS does. A user who has no default may still have a custom home.
	usual, _ := defaultHome()
	if relative, _ := filepath.Rel(string(usual), string(custom)); relative == "." {
		return "", nil
	}
	return custom, nil
}

func defaultHome() (Home, error) { return absoluteHome(platform.DefaultHome()) }

// absoluteHome takes the result of looking for a folder.
func absoluteHome(dir string, err error) (Home, error) {
	if err != nil {
		return "", fmt.Errorf("cannot find a home for Paddock (set PADDOCK_HOME): %w", err)
	}
	dir, err = filepath.Abs(dir)
	return Home(dir), err
}

// IsFormer reports whether h is a former default that is in use only until its daemon has
// gone. No other daemon may be started there: ask FindHome again instead.
func (h Home) IsFormer() bool {
	former := platform.FormerHomes()
	custom, _ := CustomHome() // FindHome has reported any error.
	return former != nil && custom == "" && slices.Contains(slices.Collect(former), string(h))
}

// DaemonLock is the file in a Home's Run that is locked while any daemon runs.
const DaemonLock = "daemon.lock"

// Path joins parts to the home.
func (h Home) Path(parts ...string) string { return filepath.Join(string(h), filepath.Join(parts...)) }

// Presets is the folder of the user's own presets.
func (h Home) Presets() string { return h.Path("presets") }

// Cache is the folder of what hooks have compiled. It may be deleted at any time.
func (h Home) Cache() string { return h.Path("cache") }

// runFolder has a folder for each machine that uses the home.
const runFolder = "run"

// Run is the folder of this machine's socket, locks and daemon log.
func (h Home) Run() (string, error) {
	machine, err := platform.Machine()
	sum := sha256.Sum256([]byte(machine))
	return h.Path(runFolder, fmt.Sprintf("%x", sum[:4])), err
}

// OtherDaemons is the folder in run, which is a Home's Run, that has a folder for each
// daemon that was started beside another. That holds the daemon's own socket and lock.
func OtherDaemons(run string) string { return filepath.Join(run, "others") }

// OtherDaemonDirs lists the folders in OtherDaemons, oldest first, except hidden ones.
func OtherDaemonDirs(run string) (dirs []string) {
	entries, _ := os.ReadDir(OtherDaemons(run)) // Most homes never get the folder.
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			dirs = append(dirs, filepath.Join(OtherDaemons(run), entry.Name()))
		}
	}
	return dirs
}
