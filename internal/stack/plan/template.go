package plan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"
	"text/template/parse"
)

const templateEscape = `(write {{"{{"}} for braces that are meant for the program)`

// render fills in a Go template from a file's vars. The library's errors are not passed on,
// because they quote the text, in which variables have been expanded.
func render(text string, vars map[string]any) (string, error) {
	parsed, err := template.New("").Funcs(template.FuncMap{"printf": boundedPrintf}).Parse(text)
	if err != nil {
		return "", errors.New("a {{…}} is not a valid template " + templateEscape)
	}
	if len(parsed.Templates()) > 1 || !isBounded(parsed.Root) {
		return "", errors.New("a {{…}} may use only vars, if, with, printf, index, slice, len, comparisons and logic " + templateEscape)
	}
	var rendered boundedText
	err = parsed.Execute(&rendered, vars)
	if errors.Is(err, errTooLong) {
		return "", errTooLong
	}
	if err != nil || strings.Contains(rendered.String(), "<no value>") {
		return "", errors.New("a {{…}} uses a name that is not in vars, or a value of the wrong type " + templateEscape)
	}
	return rendered.String(), nil
}

// isBounded reports whether a template is free of loops and of functions that could fill memory.
func isBounded(n parse.Node) bool {
	switch n := n.(type) {
	case *parse.RangeNode, *parse.TemplateNode:
		return false
	case *parse.IdentifierNode:
		return slices.Contains(strings.Fields("and or not eq ne lt le gt ge len index slice printf"), n.Ident)
	case *parse.ListNode:
		return n == nil || allBounded(n.Nodes...)
	case *parse.ActionNode:
		return isBounded(n.Pipe)
	case *parse.PipeNode:
		return allBounded(n.Cmds...)
	case *parse.CommandNode:
		return allBounded(n.Args...)
	case *parse.ChainNode:
		return isBounded(n.Node)
	case *parse.IfNode:
		return allBounded[parse.Node](n.Pipe, n.List, n.ElseList)
	case *parse.WithNode:
		return allBounded[parse.Node](n.Pipe, n.List, n.ElseList)
	}
	return true
}

func allBounded[T parse.Node](nodes ...T) bool {
	return !slices.ContainsFunc(nodes, func(n T) bool { return !isBounded(n) })
}

func boundedPrintf(format string, args ...any) (string, error) {
	if strings.Count(format, "%") > 20 {
		return "", errTooLong
	}
	text := fmt.Sprintf(format, args...)
	switch {
	case len(text) > maxValue>>4:
		return "", errTooLong
	case slices.Contains(args, nil) || strings.Contains(text, "%!"):
		return "", errors.New("the arguments do not suit the format")
	}
	return text, nil
}

// boundedText is a writer that takes at most maxValue bytes.
type boundedText struct{ strings.Builder }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.Len()+len(p) > maxValue {
		return 0, errTooLong
	}
	return b.Builder.Write(p)
}

var templateField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{-?\s*\.(\w+)`) })

// mentionsVar reports whether text has a template that starts with one of vars.
func mentionsVar(text string, vars map[string]any) bool {
	return slices.ContainsFunc(templateField().FindAllStringSubmatch(text, -1), func(match []string) bool {
		_, defined := vars[match[1]]
		return defined
	})
}
