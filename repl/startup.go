package repl

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/supervisor"
)

// takeOverQuiet is how long another program must have waited at the terminal during the
// start-up before it is taken to be there for good.
const takeOverQuiet = 300 * time.Millisecond

// errReplaced is the failure of a process that another has replaced during its start-up.
var errReplaced = errors.New("it was started again")

// findStartUpFiles returns those of the preset's start-up files that exist.
func findStartUpFiles(preset *presets.Preset, env []string, dir string) (found []string) {
	for _, pattern := range preset.StartUpFiles {
		complete := true
		if rest, ok := strings.CutPrefix(pattern, "~/"); ok {
			pattern = "${~}/" + rest
		}
		path := os.Expand(pattern, func(name string) string {
			value := platform.Getenv(env, name)
			if name == "~" {
				value = homeDir(env)
			}
			complete = complete && value != ""
			return value
		})
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		path = filepath.Clean(path)
		for _, file := range matchingFiles(path) {
			if complete && !slices.Contains(found, file) {
				found = append(found, file)
			}
		}
	}
	return found
}

// matchingFiles returns path if it exists. Otherwise its last element is taken as a pattern.
func matchingFiles(path string) (files []string) {
	if exists(path) {
		return []string{path}
	}
	folder, pattern := filepath.Split(path)
	if !strings.Contains(pattern, "*") {
		return nil
	}
	entries, _ := os.ReadDir(folder) // A folder that cannot be read gives the REPL no files either.
	for _, entry := range entries {
		if matched, _ := filepath.Match(pattern, entry.Name()); matched {
			files = append(files, folder+entry.Name())
		}
	}
	return files
}

// awaitFirstPrompt waits for the end of the start-up, and returns what kept the hook from
// its prompt, if start-up files may be to blame.
func (p *process) awaitFirstPrompt() (obstacle string) {
	for pause := takeOverQuiet; ; {
		changed, printed := p.session.Changed(), p.session.Printed()
		if info := p.startUp.Info(); info.Status.State == supervisor.Exited {
			return fmt.Sprintf("the REPL ended before its first prompt (%s)", outcome(info.Status))
		} else if !info.Ended.IsZero() {
			return info.Status.Warning
		}
		var look <-chan time.Time
		if p.startUpFiles != nil && pause < startPatience { // A question can stand for days.
			look = time.After(pause)
		}
		select {
		case <-changed:
		case <-printed:
			pause = takeOverQuiet
		case <-look:
			if p.takenOver() {
				return "another interactive program took the terminal"
			}
			pause *= 2
		}
	}
}

// takenOver reports whether a start-up file has handed the terminal to another shell,
// REPL or multiplexer. A mere question is no such thing: somebody can answer it.
func (p *process) takenOver() bool {
	if p.startUpFiles == nil || !p.hooked() { // Without a hook, such a program looks like the REPL itself.
		return false
	}
	// The server of tmux reads the terminal, so the client in front never seems to wait.
	waiting := p.session.FullScreen() || p.session.Reading().Waiting != platform.Busy
	return waiting && (p.session.Interactive() || p.repl.atNestedPrompt()) && p.startUp.Running()
}

// restartBare starts the REPL again without the user's start-up files. The next reset
// tries them again, since the user may have mended them.
func (p *process) restartBare(obstacle string) error {
	options, err := p.repl.currentOptions()
	if err != nil {
		return err
	}
	if p.repl.current() != p {
		return errReplaced
	}
	warning := fmt.Sprintf("started without %s: %s", strings.Join(p.startUpFiles, " and "), obstacle)
	if err := p.repl.launch(options, warning, p.session.Restart); err != nil {
		return err
	}
	return errReplaced
}

// takeWarning returns why the REPL was started without its start-up files, or how one failed,
// to the first code after the set-up. The process is nil in a session that is not from a preset.
func (p *process) takeWarning() string {
	if p == nil || !p.isReady() || p.warned.Swap(true) {
		return ""
	}
	return cmp.Or(p.bare, p.startUpError)
}
