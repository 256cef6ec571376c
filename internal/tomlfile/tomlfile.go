// Package tomlfile reads the TOML files that people write, as their editors save
// them, and reports each mistake with its file, line and key.
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// backslashInQuotes matches a line with a backslash in double quotes, as a Windows path has.
var backslashInQuotes = regexp.MustCompile(`^(?:[^"'#]|'[^']*'|"[^"\\]*")*"[^"]*\\`)

// A File is a TOML document and the name to report it by.
type File struct {
	name string
	data []byte
}

// New accepts UTF-8, or UTF-16 with a byte-order mark, and any line ending.
func New(name string, data []byte) File {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // It replaces bad UTF-16, and does not fail.
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return File{name, bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))}
}

// Decode fills the struct that v points to. An unknown key is an error.
func (f File) Decode(v any) error {
	for i, line := range bytes.Split(f.data, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return fmt.Errorf("%s:%d: this is not UTF-8 text: save the file as UTF-8", f.name, i+1)
		}
	}
	err := toml.NewDecoder(bytes.NewReader(f.data)).DisallowUnknownFields().Decode(v)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		key := first.Key()
		return fmt.Errorf("%s:%d: unknown key %s: the keys here are %s",
			f.name, line, strings.Join(key, "."), strings.Join(keysOf(typeAt(v, key[:len(key)-1])), ", "))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		message := strings.TrimPrefix(bad.Error(), "toml: ")
		key := f.keyOn(line)
		if want := describe(typeAt(v, key)); want != "" && strings.HasPrefix(message, "cannot ") {
			message = "must be " + want
		}
		if len(key) == 0 { // The line does not parse, so show it.
			if backslashInQuotes.Match(f.line(line)) {
				message += " (in double quotes a backslash begins an escape: put a path in single quotes)"
			}
			return fmt.Errorf("%s:%d: %s, in: %.80s", f.name, line, message, f.line(line))
		}
		return fmt.Errorf("%s:%d: %s: %s", f.name, line, strings.Join(key, "."), message)
	}
	if err != nil {
		return fmt.Errorf("%s: %s", f.name, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return nil
}

// Errorf reports a bad value, at the line of its key or else of its table.
func (f File) Errorf(key []string, format string, args ...any) error {
	where, best := f.name, 0
	f.eachKey(func(line int, at []string) {
		if len(at) > best && len(at) <= len(key) && slices.Equal(at, key[:len(at)]) {
			where, best = fmt.Sprintf("%s:%d", f.name, line), len(at)
		}
	})
	return fmt.Errorf("%s: %s: %w", where, strings.Join(key, "."), fmt.Errorf(format, args...))
}

func (f File) line(n int) []byte {
	lines := bytes.Split(f.data, []byte("\n"))
	return bytes.TrimSpace(lines[min(n, len(lines))-1])
}

// keyOn returns the key or table that a line sets, or nil.
func (f File) keyOn(line int) (key []string) {
	f.eachKey(func(at int, found []string) {
		if at == line {
			key = found
		}
	})
	return key
}

// eachKey visits the tables and keys, up to the first mistake in the syntax.
func (f File) eachKey(visit func(line int, key []string)) {
	var parser unstable.Parser
	var table []string
	parser.Reset(f.data)
	for parser.NextExpression() {
		node, line := parser.Expression(), 0
		var key []string
		for parts := node.Key(); parts.Next(); {
			key, line = append(key, string(parts.Node().Data)), parser.Shape(parts.Node().Raw).Start.Line
		}
		if node.Kind == unstable.KeyValue {
			key = slices.Concat(table, key)
		} else {
			table = key
		}
		visit(line, key)
	}
}

// typeAt returns the type that holds key, or the nearest table that exists.
func typeAt(v any, key []string) reflect.Type {
	t := reflect.TypeOf(v).Elem()
	for _, part := range key {
		if t.Kind() == reflect.Map {
			t = t.Elem()
		} else if t.Kind() == reflect.Struct {
			for field := range t.Fields() {
				if field.Tag.Get("toml") == part {
					t = field.Type
				}
			}
		}
	}
	return t
}

// keysOf returns the keys that a struct takes, or nil for any other type.
func keysOf(t reflect.Type) (keys []string) {
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if key := field.Tag.Get("toml"); key != "" && key != "-" {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// describe says in a user's words what a value of the type looks like, or returns "".
func describe(t reflect.Type) string {
	return map[reflect.Kind]string{
		reflect.String: "text in quotes", reflect.Int: "a whole number", reflect.Int64: "a whole number",
		reflect.Bool: "true or false", reflect.Slice: "a list, in [ ]", reflect.Map: "a table", reflect.Struct: "a table",
	}[t.Kind()]
}
