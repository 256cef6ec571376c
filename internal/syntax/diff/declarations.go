package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/syntax"
)

// isDeclaration reports whether nodes of this type are compared. The types are those
// of several grammars.
func isDeclaration(nodeType string) bool {
	switch nodeType {
	case "function_declaration", "function_definition", "function_item", "local_function_statement", "arrow_function", "lambda",
		"method", "singleton_method", "method_declaration", "method_definition", "constructor_declaration",
		"class_declaration", "class_definition", "interface_declaration", "type_alias_declaration",
		"struct_item", "enum_item", "trait_item", "impl_item", "module", "namespace",
		"variable_declaration", "lexical_declaration", "assignment",
		"import_statement", "import_from_statement", "import_declaration", "use_declaration":
		return true
	}
	return false
}

// A declaration is one node that is compared.
type declaration struct {
	node syntax.Node
	name string // empty if it has none
	// subject is what a declaration without a name is about, such as the variable that
	// it assigns. It may be empty too.
	subject    string
	parameters string
	body       syntax.Node // the node itself if it has no body

	parent *declaration // nil at the top level
	// qualifier names what holds it within its parent without being a declaration, such
	// as a C++ class or the receiver of a Go method. Each name is followed by a dot.
	qualifier string
	children  []*declaration

	partner    *declaration // the same declaration in the other version
	key        string
	tokenPairs []uint64 // see bodyTokenPairs
}

// A version is the declarations of one source.
type version struct {
	schema   *syntax.Schema
	all      []*declaration // in source order
	topLevel []*declaration
}

// collect leaves out the root, which is the file and not something in it, although
// Python's grammar calls it a module.
func collect(schema *syntax.Schema, tree *syntax.Tree) *version {
	v := &version{schema: schema}
	v.collectBelow(tree.Root(), nil, "")
	return v
}

func (v *version) collectBelow(node syntax.Node, parent *declaration, qualifier string) {
	for child := range node.Children() {
		if !child.Named() {
			continue
		}
		if isDeclaration(child.Type()) {
			v.collectBelow(child, v.add(child, parent, qualifier), "")
		} else if name := fieldText(child, "name", "key"); name != "" && len(qualifier)+len(name) < maxQualifierLength {
			v.collectBelow(child, parent, qualifier+name+".")
		} else {
			v.collectBelow(child, parent, qualifier)
		}
	}
}

// maxQualifierLength keeps a long chain of calls, each of which has a name, from making
// a long qualifier at every link.
const maxQualifierLength = 256

func (v *version) add(node syntax.Node, parent *declaration, qualifier string) *declaration {
	d := &declaration{node: node, body: node, parent: parent, qualifier: qualifier + receiverOf(node)}
	for _, extraction := range v.schema.Extract(node) {
		switch extraction.Role {
		case "identifier":
			d.name = extraction.Node.Text()
		case "parameters":
			d.parameters = extraction.Node.Text()
		case "body":
			d.body = extraction.Node
		}
	}
	if d.name == "" {
		d.subject = subjectOf(node)
	}
	v.all = append(v.all, d)
	if parent == nil {
		v.topLevel = append(v.topLevel, d)
	} else {
		parent.children = append(parent.children, d)
	}
	return d
}

// fieldText returns the text of the first of these fields that the node has.
func fieldText(node syntax.Node, fields ...string) string {
	for _, field := range fields {
		if child, ok := node.ChildByField(field); ok {
			return child.Text()
		}
	}
	return ""
}

// receiverOf returns the type of a Go method's receiver, as a qualifier.
func receiverOf(node syntax.Node) string {
	if receiver, ok := node.ChildByField("receiver"); ok {
		for part := range receiver.Walk() {
			if part.Type() == "type_identifier" {
				return part.Text() + "."
			}
		}
	}
	return ""
}

func subjectOf(node syntax.Node) string {
	if trait := fieldText(node, "trait"); trait != "" {
		return trait + " for " + fieldText(node, "type")
	}
	for child := range node.Children() {
		if child.Type() == "variable_declarator" {
			return fieldText(child, "name")
		}
	}
	return fieldText(node, "left", "source", "type")
}

func (d *declaration) location() *Location {
	start := d.node.Start()
	return &Location{start.Line, start.Column}
}

func (d *declaration) lineCount() int { return d.node.End().Line - d.node.Start().Line + 1 }

// qualifiedName is the name after those of everything that holds the declaration.
func (d *declaration) qualifiedName() string {
	var parts []string
	for holder := d; holder != nil; holder = holder.parent {
		if part := strings.TrimSuffix(holder.qualifier+holder.name+holder.subject, "."); part != "" {
			parts = append(parts, part)
		}
	}
	slices.Reverse(parts)
	return strings.Join(parts, ".")
}

// assignKeys gives different declarations different keys. Where they share a type and
// a name, the name is qualified, as in Kiln.fire. Overloads then get #2, #3 and so on.
func assignKeys(older, newer []*declaration) {
	all := slices.Concat(older, newer)
	bearers := map[string]int{} // a pair with one key counts once
	for i, d := range all {
		if d.name == "" {
			start := d.node.Start()
			d.key = fmt.Sprintf("%s@%d:%d", d.node.Type(), start.Line, start.Column)
			continue
		}
		d.key = d.node.Type() + ":" + d.name
		if i < len(older) || d.partner == nil || d.partner.name != d.name {
			bearers[d.key]++
		}
	}
	taken := map[string]int{}
	for i, d := range all {
		if bearers[d.key] < 2 {
			continue
		}
		if i >= len(older) && d.partner != nil && d.partner.qualifiedName() == d.qualifiedName() {
			d.key = d.partner.key
			continue
		}
		d.key = d.node.Type() + ":" + d.qualifiedName()
		taken[d.key]++
		if count := taken[d.key]; count > 1 {
			d.key = fmt.Sprintf("%s#%d", d.key, count)
		}
	}
}
