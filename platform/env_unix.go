//go:build unix

package platform

import (
	"runtime"
	"slices"
)

// RestoreEnv gives this process the user's default variables that its parent left out.
// Only Windows keeps such defaults, so here it does nothing.
func RestoreEnv() error { return nil }

// WithLocale returns env with a LANG for UTF-8, unless env chooses a character set itself.
// Many MCP clients pass on no locale, and shells and Ruby then take each byte for a character.
func WithLocale(env []string) []string {
	choosesCharacterSet := func(entry string) bool {
		return slices.Contains([]string{"LC_ALL", "LC_CTYPE", "LANG"}, variableName(entry))
	}
	switch {
	case slices.ContainsFunc(env, choosesCharacterSet):
		return env
	case runtime.GOOS == "darwin": // Not every macOS has C.UTF-8.
		return MergeEnv(env, "LANG=en_US.UTF-8")
	default:
		return MergeEnv(env, "LANG=C.UTF-8")
	}
}
