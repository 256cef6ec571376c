package plan

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/drone/envsubst"
)

// process-compose expands variables in a file's text and then parses it, so `{port: ${PORT}}`
// is valid, and a value with a quote or a colon can break the file. Here the YAML is parsed
// first and values stay text. To that end its punctuation inside ${…} is masked for the
// parser, by code points that Unicode reserves for a program's own use.
const (
	maskedPunctuation = "{}[],:#?"
	firstMask         = '\ufdd0'
)

func isMask(r rune) bool { return r >= firstMask && r < firstMask+rune(len(maskedPunctuation)) }

func maskReferences(text string) string {
	var masked strings.Builder
	for line := range strings.Lines(text) {
		for {
			start := strings.Index(line, "${")
			if start < 0 {
				break
			}
			length := referenceLength(line[start:])
			if length < 0 {
				break
			}
			masked.WriteString(line[:start])
			masked.WriteString(strings.Map(mask, line[start:start+length]))
			line = line[start+length:]
		}
		masked.WriteString(line)
	}
	return masked.String()
}

func mask(r rune) rune {
	if i := strings.IndexRune(maskedPunctuation, r); i >= 0 {
		return firstMask + rune(i)
	}
	return r
}

func unmask(r rune) rune {
	if isMask(r) {
		return rune(maskedPunctuation[r-firstMask])
	}
	return r
}

// referenceLength measures the ${…} that text starts with. It is -1 if that is not closed.
func referenceLength(text string) int {
	depth := 0
	for i := 0; i < len(text) && depth <= maxDepth; i++ {
		if strings.HasPrefix(text[i:], "${") {
			depth++
		} else if text[i] == '}' {
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

var (
	bareReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\A\$[A-Za-z_]\w*`) })
	// envsubst takes ${NAME:?…} and ${NAME:+…} for ${NAME:-…}.
	conditionalReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\$\{(\w+):([?+])(.*)\}`) })
	// The cost of these grows with the square of the text's length.
	patternReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\w+(?://|#|%)`) })

	errBadReference = errors.New("a ${…} is malformed or of a form that process-compose lacks (write $$ for a $ that is meant for the shell)")
	errTooLong      = errors.New("the value is longer than 1 MiB once expanded")
)

// expand replaces $$ and the references to variables in a value of a process-compose file.
// A $NAME without braces stays if it is not set. In a script it always stays, for the shell,
// which also knows the service's own variables.
func expand(text string, known variables, isScript bool) (string, error) {
	var expanded strings.Builder
	for expanded.Len() <= maxValue {
		start := strings.IndexByte(text, '$')
		if start < 0 {
			return expanded.String() + text, nil
		}
		expanded.WriteString(text[:start])
		text = text[start:]
		value, length := "$", 1
		switch {
		case strings.HasPrefix(text, "$$"):
			length = 2
		case strings.HasPrefix(text, "${"):
			length = referenceLength(text)
			if length < 0 {
				return "", errBadReference
			}
			var err error
			value, err = evaluate(text[:length], known, isScript)
			if err != nil {
				return "", err
			}
		case !isScript:
			reference := bareReference().FindString(text)
			if found, isSet := known.lookup(strings.TrimPrefix(reference, "$")); isSet && reference != "" {
				value, length = found, len(reference)
			}
		}
		expanded.WriteString(value)
		text = text[length:]
	}
	return "", errTooLong
}

// evaluate returns the value of one ${…}.
func evaluate(reference string, known variables, isScript bool) (value string, err error) {
	if match := conditionalReference().FindStringSubmatch(reference); match != nil {
		name, operator, word := match[1], match[2], match[3]
		switch {
		case match[0] != reference:
			return "", errBadReference
		case operator == "?" && known.get(name) == "":
			return "", fmt.Errorf("the variable %s is required: set it in .env or in the call", name)
		case operator == "+" && known.get(name) != "":
			return expand(word, known, isScript)
		}
		return known.get(name), nil
	}
	defer func() {
		if recover() != nil { // envsubst panics at a negative length, as in ${NAME:2:-1}.
			value, err = "", errBadReference
		}
	}()
	limit := maxValue
	switch len(patternReference().FindAllString(reference, 2)) {
	case 1:
		limit = maxMatched
	case 2:
		return "", errors.New("a ${…} that matches a pattern cannot hold another")
	}
	total := len(reference)
	value, err = envsubst.Eval(reference, func(name string) string {
		total += len(known.get(name))
		if total > limit {
			return ""
		}
		return known.get(name)
	})
	switch {
	case total > limit:
		return "", fmt.Errorf("a ${…} works on more than %d KiB of text", limit>>10)
	case err != nil:
		return "", errBadReference
	}
	return value, nil
}
