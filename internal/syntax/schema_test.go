package syntax_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/syntax"
	"github.com/paddock/paddock/internal/syntax/syntaxtest"
)

func TestExtract(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ language, source, nodeType, want string }{
		{"python", "def f(a) -> int: pass", "function_definition", "identifier=f|body=pass|parameters=(a)|type=int"},
		{"python", "def f(): pass", "function_definition", "identifier=f|body=pass|parameters=()"},
		{"python", "a += 1", "augmented_assignment", "target=a|operator=+="},
		// The field comes from a hidden rule, and holds several nodes.
		{"python", "from a import b, c", "import_from_statement", "identifier=b"},
		// The first field that the type declares counts, not the first that the node has.
		{"c", "int f(void) { if (a) b; else c; }", "if_statement", "condition=(a)|body=b;"},
		{"javascript", "f(1)", "call_expression", "callable=f|parameters=(1)"},
		{"javascript", "import 'a'", "import_statement", "value='a'"},
	} {
		schema := must(must(syntax.Lookup(c.language)).Schema())
		node := slices.Collect(syntaxtest.Parse(t, c.language, c.source).Root().Find(c.nodeType))[0]
		var got []string
		for _, extraction := range schema.Extract(node) {
			got = append(got, extraction.Role+"="+extraction.Node.Text())
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s: got %q, want %s", c.source, got, c.want)
		}
	}
}

func TestBadSchemasAreRefused(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", "[", `{"name": "a package"}`, "[1]", `[{"type": "a", "fields": []}]`} {
		if _, err := syntax.ReadSchema(strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), "not a node-types.json") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
