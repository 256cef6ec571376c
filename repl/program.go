package repl

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
)

// Program returns the path of the preset's program, or an error that says how
// to get it.
func Program(preset *presets.Preset, env []string, dir string) (string, error) {
	return findProgram(preset, env, dir, nil)
}

// findProgram prefers any of the names in an environment's own folders.
func findProgram(preset *presets.Preset, env []string, dir string, preferred []string) (string, error) {
	names := append([]string{preset.Command[0]}, preset.Alternatives...)
	searches := [][]string{env}
	if len(preferred) > 0 {
		searches = [][]string{platform.MergeEnv(env, "PATH="+strings.Join(preferred, string(os.PathListSeparator))), env}
	}
	for _, env := range searches {
		for _, name := range names {
			if path, err := platform.LookPath(name, env, dir); err == nil {
				return path, nil
			}
		}
	}
	_, err := platform.LookPath(names[0], env, dir)
	if preset.Install != "" && !errors.Is(err, platform.ErrNoGitBash) {
		err = fmt.Errorf("%w (%s)", err, preset.Install)
	}
	return "", err
}
