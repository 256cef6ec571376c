package presets

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/paddock/paddock/internal/tomlfile"
)

var (
	builtinNames   = sync.OnceValue(func() []string { return namesIn(builtin()) })
	builtinAliases = sync.OnceValue(func() map[string][]string { return aliasesIn(builtin()) })
)

// Names lists the built-in presets and those in userDir, which may be "".
func Names(userDir string) []string {
	names := slices.Clone(builtinNames())
	if userDir != "" {
		names = append(names, namesIn(os.DirFS(userDir))...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Resolve returns the name of the preset that a word means, or the word itself if it means
// none. It tries the exact names, the names in any case, the aliases of the presets in
// userDir and then the built-in aliases, both in any case. It is an error if the first of
// these that has a match has several.
//
// A user's preset that replaces a built-in one is found by that one's aliases, unless it
// sets its own.
func Resolve(userDir, word string) (string, error) {
	if slices.Contains(builtinNames(), word) { // The usual case touches no file.
		return word, nil
	}
	names := Names(userDir)
	if slices.Contains(names, word) {
		return word, nil
	}
	matches := slices.DeleteFunc(names, func(name string) bool { return !strings.EqualFold(name, word) })
	if len(matches) == 0 {
		matches = withAlias(userDir, word)
	}
	switch len(matches) {
	case 0:
		return word, nil
	case 1:
		return matches[0], nil
	}
	return "", fmt.Errorf("%q could mean any of the presets %s: give one of those names", word, strings.Join(matches, ", "))
}

// withAlias returns the user's presets that have the alias, or else the built-in ones.
func withAlias(userDir, alias string) []string {
	var own map[string][]string
	if userDir != "" {
		own = aliasesIn(os.DirFS(userDir))
	}
	if names := holders(own, alias); len(names) > 0 {
		return names
	}
	return slices.DeleteFunc(holders(builtinAliases(), alias), func(name string) bool { return own[name] != nil })
}

func holders(aliases map[string][]string, alias string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(aliases)), func(name string) bool {
		return !slices.ContainsFunc(aliases[name], func(other string) bool { return strings.EqualFold(other, alias) })
	})
}

func namesIn(folder fs.FS) []string {
	names, _ := fs.Glob(folder, "*/"+fileName) // The pattern is valid.
	for i, file := range names {
		names[i] = strings.TrimSuffix(file, "/"+fileName)
	}
	return names
}

// aliasesIn returns the aliases that each preset of a folder declares itself. A faulty preset
// must not hide the others, so its errors are left for Load to report.
func aliasesIn(folder fs.FS) map[string][]string {
	aliases := map[string][]string{}
	for _, name := range namesIn(folder) {
		var p Preset
		data, _ := fs.ReadFile(folder, name+"/"+fileName)
		_ = tomlfile.New(name, data).Decode(&p)
		aliases[name] = p.Aliases
	}
	return aliases
}
