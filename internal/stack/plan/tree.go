package plan

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A node is a YAML value whose aliases and merge keys have been resolved. It remembers its
// own file, so that an error names the right one after files are merged.
type node struct {
	position
	// key is its key in the mapping that holds it, or that holds its list.
	key string
	// kind is 0 for a null, and unquotedTemplate for a mapping whose key is not text.
	kind yaml.Kind
	// text is a scalar as written. It is plain if it has no quotes, and so may be a number.
	text    string
	isPlain bool
	// children are a list's items or a mapping's values, in the file's order.
	children []*node
	// literal is set if its file disables the expansion of variables.
	literal bool
	// base is the folder that a relative working_dir is taken from, if not the stack's.
	base string
}

// unquotedTemplate borrows a kind that no value has.
const unquotedTemplate = yaml.DocumentNode

// get returns a mapping's value for key, or nil if it is absent or null.
func (n *node) get(key string) *node {
	if i := n.index(key); i >= 0 && !n.children[i].isNull() {
		return n.children[i]
	}
	return nil
}

func (n *node) index(key string) int {
	if n == nil || n.kind != yaml.MappingNode {
		return -1
	}
	return slices.IndexFunc(n.children, func(child *node) bool { return child.key == key })
}

func (n *node) isNull() bool { return n == nil || n.kind == 0 }

// parseYAML reads the file at path, which must hold one document. It returns nil if it is empty.
func (r *reader) parseYAML(path string) (*node, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	text = maskReferences(text)
	var root *node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, syntaxError(path, text, err)
		}
		next, err := r.convert(document.Content[0], path, "the file", 0)
		switch {
		case err != nil:
			return nil, err
		case next.isNull():
			continue
		case root != nil:
			return nil, next.errorf("a second YAML document starts here: remove the --- above it")
		}
		root = next
	}
}

// convert copies a parsed value, with a copy of its target in place of each alias.
func (r *reader) convert(from *yaml.Node, path, key string, depth int) (*node, error) {
	n := &node{position: position{path, from.Line}, key: key, kind: from.Kind}
	r.nodes++
	if r.nodes > maxNodes || depth > maxDepth {
		return nil, n.errorf("the file has more than %d values or %d levels, counting each use of an alias", maxNodes, maxDepth)
	}
	if from.Style&yaml.TaggedStyle != 0 && !slices.Contains([]string{"!!str", "!!int", "!!bool", "!!float", "!!null", "!!map", "!!seq"}, from.Tag) {
		return nil, n.errorf("%s has a YAML tag, which is not supported: put a value that starts with ! between quotes", key)
	}
	switch from.Kind {
	case yaml.AliasNode:
		return r.convert(from.Alias, path, key, depth+1)
	case yaml.MappingNode:
		return n, r.convertMapping(from, n, depth)
	case yaml.SequenceNode:
		for _, item := range from.Content {
			child, err := r.convert(item, path, key, depth+1)
			if err != nil {
				return nil, err
			}
			n.children = append(n.children, child)
		}
	default:
		if from.Tag == "!!null" {
			n.kind = 0
		}
		n.text, n.isPlain = strings.Map(unmask, from.Value), from.Style == 0
		return n, r.spend(n.position, len(n.text))
	}
	return n, nil
}

// convertMapping gives n its children. Its own keys win over merged ones, and of those the first.
func (r *reader) convertMapping(from *yaml.Node, n *node, depth int) error {
	lineOf := map[string]int{}
	var merged []*node
	for pair := range slices.Chunk(from.Content, 2) {
		key, err := r.convert(pair[0], n.path, n.key, depth+1)
		if err != nil {
			return err
		}
		if key.kind == yaml.MappingNode || key.kind == yaml.SequenceNode {
			// This is what a value such as {{.PORT}} is to YAML. It is wrong only if it is read.
			n.kind, n.children = unquotedTemplate, nil
			return nil
		}
		if line := lineOf[key.text]; line != 0 {
			return key.errorf("%q is already on line %d: rename or remove one", key.text, line)
		}
		lineOf[key.text] = key.line
		value, err := r.convert(pair[1], n.path, key.text, depth+1)
		if err != nil {
			return err
		}
		value.line = key.line
		switch {
		case pair[0].Tag != "!!merge":
			n.children = append(n.children, value)
		case value.kind == yaml.SequenceNode:
			merged = value.children
		default:
			merged = []*node{value}
		}
	}
	for _, source := range merged {
		if source.kind != yaml.MappingNode {
			return source.errorf("<< takes a mapping, or a list of mappings")
		}
		for _, child := range source.children {
			if lineOf[child.key] == 0 {
				lineOf[child.key] = child.line
				n.children = append(n.children, child)
			}
		}
	}
	return nil
}

// merge lays over on base by the rules for an override file, and changes neither. Mappings
// are merged by key, lists other than namespace are joined, and anything else is replaced.
func (r *reader) merge(base, over *node) *node {
	switch {
	case over.isNull() && base != nil:
		return base
	case base.isNull() || base.kind != over.kind || over.kind == yaml.ScalarNode || over.key == "namespace" && over.kind == yaml.SequenceNode:
		return over
	}
	r.nodes += len(base.children) + len(over.children)
	if r.nodes > maxNodes {
		r.fail(over, "the files have more than %d values once merged", maxNodes)
		return over
	}
	merged := *over
	merged.children = slices.Clone(base.children)
	indexOf := map[string]int{}
	for i, child := range base.children {
		indexOf[child.key] = i
	}
	for _, child := range over.children {
		if i, found := indexOf[child.key]; found && over.kind == yaml.MappingNode {
			merged.children[i] = r.merge(base.children[i], child)
		} else {
			merged.children = append(merged.children, child)
		}
	}
	return &merged
}

// walk calls visit for n and for all below it.
func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}
