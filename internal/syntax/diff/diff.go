// Package diff compares two versions of a source file by their declarations.
//
// It collects each version's declarations as a tree, pairs those that are the same
// declaration, and reports what differs within a pair and what has no partner.
package diff

import (
	"strings"

	"github.com/paddock/paddock/internal/syntax"
)

// Kind says what happened to a declaration.
type Kind string

// The kinds of change.
const (
	Add    Kind = "add"    // it is only in the new version
	Remove Kind = "remove" // it is only in the old version
	Modify Kind = "modify" // its text differs
	Move   Kind = "move"   // the same text starts elsewhere
	Rename Kind = "rename" // it has another name, and the same body or nearly
)

// A Change is what happened to one declaration. Path and the identities are keys:
// TYPE:NAME, or TYPE@LINE:COLUMN for a declaration without a name. Only the identities
// of a Rename are bare names.
type Change struct {
	Kind        Kind      `json:"type"`
	NodeType    string    `json:"node_type"`
	Path        string    `json:"path"`
	OldIdentity string    `json:"old_identity,omitempty"`
	NewIdentity string    `json:"new_identity,omitempty"`
	OldValue    string    `json:"old_value,omitempty"` // of a Modify, and of a Rename that changes more than the name
	NewValue    string    `json:"new_value,omitempty"`
	NodeInfo    *NodeInfo `json:"node_info,omitempty"` // of an Add or a Remove
	OldLocation *Location `json:"old_location,omitempty"`
	NewLocation *Location `json:"new_location,omitempty"`
}

// NodeInfo describes a declaration that is in only one version.
type NodeInfo struct {
	NodeType    string            `json:"node_type"`
	StartLine   int               `json:"start_line"`
	EndLine     int               `json:"end_line"`
	Text        string            `json:"text"`
	Extractions map[string]string `json:"extractions"`
}

// A Location is where a declaration starts. Lines count from 1, and columns from 0.
type Location struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// A Result lists the additions, the removals, the modifications and moves together,
// and the renames. Each part is in source order.
type Result struct {
	Changes []Change     `json:"changes"`
	Summary map[Kind]int `json:"summary"` // has only the kinds that occur
}

// Options adjusts a comparison.
type Options struct {
	// FullText keeps OldValue and NewValue whole. Otherwise they are cut at 100 characters.
	FullText bool
}

const maxValueLength = 100

// Compare returns the changes from one tree to another of the same language.
func Compare(schema *syntax.Schema, before, after *syntax.Tree, options Options) Result {
	older, newer := collect(schema, before), collect(schema, after)
	pairVersions(older, newer)
	assignKeys(older.all, newer.all)

	changes := []Change{}
	for _, d := range newer.all {
		if d.partner == nil {
			changes = append(changes, Change{
				Kind: Add, NodeType: d.node.Type(), Path: d.key,
				NewIdentity: d.key, NewLocation: d.location(), NodeInfo: describe(schema, d.node),
			})
		}
	}
	var edits, renames []Change
	for _, d := range older.all {
		switch {
		case d.partner == nil:
			changes = append(changes, Change{
				Kind: Remove, NodeType: d.node.Type(), Path: d.key,
				OldIdentity: d.key, OldLocation: d.location(), NodeInfo: describe(schema, d.node),
			})
		case d.name != d.partner.name && d.baseName != d.partner.baseName:
			renames = append(renames, options.rename(d))
		case d.comparedText() != d.partner.comparedText():
			edits = append(edits, options.withValues(changeOfPair(Modify, d), d))
		case *d.location() != *d.partner.location():
			edits = append(edits, changeOfPair(Move, d))
		}
	}
	result := Result{Changes: append(append(changes, edits...), renames...), Summary: map[Kind]int{}}
	for _, change := range result.Changes {
		result.Summary[change.Kind]++
	}
	return result
}

func changeOfPair(kind Kind, old *declaration) Change {
	return Change{
		Kind: kind, NodeType: old.node.Type(), Path: old.key,
		OldIdentity: old.key, NewIdentity: old.partner.key,
		OldLocation: old.location(), NewLocation: old.partner.location(),
	}
}

func (o Options) rename(old *declaration) Change {
	change := changeOfPair(Rename, old)
	change.OldIdentity, change.NewIdentity = old.name, old.partner.name
	if old.textWithoutName() != old.partner.textWithoutName() {
		return o.withValues(change, old)
	}
	return change
}

func (o Options) withValues(change Change, old *declaration) Change {
	before, after := old.node, old.partner.node
	if withLF(before.Text()) == withLF(after.Text()) {
		before, after = old.decorated, old.partner.decorated
	}
	change.OldValue, change.NewValue = o.value(before), o.value(after)
	return change
}

func (o Options) value(node syntax.Node) string {
	text := strings.TrimSpace(node.Text())
	if o.FullText {
		return text
	}
	characters := 0
	for offset := range text {
		if characters == maxValueLength {
			return text[:offset] + "..."
		}
		characters++
	}
	return text
}

func describe(schema *syntax.Schema, node syntax.Node) *NodeInfo {
	extractions := map[string]string{}
	for _, extraction := range schema.Extract(node) {
		extractions[extraction.Role] = extraction.Node.Text()
	}
	return &NodeInfo{node.Type(), node.Start().Line, node.End().Line, node.Text(), extractions}
}
