package plan

import (
	"maps"
	"slices"
	"strings"
)

// variables holds NAME=VALUE by the name as the OS compares it.
type variables map[string]string

func (v variables) set(name, value string) { v[foldName(name)] = name + "=" + value }

func (v variables) lookup(name string) (value string, isSet bool) {
	entry, isSet := v[foldName(name)]
	_, value, _ = strings.Cut(entry, "=")
	return value, isSet
}

func (v variables) get(name string) string {
	value, _ := v.lookup(name)
	return value
}

// list returns the entries in an order that does not depend on the file's.
func (v variables) list() []string { return slices.Sorted(maps.Values(v)) }

func (v variables) bytes() int {
	total := 0
	for _, entry := range v {
		total += len(entry)
	}
	return total
}

// layered merges sets of variables, of which the last wins.
func layered(layers ...variables) variables {
	merged := variables{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

// variables returns the caller's environment, and the variables given in the call.
func (source Source) variables() (caller, overrides variables) {
	caller, overrides = variables{}, variables{}
	for _, entry := range source.Env {
		if name, value, ok := strings.Cut(entry, "="); ok {
			caller.set(name, value)
		}
	}
	for name, value := range source.Overrides {
		overrides.set(name, value)
	}
	return caller, overrides
}
