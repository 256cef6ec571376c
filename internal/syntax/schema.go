package syntax

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// A Role is a part that many types of node have, under field names that vary with the grammar.
type Role struct {
	Name   string
	Fields []string // The first of these that a type declares has the role.
}

const identifierRole = "identifier"

// Roles lists LoraxMod's roles in its order.
var Roles = []Role{
	{identifierRole, []string{"name", "identifier", "declarator", "word"}},
	{"callable", []string{"function", "callee", "method", "object"}},
	{"value", []string{"value", "initializer", "source", "path"}},
	{"target", []string{"left", "target", "pattern", "index"}},
	{"condition", []string{"condition", "test", "predicate"}},
	{"body", []string{"body", "consequence", "alternative", "block"}},
	{"parameters", []string{"parameters", "arguments", "params", "args"}},
	{"operator", []string{"operator", "op"}},
	{"type", []string{"type", "return_type", "type_annotation"}},
}

// A Schema describes the named types of node in a grammar.
type Schema struct {
	Raw      string      // the node-types.json that it was read from
	Types    []*NodeType // in that file's order
	byName   map[string]*NodeType
	concrete map[string]bool // the types, named or not, other than supertypes
}

// A NodeType says what the nodes of one type may hold.
type NodeType struct {
	Name     string   `json:"type"`
	Fields   []Field  `json:"fields"`   // in the order of their names
	Children []string `json:"children"` // the named types that occur outside any field
	Plan     Plan     `json:"plan"`
}

// A Field is a named place for children.
type Field struct {
	Name     string   `json:"name"`
	Types    []string `json:"types"`
	Multiple bool     `json:"multiple"`
	Required bool     `json:"required"`
}

// A Plan has, for each of [Roles], the name of the field that has that role, or "".
type Plan []string

// MarshalJSON gives an object with every role in order, and null where there is no field.
func (p Plan) MarshalJSON() ([]byte, error) {
	members := make([]string, len(p))
	for i, field := range p {
		value := "null"
		if field != "" {
			value = `"` + field + `"`
		}
		members[i] = `"` + Roles[i].Name + `":` + value
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// The form of node-types.json.
type (
	declaredName struct {
		Type  string
		Named bool
	}
	declaredChildren struct {
		Multiple, Required bool
		Types              []declaredName
	}
	declaredType struct {
		declaredName
		Fields   map[string]declaredChildren
		Children declaredChildren
		Subtypes []declaredName
	}
)

// ReadSchema reads a node-types.json, as tree-sitter generates it.
func ReadSchema(r io.Reader) (*Schema, error) {
	raw, err := ReadSource(r)
	if err != nil {
		return nil, err
	}
	var declared []declaredType
	err = json.Unmarshal([]byte(raw), &declared)
	if _, wrongShape := errors.AsType[*json.UnmarshalTypeError](err); wrongShape {
		return nil, errors.New("not a node-types.json: it must be an array of node types")
	}
	if err != nil {
		return nil, fmt.Errorf("not a node-types.json: %w", err)
	}
	schema := &Schema{Raw: raw, Types: []*NodeType{}, byName: map[string]*NodeType{}, concrete: map[string]bool{}}
	for _, d := range declared {
		if len(d.Subtypes) == 0 {
			schema.concrete[d.Type] = true
		}
		if d.Named && d.Type != "" && schema.byName[d.Type] == nil {
			schema.byName[d.Type] = newNodeType(d)
			schema.Types = append(schema.Types, schema.byName[d.Type])
		}
	}
	return schema, nil
}

func newNodeType(declared declaredType) *NodeType {
	t := &NodeType{Name: declared.Type, Fields: []Field{}, Children: []string{}, Plan: make(Plan, len(Roles))}
	for _, name := range slices.Sorted(maps.Keys(declared.Fields)) {
		content := declared.Fields[name]
		field := Field{Name: name, Types: []string{}, Multiple: content.Multiple, Required: content.Required}
		for _, child := range content.Types {
			field.Types = append(field.Types, child.Type)
		}
		t.Fields = append(t.Fields, field)
	}
	for _, child := range declared.Children.Types {
		if child.Named {
			t.Children = append(t.Children, child.Type)
		}
	}
	for i, role := range Roles {
		for _, name := range role.Fields {
			if _, ok := declared.Fields[name]; ok {
				t.Plan[i] = name
				break
			}
		}
	}
	return t
}

// Type returns the named type of that name.
func (s *Schema) Type(name string) (*NodeType, bool) {
	t, ok := s.byName[name]
	return t, ok
}

// CanOccur reports whether a node can have the type. No node has a supertype such as "expression".
func (s *Schema) CanOccur(nodeType string) bool { return nodeType == "ERROR" || s.concrete[nodeType] }

// An Extraction is the child that has a role in its parent.
type Extraction struct {
	Role string
	Node Node
}

// Extract returns the children of n that have a role, in the order of [Roles].
func (s *Schema) Extract(n Node) []Extraction {
	t, ok := s.byName[n.Type()]
	if !ok {
		return nil
	}
	var extractions []Extraction
	for i, field := range t.Plan {
		if field == "" {
			continue
		}
		if child, ok := n.ChildByField(field); ok {
			extractions = append(extractions, Extraction{Roles[i].Name, child})
		}
	}
	return extractions
}

// Identity returns the text of the child of n that has the role "identifier".
func (s *Schema) Identity(n Node) (string, bool) {
	for _, extraction := range s.Extract(n) {
		if extraction.Role == identifierRole {
			return extraction.Node.Text(), true
		}
	}
	return "", false
}
