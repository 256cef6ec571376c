package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/syntax"
)

// A declaration is one node that is compared.
type declaration struct {
	node syntax.Node
	// decorated is the node with its Python decorators, or the node itself.
	decorated syntax.Node
	name      string // empty if it has none
	// baseName is the part of the name that stays when the declaration is only modified.
	baseName string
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
	types    map[string]bool // of the nodes that are compared
	all      []*declaration  // in source order
	topLevel []*declaration
}

// collect leaves out the root, which is the file and not something in it, although
// Python's grammar calls it a module.
func collect(schema *syntax.Schema, tree *syntax.Tree) *version {
	v := &version{schema: schema, types: declarationTypes(tree.Language().Name)}
	v.collectBelow(tree.Root(), nil, "")
	return v
}

func (v *version) collectBelow(node syntax.Node, parent *declaration, qualifier string) {
	for child := range node.Children() {
		if !child.Named() {
			continue
		}
		if v.types[child.Type()] && !isMention(child) {
			d := v.add(child, parent, qualifier)
			if node.Type() == "decorated_definition" {
				d.decorated = node
			}
			v.collectBelow(child, d, "")
		} else if name := fieldText(child, "name", "key"); name != "" && len(qualifier)+len(name) < maxQualifierLength {
			v.collectBelow(child, parent, qualifier+name+".")
		} else {
			v.collectBelow(child, parent, qualifier)
		}
	}
}

// isMention reports whether a node only refers to a type, although declarations have its node type too.
func isMention(node syntax.Node) bool {
	switch node.Type() {
	case "struct_specifier", "union_specifier", "enum_specifier", "class_specifier": // C's struct stat *s
		_, hasBody := node.ChildByField("body")
		return !hasBody
	case "function": // Haskell's a -> b
		_, hasResult := node.ChildByField("result")
		return hasResult
	}
	return false
}

// maxQualifierLength keeps a long chain of calls, each of which has a name, from making
// a long qualifier at every link.
const maxQualifierLength = 256

func (v *version) add(node syntax.Node, parent *declaration, qualifier string) *declaration {
	d := &declaration{node: node, decorated: node, body: node, parent: parent, qualifier: qualifier + receiverOf(node)}
	for _, extraction := range v.schema.Extract(node) {
		switch extraction.Role {
		case "identifier":
			d.name = withLF(extraction.Node.Text())
			d.baseName = baseNameOf(node, extraction.Node)
		case "parameters":
			d.parameters = withLF(extraction.Node.Text())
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

// withLF keeps a file that was only saved with other line ends from differing.
func withLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// comparedText is what must be equal in two versions of an unchanged declaration.
// C's preprocessor lines include their line end, which a file's last line may lack.
func (d *declaration) comparedText() string {
	return strings.TrimSuffix(withLF(d.decorated.Text()), "\n")
}

// baseNameOf leaves out the parameters that are part of a C function's name. A Python
// "from" import is named after its first item, and stays the same import while its module does.
func baseNameOf(node, name syntax.Node) string {
	if module := fieldText(node, "module_name"); module != "" {
		return module
	}
	for part := range name.Find("function_declarator") {
		return fieldText(part, "declarator")
	}
	return withLF(name.Text())
}

// canBeRenamed is false for an import, whose name is that of something else.
func (d *declaration) canBeRenamed() bool {
	return d.name != "" && !strings.HasPrefix(d.node.Type(), "import")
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
		switch child.Type() {
		case "variable_declarator":
			return fieldText(child, "name")
		case "signature", "type_head": // Julia's grammar has no fields for names.
			name, _, _ := strings.Cut(child.Text(), "(")
			return name
		}
	}
	return fieldText(node, "left", "source", "pattern", "path", "module", "type")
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
