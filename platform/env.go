package platform

import (
	"path"
	"slices"
	"strings"
)

// Getenv returns a variable's value in env, a list of NAME=VALUE. Names are
// compared as this OS does.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if key := variableName(entry); sameVariable(key, name) && len(key) < len(entry) {
			return entry[len(key)+1:]
		}
	}
	return ""
}

// MergeEnv returns a copy of env with the changes made in order. A change is
// NAME=VALUE, or a bare NAME to remove it.
func MergeEnv(env []string, changes ...string) []string {
	merged := slices.Clone(env)
	for _, change := range changes {
		name := variableName(change)
		merged = slices.DeleteFunc(merged, func(entry string) bool { return sameVariable(variableName(entry), name) })
		if name != change {
			merged = append(merged, change)
		}
	}
	return merged
}

// MatchVariable reports whether a variable's name matches a pattern of path.Match,
// ignoring case where the OS does. A malformed pattern matches nothing.
func MatchVariable(pattern, name string) bool {
	if sameVariable("a", "A") {
		pattern, name = strings.ToUpper(pattern), strings.ToUpper(name)
	}
	matched, _ := path.Match(pattern, name)
	return matched
}

// variableName allows a leading '=', as in Windows's "=C:=C:\dir".
func variableName(entry string) string {
	if entry != "" {
		if i := strings.IndexByte(entry[1:], '='); i >= 0 {
			return entry[:i+1]
		}
	}
	return entry
}
