package plan

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// A reader takes typed values from the nodes of process-compose files. A wrong value is noted
// and read as absent, so that one error can list several. Every method takes a nil node.
type reader struct {
	// known are the variables that references are expanded from.
	known variables
	// vars are what templates are rendered from, for the process being read.
	vars map[string]any

	problems     []error
	nodes, bytes int // used so far, of maxNodes and maxPlanBytes
}

func (r *reader) note(err error) {
	if err == nil || len(r.problems) == maxProblems {
		return
	}
	if !slices.ContainsFunc(r.problems, func(other error) bool { return other.Error() == err.Error() }) {
		r.problems = append(r.problems, err)
	}
}

func (r *reader) fail(n *node, format string, args ...any) { r.note(n.errorf(format, args...)) }

func (r *reader) err() error { return errors.Join(r.problems...) }

// spend counts bytes against the limit for the whole plan.
func (r *reader) spend(at position, bytes int) error {
	r.bytes += bytes
	if r.exhausted() {
		return at.errorf("the stack comes to more than %d MiB once aliases, variables and replicas are expanded", maxPlanBytes>>20)
	}
	return nil
}

func (r *reader) exhausted() bool { return r.bytes > maxPlanBytes }

// is reports whether n is present and of that kind. Another kind is a problem.
func (r *reader) is(n *node, kind yaml.Kind) bool {
	if n.isNull() || r.exhausted() {
		return false
	}
	r.note(r.spend(n.position, 16*(1+len(n.children))+len(n.text)))
	switch {
	case n.kind == kind:
		return true
	case n.kind == unquotedTemplate:
		r.fail(n, "%s: put a value that starts with {{ between quotes", n.key)
	case kind == yaml.MappingNode:
		r.fail(n, "%s must be a mapping, with a `key: value` on each line", n.key)
	case kind == yaml.SequenceNode:
		r.fail(n, "%s must be a list, with a `- item` on each line", n.key)
	default:
		r.fail(n, "%s must be a single value here: put text that has `: ` or starts with a bracket between quotes", n.key)
	}
	return false
}

// children returns a list's items or a mapping's values.
func (r *reader) children(n *node, kind yaml.Kind) []*node {
	if !r.is(n, kind) {
		return nil
	}
	return n.children
}

// allow checks that n is a mapping with no other keys than these, and those that start with x-.
func (r *reader) allow(n *node, keys string) {
	allowed := strings.Fields(keys)
	for _, child := range r.children(n, yaml.MappingNode) {
		if !slices.Contains(allowed, child.key) && !strings.HasPrefix(child.key, "x-") {
			r.fail(child, "the key %q in %s is not supported: correct or remove it, or put x- before it", child.key, n.key)
		}
	}
}

// A textKind says what is done to a value besides the expansion of variables.
type textKind int

const (
	plainText textKind = 0
	// script is run by a shell.
	script textKind = 1 << iota
	// templated is rendered from vars, and untemplated has opted out of that.
	templated
	untemplated
)

// text returns a scalar with its variables expanded, or "" if it is absent.
func (r *reader) text(n *node, kind textKind) string {
	if !r.is(n, yaml.ScalarNode) {
		return ""
	}
	if kind&script != 0 {
		r.note(checkScript(n.position, n.text))
	}
	text, err := n.text, error(nil)
	if !n.literal {
		text, err = expand(text, r.known, kind&script != 0)
	}
	// Braces that only a variable's value brought in are not a template.
	if err == nil && kind&untemplated == 0 && strings.Contains(n.text, "{{") {
		if kind&templated != 0 {
			text, err = render(text, r.vars)
		} else if mentionsVar(n.text, r.vars) {
			err = errors.New("process-compose does not fill in {{…}} here: pass the value in the process's environment")
		}
	}
	if err == nil && strings.ContainsRune(text, 0) {
		err = errors.New("a value cannot hold a NUL")
	}
	if err != nil {
		r.fail(n, "%s: %v", n.key, err)
		return ""
	}
	r.note(r.spend(n.position, len(text)))
	return text
}

// keyOf returns the key of a mapping's value, with its variables expanded.
func (r *reader) keyOf(n *node) string {
	return r.text(&node{position: n.position, key: n.key, kind: yaml.ScalarNode, text: n.key, literal: n.literal}, untemplated)
}

// flag reads a boolean, which is false if absent.
func (r *reader) flag(n *node) bool {
	switch strings.ToLower(r.text(n, plainText)) {
	case "true", "yes", "on", "y":
		return true
	case "false", "no", "off", "n", "":
		return false
	}
	r.fail(n, "%s must be true or false", n.key)
	return false
}

// number reads a whole number from 0 to most, which is 0 if absent.
func (r *reader) number(n *node, most int) int {
	text := r.text(n, plainText)
	if text == "" {
		return 0
	}
	number, err := strconv.ParseInt(text, 0, 32)
	if err != nil || number < 0 || int(number) > most {
		r.fail(n, "%s must be a whole number from 0 to %d", n.key, most)
		return 0
	}
	return int(number)
}

const maxCount = 1_000_000

func (r *reader) seconds(n *node) time.Duration {
	return time.Duration(r.number(n, maxCount)) * time.Second
}

// choice reads one of the words, or "" if absent.
func (r *reader) choice(n *node, words ...string) string {
	word := r.text(n, plainText)
	if word != "" && !slices.Contains(words, word) {
		r.fail(n, "%s must be one of %s", n.key, strings.Join(words, ", "))
		return ""
	}
	return word
}

// environment reads a list of NAME=VALUE.
func (r *reader) environment(n *node, kind textKind) variables {
	env := variables{}
	for _, item := range r.children(n, yaml.SequenceNode) {
		entry := r.text(item, kind)
		if name, value, ok := strings.Cut(entry, "="); ok && name != "" && strings.TrimSpace(name) == name {
			env.set(name, value)
		} else if entry != "" {
			r.fail(item, "each item of environment must be NAME=VALUE, with no space around NAME")
		}
	}
	return env
}

// values reads a mapping of vars, with the types that YAML gives them.
func (r *reader) values(n *node) map[string]any {
	values := map[string]any{}
	for _, child := range r.children(n, yaml.MappingNode) {
		values[r.keyOf(child)] = r.value(child)
	}
	return values
}

func (r *reader) value(n *node) any {
	switch {
	case n.isNull():
		return nil
	case n.kind == yaml.MappingNode:
		return r.values(n)
	case n.kind == yaml.SequenceNode:
		var items []any
		for _, item := range r.children(n, yaml.SequenceNode) {
			items = append(items, r.value(item))
		}
		return items
	}
	text := r.text(n, untemplated)
	var typed any
	if n.isPlain && (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).Decode(&typed) == nil {
		return typed
	}
	return text
}

// fileError is for a file that the value n names. That value may hold a variable's, so a file
// that cannot be opened is named as it was written.
func fileError(n *node, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return n.errorf("%s: cannot read %s: %v", n.key, n.text, pathErr.Err)
	}
	return err
}
