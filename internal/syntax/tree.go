package syntax

import (
	"iter"
	"slices"
)

// A Tree is a parsed source. It never changes, and outlives its parser.
type Tree struct {
	language  *Language
	source    string
	positions positionIndex
	hasErrors bool
	nodes     []nodeRecord // in preorder
	links     []fieldLink
	// The names of the symbols and fields that occur in nodes and links.
	symbolNames, fieldNames map[uint16]string
}

// Root returns the node that holds all the others.
func (t *Tree) Root() Node { return Node{tree: t} }

// Language returns the language that the source was parsed as.
func (t *Tree) Language() *Language { return t.language }

// Source returns the text that was parsed.
func (t *Tree) Source() string { return t.source }

// HasErrors reports whether the source breaks its grammar. The tree then has nodes of the
// type ERROR around what was skipped, or empty ones for what was missing.
func (t *Tree) HasErrors() bool { return t.hasErrors }

// A Node is one node of a [Tree]. It is small, and equal only to itself.
type Node struct {
	tree  *Tree
	index uint32
}

func (n Node) record() *nodeRecord { return &n.tree.nodes[n.index] }

// Type returns the grammar's name for the node, such as "function_definition" or "(".
func (n Node) Type() string { return n.tree.symbolNames[n.record().symbol] }

// Field returns the field of its parent that the node is in, or "".
func (n Node) Field() string { return n.tree.fieldNames[n.record().field] }

// Named reports whether the node is a rule of the grammar, not a keyword or punctuation.
func (n Node) Named() bool { return n.record().flags&flagNamed != 0 }

// Missing reports whether the parser made the node up to get past an error.
func (n Node) Missing() bool { return n.record().flags&flagMissing != 0 }

// Leaf reports whether the node has no children, named or not.
func (n Node) Leaf() bool { return n.record().next == n.index+1 }

// Text returns the node's part of the source, without copying it.
func (n Node) Text() string { return n.tree.source[n.record().start:n.record().end] }

// Start returns the position of the node's first character.
func (n Node) Start() Position { return n.tree.positions.at(n.record().start) }

// End returns the position after the node's last character.
func (n Node) End() Position { return n.tree.positions.at(n.record().end) }

// Children yields the node's children in order, named or not.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := n.index + 1; i < n.record().next; i = n.tree.nodes[i].next {
			if !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// Walk yields the node and all below it, each before its children.
func (n Node) Walk() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := n.index; i < n.record().next; i++ {
			if !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// Find yields the nodes of [Node.Walk] that have one of the types.
func (n Node) Find(types ...string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for node := range n.Walk() {
			if slices.Contains(types, node.Type()) && !yield(node) {
				return
			}
		}
	}
}

// ChildByField returns the first node in the field of that name.
func (n Node) ChildByField(name string) (Node, bool) {
	record := n.record()
	for _, link := range n.tree.links[record.firstLink:][:record.linkCount] {
		if n.tree.fieldNames[link.field] == name {
			return Node{n.tree, link.node}, true
		}
	}
	return Node{}, false
}
