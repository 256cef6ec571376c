package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock/paddock/presets"
)

// picks reports whether a word of the user's means the check. A check's name is its
// kind, and perhaps a space and its subject.
func picks(word, check string) bool {
	kind, subject, hasSubject := strings.Cut(check, " ")
	return word == check || word == kind || (hasSubject && word == subject)
}

func (e *examination) wants(check string) bool {
	return len(e.Only) == 0 || slices.ContainsFunc(e.Only, func(word string) bool { return picks(word, check) })
}

// resolveSelection gives the presets in the words their own names, and checks the result.
func resolveSelection(words []string, presetDir string) ([]string, error) {
	names, resolved := presets.Names(presetDir), slices.Clone(words)
	for i, word := range words {
		if checkSelection([]string{word}, names) == nil {
			continue
		}
		last := strings.LastIndexByte(word, ' ') + 1
		name, err := presets.Resolve(presetDir, word[last:])
		if err != nil {
			return nil, err
		}
		resolved[i] = word[:last] + name
	}
	return resolved, checkSelection(resolved, names)
}

// checkSelection refuses a word that picks nothing, which would pass for a healthy machine.
func checkSelection(words, presetNames []string) error {
	checks := []string{"home", "config", "daemon"}
	for _, check := range helperChecks {
		checks = append(checks, check.name)
	}
	for _, name := range presetNames {
		checks = append(checks, "preset "+name)
		for _, check := range replChecks {
			checks = append(checks, check.kind+" "+name)
		}
	}
	var kinds []string
	for _, check := range checks {
		if kind, _, _ := strings.Cut(check, " "); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	for _, word := range words {
		if !slices.ContainsFunc(checks, func(check string) bool { return picks(word, check) }) {
			return fmt.Errorf("there is no check %q: give a preset's name, or one of %s", word, strings.Join(kinds, ", "))
		}
	}
	return nil
}
