package plan

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/compose-spec/compose-go/v2/dotenv"
)

// readProjectDotenv reads the .env in dir, if there is one. A folder of that name is
// somebody's virtual environment.
func readProjectDotenv(dir string, caller, overrides variables) (variables, error) {
	path := filepath.Join(dir, ".env")
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || (err == nil && info.IsDir()) {
		return variables{}, nil
	}
	return readDotenv(path, caller, overrides)
}

// dotenvStatement matches an assignment at the start of the text, with its comment and its
// line's end. The groups are the name, and the value if it is quoted or if it is not.
var dotenvStatement = sync.OnceValue(func() *regexp.Regexp {
	const (
		space  = `[\t\p{Zs}]`
		name   = `(?:export` + space + `+)?([\w.-]+)` + space + `*(?:=|:[\t ])`
		quoted = space + `*("(?:[^"\\]|\\(?s:.))*"|'[^']*')` + space + `*(?:#.*)?`
		bare   = `(?:` + space + `*([^\s\p{Zs}"'#].*?)|(#.*?))??(?:` + space + `+#.*|` + space + `*)`
	)
	return regexp.MustCompile(`\A` + space + `*` + name + `(?:` + quoted + `|` + bare + `)(?:\n|\z)`)
})

// readDotenv reads a file of variables. A reference in it is to one of overrides, or else to
// an earlier line, or else to the caller's environment.
//
// The library is given one assignment at a time. Given a whole file, it takes stray words for
// variables and some comments for values, and its errors quote the values.
func readDotenv(path string, caller, overrides variables) (variables, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	read, known := variables{}, layered(caller, overrides)
	budget := maxValue
	for at := (position{path, 1}); text != ""; {
		line, rest, _ := strings.Cut(text, "\n")
		if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
			text = rest
			at.line++
			continue
		}
		match := dotenvStatement().FindStringSubmatch(text)
		if match == nil {
			return nil, at.errorf("expected NAME=VALUE, with any quote closed and only a # comment after it")
		}
		name := match[1]
		value, err := dotenvValue(match[2]+match[3]+match[4], known, &budget)
		if err != nil {
			return nil, at.errorf("%s: %v", name, err)
		}
		read.set(name, value)
		if _, overridden := overrides.lookup(name); !overridden {
			known.set(name, value)
		}
		text = text[len(match[0]):]
		at.line += strings.Count(match[0], "\n")
	}
	return read, nil
}

// dotenvValue unquotes and expands a value. What references bring in is taken from budget.
func dotenvValue(written string, known variables, budget *int) (string, error) {
	if strings.HasPrefix(written, "'") {
		return written[1 : len(written)-1], nil
	}
	if strings.Count(written, "$") > maxReferences {
		return "", errors.New("the value has too many $: put it between single quotes")
	}
	if strings.HasPrefix(written, `"`) {
		written = protectBackslashes(written)
	}
	values, err := dotenv.UnmarshalWithLookup("value="+protectDollars(written, known), func(name string) (string, bool) {
		value, isSet := known.lookup(name)
		*budget -= len(value)
		if *budget < 0 {
			return "", true
		}
		return value, isSet
	})
	switch {
	case *budget < 0:
		return "", errors.New("references to variables add more than 1 MiB to this file")
	case err != nil:
		return "", errors.New("a ${…} is malformed, or requires a variable that is not set (single quotes keep a value as it is)")
	case strings.ContainsRune(values["value"], 0):
		return "", errors.New("a variable cannot hold a NUL")
	}
	return values["value"], nil
}

var backslashEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\.`) })

// protectBackslashes doubles each backslash in a double-quoted value, unless it begins an
// escape that most dotenv libraries know. The library has all of C's, which spoil a Windows path.
func protectBackslashes(written string) string {
	return backslashEscape().ReplaceAllStringFunc(written, func(escape string) string {
		if strings.ContainsAny(escape[1:], `nr"\$`) {
			return escape
		}
		return `\` + escape
	})
}

// protectDollars rewrites the dollars that the library would misread in its own escape, $$.
// It would halve a $$ and drop a $NAME that is not set, and either spoils a password.
func protectDollars(written string, known variables) string {
	return variableReference().ReplaceAllStringFunc(written, func(reference string) string {
		_, isSet := known.lookup(strings.Trim(reference, "${}"))
		switch {
		case reference == `\$`:
			return "$$"
		case reference == "$$":
			return "$$$$"
		case reference == `\\` || isSet:
			return reference
		case strings.HasPrefix(reference, "${"):
			return strings.TrimSuffix(reference, "}") + ":-}" // Without a default it logs a warning.
		}
		return "$" + reference
	})
}
