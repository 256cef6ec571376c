package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

type tomlFormat struct{}

func (tomlFormat) decode(text string) (table map[string]any, err error) {
	err = toml.Unmarshal([]byte(text), &table)
	if err == nil {
		return table, nil
	}
	where := ""
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		where = fmt.Sprintf(", at line %d, column %d", line, column)
	}
	return nil, fmt.Errorf("not valid TOML%s: %s", where, strings.TrimPrefix(err.Error(), "toml: "))
}

// A statement is a table's header, or a key and its value.
type statement struct {
	header bool
	// key is in full. The first depth parts of it come from the header above.
	key   []string
	depth int
	// keyEnd and end are offsets. A header's end is that of its key.
	keyEnd, end int
}

// statements returns the headers and assignments of a valid document, in order.
func statements(text string) (all []statement) {
	var parser unstable.Parser
	var table []string
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		node := parser.Expression()
		s := statement{header: node.Kind != unstable.KeyValue}
		if !s.header {
			s.key = slices.Clone(table)
		}
		for parts := node.Key(); parts.Next(); {
			part := parts.Node()
			s.key, s.keyEnd = append(s.key, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
		}
		s.end = int(node.Raw.Offset + node.Raw.Length)
		if s.header {
			table, s.end = s.key, s.keyEnd
		}
		s.depth = len(table)
		all = append(all, s)
	}
	return all
}

func (f tomlFormat) set(text string, key []string, value any) (string, error) {
	// A new key goes after its nearest relative that is in a table on its own path.
	var sibling statement
	nearest := 0
	for _, s := range statements(text) {
		shared := sharedParts(s.key, key)
		if !s.header && shared == len(s.key) {
			return f.replaceValue(text, s, key, value)
		}
		if shared >= s.depth && shared >= nearest {
			sibling, nearest = s, shared
		}
	}
	const entryDepth = 2
	if nearest < entryDepth { // The entry has no table of its own yet.
		lines, err := inlineTOML(nest(key[entryDepth:], value))
		header := "[" + strings.Join(key[:entryDepth], ".") + "]\n"
		if text != "" {
			header = "\n" + header
		}
		return appendLines(text, header+lines), err
	}
	written, err := valueTOML(value)
	end := len(text)
	if i := strings.IndexAny(text[sibling.end:], "\r\n"); i >= 0 {
		end = sibling.end + i
	}
	return splice(text, end, end, "\n"+strings.Join(key[sibling.depth:], ".")+" = "+written), err
}

// replaceValue writes a statement's value anew. That may be an inline table with
// key somewhere in it.
func (f tomlFormat) replaceValue(text string, s statement, key []string, value any) (string, error) {
	table, err := f.decode(text)
	if err != nil {
		return "", err
	}
	for _, part := range s.key[:len(s.key)-1] {
		table, _ = table[part].(map[string]any)
	}
	written, err := valueTOML(merged(table[s.key[len(s.key)-1]], key[len(s.key):], value))
	rest := text[s.keyEnd:s.end]
	return splice(text, s.end-len(strings.TrimLeft(rest, " \t=")), s.end, written), err
}

// merged returns old with value set at key. It changes old in place if that is a table.
func merged(old any, key []string, value any) any {
	table, ok := old.(map[string]any)
	if !ok || len(key) == 0 {
		return nest(key, value)
	}
	table[key[0]] = merged(table[key[0]], key[1:], value)
	return table
}

// sharedParts returns the length of the common prefix of two keys.
func sharedParts(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// inlineTOML gives a line for each of a table's keys.
func inlineTOML(table any) (string, error) {
	var out strings.Builder
	err := toml.NewEncoder(&out).SetTablesInline(true).Encode(table)
	return out.String(), err
}

func valueTOML(value any) (string, error) {
	line, err := inlineTOML(map[string]any{"v": value})
	return strings.TrimSpace(strings.TrimPrefix(line, "v = ")), err
}
