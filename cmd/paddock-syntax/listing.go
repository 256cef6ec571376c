package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/paddock/paddock/internal/syntax"
)

// A listing is the nodes to print. Both forms are written as the tree is walked, because the
// output can be many times the size of the source. The writer keeps its first error for Flush.
type listing struct {
	language string
	tree     *syntax.Tree
	schema   *syntax.Schema
	nodes    iter.Seq[syntax.Node]
	recurse  bool
}

// children yields those children of a node that are printed.
func (l listing) children(node syntax.Node) iter.Seq[syntax.Node] {
	return func(yield func(syntax.Node) bool) {
		if !l.recurse {
			return
		}
		for child := range node.Children() {
			if child.Named() && !yield(child) {
				return
			}
		}
	}
}

// showsText keeps a whole tree from repeating its source at every depth.
func (l listing) showsText(node syntax.Node) bool {
	for range l.children(node) {
		return false
	}
	return true
}

// toJSON is for strings and their slices, which cannot fail to encode.
func toJSON(value any) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

func (l listing) writeJSON(out *bufio.Writer) {
	fmt.Fprintf(out, `{"language":%s,"has_errors":%t,"nodes":`, toJSON(l.language), l.tree.HasErrors())
	l.writeJSONNodes(out, l.nodes)
	fmt.Fprint(out, "}\n")
}

func (l listing) writeJSONNodes(out *bufio.Writer, nodes iter.Seq[syntax.Node]) {
	fmt.Fprint(out, "[")
	separator := ""
	for node := range nodes {
		fmt.Fprint(out, separator)
		l.writeJSONNode(out, node)
		separator = ","
	}
	fmt.Fprint(out, "]")
}

func (l listing) writeJSONNode(out *bufio.Writer, node syntax.Node) {
	start, end := node.Start(), node.End()
	fmt.Fprintf(out, `{"node_type":%s,"start_line":%d,"start_column":%d,"end_line":%d,"end_column":%d`,
		toJSON(node.Type()), start.Line, start.Column, end.Line, end.Column)
	if field := node.Field(); field != "" {
		fmt.Fprintf(out, `,"field":%s`, toJSON(field))
	}
	if node.Missing() {
		fmt.Fprint(out, `,"missing":true`)
	}
	fmt.Fprint(out, `,"extractions":{`)
	separator := ""
	for _, extraction := range l.schema.Extract(node) {
		if l.showsText(extraction.Node) {
			fmt.Fprintf(out, `%s"%s":%s`, separator, extraction.Role, toJSON(extraction.Node.Text()))
			separator = ","
		}
	}
	if l.showsText(node) {
		fmt.Fprintf(out, `},"text":%s`, toJSON(node.Text()))
	} else {
		fmt.Fprint(out, `},"children":`)
		l.writeJSONNodes(out, l.children(node))
	}
	fmt.Fprint(out, "}")
}

// each visits the nodes and their printed descendants, each before its children.
func (l listing) each(nodes iter.Seq[syntax.Node], depth int, visit func(node syntax.Node, depth int)) {
	for node := range nodes {
		visit(node, depth)
		l.each(l.children(node), depth+1, visit)
	}
}

// writeTable writes the form that docs/syntax.md describes under "The table".
func (l listing) writeTable(out *bufio.Writer) {
	count, types, typeNumbers := 0, []string{}, map[string]int{}
	l.each(l.nodes, 0, func(node syntax.Node, _ int) {
		count++
		if _, seen := typeNumbers[node.Type()]; !seen {
			typeNumbers[node.Type()] = len(types)
			types = append(types, node.Type())
		}
	})
	var roles []string
	for _, role := range syntax.Roles {
		roles = append(roles, role.Name)
	}
	fmt.Fprintf(out, `{"language":%s,"has_errors":%t,"types":%s,"roles":%s}`+"\n%d\n",
		toJSON(l.language), l.tree.HasErrors(), toJSON(types), toJSON(roles), count)
	var row []byte
	l.each(l.nodes, 0, func(node syntax.Node, depth int) {
		start, end := node.Start(), node.End()
		row = appendNumbers(row[:0], depth, typeNumbers[node.Type()], start.Offset, end.Offset, start.Line, start.Column, end.Line, end.Column)
		for _, e := range l.schema.Extract(node) {
			row = appendNumbers(row, slices.Index(roles, e.Role), e.Node.Start().Offset, e.Node.End().Offset)
		}
		row[len(row)-1] = '\n'
		_, _ = out.Write(row)
	})
	_, _ = out.WriteString(l.tree.Source())
}

// appendNumbers puts a space after each.
func appendNumbers(row []byte, numbers ...int) []byte {
	for _, number := range numbers {
		row = append(strconv.AppendInt(row, int64(number), 10), ' ')
	}
	return row
}
