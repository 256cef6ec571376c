package mcptool

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/config"
)

// A Kind is an argument's type.
type Kind uint8

// The kinds of argument.
const (
	Text    Kind = iota
	Flag         // true or false
	Number       // a number from 0
	Count        // a whole number from 1
	Index        // a whole number from 0
	Texts        // a list of text
	TextMap      // text by name
	Object       // Param.Fields, or anything if there are none
	Scalar       // text, a number, true or false, which is read as a Text
)

// A Param declares an argument, for both the schema and the check.
type Param struct {
	Name     string
	Kind     Kind
	Help     string
	Required bool
	// Enum, if set, has the only values that a Text may have.
	Enum []string
	// Max, if set, is the most that a number may be.
	Max float64
	// Fields are the members of an Object.
	Fields []Param
}

// Schema returns the tool's input schema. It keeps to the part of JSON Schema that
// every client takes: no type arrays, no oneOf, and items on every array.
func (t Tool) Schema() json.RawMessage {
	data, _ := json.Marshal(objectSchema(t.Params)) // Plain data cannot fail.
	return data
}

func objectSchema(params []Param) map[string]any {
	properties := map[string]any{}
	schema := map[string]any{"type": "object", "properties": properties}
	var required []string
	for _, p := range params {
		property := map[string]any{"type": [...]string{"string", "boolean", "number", "integer", "integer", "array", "object", "object", ""}[p.Kind]}
		switch {
		case p.Kind == Scalar:
			delete(property, "type")
		case p.Kind == Texts:
			property["items"] = map[string]string{"type": "string"}
		case p.Kind == TextMap:
			property["additionalProperties"] = map[string]string{"type": "string"}
		case p.Fields != nil:
			property = objectSchema(p.Fields)
		case p.Enum != nil:
			property["enum"] = p.Enum
		}
		if p.Help != "" {
			property["description"] = p.Help
		}
		properties[p.Name] = property
		if p.Required {
			required = append(required, p.Name)
			schema["required"] = required
		}
	}
	return schema
}

// Arguments have been checked: each has its Param's type, or is absent.
type Arguments map[string]any

// Check returns a call's arguments, which come as decoded JSON. It refuses an unknown,
// missing or out-of-range argument by name. A null is an absent argument.
func (t Tool) Check(raw any) (Arguments, error) {
	if !t.IgnoresUnknown {
		return check("", t.Params, raw)
	}
	ignored := removeUnknown("", t.Params, raw)
	args, err := check("", t.Params, raw)
	if err != nil && ignored != nil {
		err = fmt.Errorf("%w; %w", err, errUnknown(ignored[0], t.Params))
	} else if ignored != nil {
		args[ignoredKey] = ignored
	}
	return args, err
}

// ignoredKey is no argument's name.
const ignoredKey = ""

// Ignored names the unknown arguments of a tool with IgnoresUnknown.
func (a Arguments) Ignored() []string { return a.List(ignoredKey) }

// removeUnknown deletes the members that params does not declare, at any depth, and names them.
func removeUnknown(prefix string, params []Param, raw any) (names []string) {
	given, _ := raw.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		i := slices.IndexFunc(params, func(p Param) bool { return p.Name == name })
		if i < 0 {
			names = append(names, prefix+name)
			delete(given, name)
		} else if params[i].Fields != nil {
			names = append(names, removeUnknown(prefix+name+".", params[i].Fields, given[name])...)
		}
	}
	return names
}

// check does that for one object, whose members' names start with prefix in errors.
func check(prefix string, params []Param, raw any) (Arguments, error) {
	given, ok := raw.(map[string]any)
	if !ok && raw != nil {
		return nil, fmt.Errorf("%sarguments must be an object", prefix)
	}
	args := make(Arguments, len(given))
	for name, value := range given {
		i := slices.IndexFunc(params, func(p Param) bool { return p.Name == name })
		if i < 0 {
			return nil, errUnknown(prefix+name, params)
		}
		if value == nil {
			continue
		}
		converted, err := params[i].convert(prefix+name, value)
		if err != nil {
			return nil, err
		}
		args[name] = converted
	}
	for _, p := range params {
		if p.Required && args[p.Name] == nil {
			return nil, fmt.Errorf("%s%s is needed", prefix, p.Name)
		}
	}
	return args, nil
}

func errUnknown(name string, params []Param) error {
	var names []string
	for _, p := range params {
		names = append(names, p.Name)
	}
	if names == nil {
		return fmt.Errorf("unknown argument %.80q: this tool takes none", name)
	}
	return fmt.Errorf("unknown argument %.80q: the arguments are %s", name, strings.Join(names, ", "))
}

// convert checks one value and gives it the Go type of its kind.
// It also takes a value written as JSON in a string, as some clients send it.
func (p Param) convert(name string, value any) (any, error) {
	if s, ok := value.(string); ok && p.Kind != Text {
		_ = json.Unmarshal([]byte(s), &value) // If this fails it stays a string, and is refused.
	}
	wrong := func(want string) (any, error) {
		shown, _ := json.Marshal(value)
		return nil, fmt.Errorf("%s must be %s, not %.60s", name, want, shown)
	}
	switch p.Kind {
	case Text, Scalar:
		s, ok := scalar(value)
		if !ok {
			return wrong("text")
		}
		if p.Enum != nil && !slices.Contains(p.Enum, s) {
			return wrong("one of " + strings.Join(p.Enum, ", "))
		}
		return s, nil
	case Flag:
		if _, ok := value.(bool); !ok {
			return wrong("true or false")
		}
	case Number, Count, Index:
		n, ok := value.(float64)
		least, most, what := 0.0, float64(config.MaxSeconds), "a number"
		if p.Kind != Number {
			most, what = 1<<53, "a whole number"
		}
		if p.Kind == Count {
			least = 1
		}
		if p.Max != 0 {
			most = p.Max
		}
		if !ok || n < least || (p.Kind != Number && n != math.Trunc(n)) {
			return wrong(fmt.Sprintf("%s from %.0f", what, least))
		} else if n > most {
			return wrong(fmt.Sprintf("at most %.0f", most))
		}
	case Texts:
		items, ok := value.([]any)
		list := make([]string, len(items))
		for i := 0; ok && i < len(items); i++ {
			list[i], ok = scalar(items[i])
		}
		if !ok {
			return wrong("a list of text")
		}
		return list, nil
	case TextMap:
		entries, ok := value.(map[string]any)
		var list []string
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			s, isText := scalar(entries[key])
			list, ok = append(list, key+"="+s), ok && isText && key != "" && !strings.Contains(key, "=")
		}
		if !ok {
			return wrong(`an object of names and text, such as {"NAME": "value"}`)
		}
		return list, nil
	case Object:
		entries, ok := value.(map[string]any)
		if !ok {
			return wrong("an object")
		}
		if p.Fields != nil {
			return check(name+".", p.Fields, entries)
		}
		return Arguments(entries), nil
	}
	return value, nil
}

// scalar returns a string, number or boolean as text.
func scalar(value any) (string, bool) {
	switch v := value.(type) {
	case string:
		return v, true
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case bool:
		return strconv.FormatBool(v), true
	}
	return "", false
}

// Get returns an argument, or fallback if it is absent.
func Get[T any](a Arguments, name string, fallback T) T {
	if value, ok := a[name].(T); ok {
		return value
	}
	return fallback
}

// Has reports whether the argument was given.
func (a Arguments) Has(name string) bool { return a[name] != nil }

// Text returns a Text, or "".
func (a Arguments) Text(name string) string { return Get(a, name, "") }

// Flag returns a Flag, or false.
func (a Arguments) Flag(name string) bool { return Get(a, name, false) }

// Int returns a Count or an Index, or 0.
func (a Arguments) Int(name string) int64 { return int64(Get(a, name, 0.0)) }

// List returns Texts, or a TextMap as NAME=VALUE, or nil.
func (a Arguments) List(name string) []string { return Get[[]string](a, name, nil) }

// Object returns an Object, or nil.
func (a Arguments) Object(name string) Arguments { return Get[Arguments](a, name, nil) }

// Seconds returns a Number of seconds, or fallback seconds, as a duration.
func (a Arguments) Seconds(name string, fallback float64) time.Duration {
	return time.Duration(math.Ceil(Get(a, name, fallback) * float64(time.Second)))
}
