package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonFormat is JSON with comments and trailing commas.
type jsonFormat struct{}

// parseJSON returns a value whose offsets are text's. Its Value is nil if the
// text is only space and comments.
func parseJSON(text string) (hujson.Value, error) {
	// The parser ends a comment at LF alone, where editors take CR or the file's end too.
	data := []byte(text + "\n")
	for i, b := range data {
		if b == '\r' && data[i+1] != '\n' {
			data[i] = '\n'
		}
	}
	root, err := hujson.Parse(data)
	if err != nil {
		if blank, err := hujson.Parse(append(data, "{}"...)); err == nil && blank.StartOffset == len(data) {
			return hujson.Value{}, nil
		}
		return root, errors.New("not valid JSON, at " + strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return root, errors.New("the settings must be a JSON object, in { }")
	}
	return root, nil
}

func (jsonFormat) decode(text string) (table map[string]any, err error) {
	root, err := parseJSON(text)
	if err != nil || root.Value == nil {
		return nil, err
	}
	root.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(root.Pack()))
	decoder.UseNumber()
	err = decoder.Decode(&table)
	return table, err
}

func (jsonFormat) set(text string, key []string, value any) (string, error) {
	const usualIndent = "  "
	at, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	if at.Value == nil {
		return appendLines(text, marshal(nest(key, value), usualIndent)+"\n"), nil
	}
	unit := usualIndent
	if members := at.Value.(*hujson.Object).Members; len(members) > 0 {
		unit = cmp.Or(indentAt(text, members[0].Name.StartOffset), unit)
	}
	for len(key) > 0 && at.Value.Kind() == '{' {
		next, found := member(at, key[0])
		if !found {
			return addMember(text, at, marshal(key[0], "")+": "+marshal(nest(key[1:], value), unit), unit), nil
		}
		at, key = next, key[1:]
	}
	return splice(text, at.StartOffset, at.EndOffset, indented(marshal(nest(key, value), unit), indentAt(text, at.StartOffset))), nil
}

// member finds the last of that name, which is the one that a client reads.
func member(object hujson.Value, name string) (hujson.Value, bool) {
	for _, m := range slices.Backward(object.Value.(*hujson.Object).Members) {
		if m.Name.Value.(hujson.Literal).String() == name {
			return m.Value, true
		}
	}
	return hujson.Value{}, false
}

// addMember writes after the last member and its comments.
func addMember(text string, object hujson.Value, member, unit string) string {
	members, closing := object.Value.(*hujson.Object).Members, object.EndOffset-1
	outer := indentAt(text, object.StartOffset)
	inner, end := outer+unit, len(strings.TrimRight(text[:closing], " \t\r\n"))
	var last hujson.ObjectMember
	if len(members) > 0 {
		last = members[len(members)-1]
		if bytes.ContainsRune(last.Name.BeforeExtra, '\n') {
			inner = indentAt(text, last.Name.StartOffset)
		}
	}
	trailingComma := last.Value.AfterExtra != nil
	more := indented("\n"+member, inner)
	if trailingComma {
		more += ","
	}
	if i := strings.IndexAny(text[end:closing], "\r\n"); i >= 0 {
		end += i
	} else {
		end, more = closing, more+"\n"+outer
	}
	text = splice(text, end, end, more)
	if len(members) > 0 && !trailingComma {
		text = splice(text, last.Value.EndOffset, last.Value.EndOffset, ",")
	}
	return text
}

// indentAt returns the space that starts the line of an offset.
func indentAt(text string, offset int) string {
	line := text[strings.LastIndexAny(text[:offset], "\r\n")+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func indented(lines, indent string) string { return strings.ReplaceAll(lines, "\n", "\n"+indent) }

// nest wraps value in a table for each part of key.
func nest(key []string, value any) any {
	for _, part := range slices.Backward(key) {
		value = map[string]any{part: value}
	}
	return value
}

// marshal gives one line if indent is "".
func marshal(value any, indent string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // It holds only strings.
	return strings.TrimSuffix(out.String(), "\n")
}
