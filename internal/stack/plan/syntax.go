package plan

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// syntaxError puts the parser's error for text in the form of the others.
func syntaxError(path, text string, err error) error {
	match := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line \d+: )?(unknown anchor '(.*)' referenced|.*)`).FindStringSubmatch(err.Error())
	cause, alias := match[1], match[2]
	at := position{path, faultyLine(text)}
	if alias != "" {
		return at.errorf("*%s has no &%[1]s above it", alias)
	}
	return at.errorf("not valid YAML: %s (check the indentation of this line and those above it, then look for a tab, a no-break space, or a missing quote or bracket)", cause)
}

// faultyLine returns the line at which text stops being YAML: the first with which the
// parser fails as it does on the whole. The line in the parser's own error is no help,
// because it is mostly where the enclosing block begins.
func faultyLine(text string) int {
	lines := slices.Collect(strings.Lines(text))
	whole := parserComplaint(lines)
	return 1 + sort.Search(len(lines)-1, func(last int) bool { return parserComplaint(lines[:last+1]) == whole })
}

// parserComplaint returns the text of the error that ends the parsing of lines, which is io.EOF for valid ones.
func parserComplaint(lines []string) string {
	// For a block that begins on the first line, the error would name the last, which varies.
	decoder := yaml.NewDecoder(strings.NewReader("\n" + strings.Join(lines, "")))
	for {
		if err := decoder.Decode(new(yaml.Node)); err != nil {
			return err.Error()
		}
	}
}
