// Package attributes reads and sets what a process inherits besides its environment,
// directory and descriptors: its umask, resource limits, priorities and CPU affinity.
//
// The keeper imports it, so it must import none of fmt, reflect and strings.
package attributes

import (
	"bytes"
	"slices"
	"strconv"
)

// A Set holds the numbers of each attribute by name, as platform.Attributes describes.
type Set = map[string][]int64

// The names of the attributes that are not resource limits, and of the one limit that
// needs care of its own.
const (
	Umask         = "umask"
	Nice          = "nice"
	Scheduler     = "scheduler"
	IOPriority    = "ionice"
	CPUs          = "cpus"
	OOMScore      = "oom_score_adj"
	Personality   = "personality"
	PriorityClass = "priority-class"
	OpenFiles     = "nofile"
)

// Unlimited is the value of a resource limit that does not bind.
const Unlimited = -1

// Encode returns a line for each attribute, with its name and then its numbers.
func Encode(set Set) []byte {
	var text []byte
	for name, values := range set {
		text = append(text, name...)
		for _, value := range values {
			text = strconv.AppendInt(append(text, ' '), value, 10)
		}
		text = append(text, '\n')
	}
	return text
}

// Decode is the reverse of Encode.
func Decode(text []byte) Set {
	set := Set{}
	for line := range bytes.Lines(text) {
		name, numbers, _ := bytes.Cut(line, []byte{' '})
		var values []int64
		for word := range bytes.FieldsSeq(numbers) {
			value, _ := strconv.ParseInt(string(word), 10, 64)
			values = append(values, value)
		}
		set[string(name)] = values
	}
	return set
}

// Differences returns those of got's attributes for which want has another value.
func Differences(want, got Set) Set {
	differences := Set{}
	for name, values := range got {
		if wanted, given := want[name]; given && !slices.Equal(wanted, values) {
			differences[name] = values
		}
	}
	return differences
}
