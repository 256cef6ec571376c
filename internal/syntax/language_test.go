package syntax_test

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/syntax"
	"github.com/paddock/paddock/internal/syntax/syntaxtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func texts(nodes iter.Seq[syntax.Node]) (all []string) {
	for node := range nodes {
		all = append(all, node.Text())
	}
	return all
}

// The samples use what a grammar's hand-written scanner reads, such as layout and heredocs.
func TestEveryLanguageParsesItsSample(t *testing.T) {
	t.Parallel()
	samples := map[string]struct {
		nodeType, text string // of one node in the tree
		functions      string // their identities
		dependencies   int
	}{
		"agda":              {"data_name", "Count", "", 0},
		"bash":              {"heredoc_start", "END", "feed", 0},
		"c":                 {"binary_expression", "bales * 2", "feed(int bales)", 1},
		"cpp":               {"raw_string_content", `a "raw" note`, "feed(T bales)", 1},
		"csharp":            {"interpolation", "{Twice()}", "Feed,Twice", 1},
		"css":               {"declaration", "margin: 0 2px;", "", 0},
		"embedded-template": {"output_directive", "<%= pony.name %>", "", 0},
		"go":                {"pointer_type", "*Barn", "Feed,Close", 1},
		"haskell":           {"bind", "twice = bales * 2", "", 0},
		"html":              {"raw_text", "feed(1 < 2)", "", 0},
		"java":              {"generic_type", "List<String>", "feed", 1},
		"javascript":        {"template_substitution", "${pony}", "feed,close,", 1},
		"jsdoc":             {"tag_name", "@param", "", 0},
		"json":              {"pair", `"open": true`, "", 0},
		"julia":             {"block_comment", "#= enough =#", "", 0},
		"ocaml":             {"quoted_string", "{x|raw|x}", "", 0},
		"php":               {"heredoc_start", "END", "feed,close", 1},
		"python":            {"interpolation", "{pony!r}", "feed,label", 2},
		"ql":                {"string", `"is hungry"`, "", 0},
		"ruby":              {"interpolation", "#{pony}", "open,feed", 1},
		"rust":              {"raw_string_literal", `r#"a "raw" note"#`, "feed", 1},
		"scala":             {"interpolation", "$bales", "", 0},
		"swift":             {"nil_coalescing_expression", `pony ?? "all"`, "", 0},
		"toml":              {"local_date", "2020-05-01", "", 0},
		"tsq":               {"capture", "@name", "", 0},
		"tsx":               {"jsx_expression", "{props.pony}", "", 0},
		"typescript":        {"type_assertion", "<Hay>{}", "feed", 2},
		"verilog":           {"edge_identifier", "posedge", "", 0},
	}
	if got := len(syntax.Languages()); got != len(samples) {
		t.Errorf("there are %d languages and %d samples", got, len(samples))
	}
	for name, want := range samples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			language := must(syntax.Lookup(name))
			schema := must(language.Schema())
			tree := syntaxtest.Parse(t, name, string(must(os.ReadFile(filepath.Join("testdata", name+".txt")))))
			root := tree.Root()
			if tree.HasErrors() {
				t.Errorf("the tree has errors: %q", texts(root.Find("ERROR")))
			}
			if got := texts(root.Find(want.nodeType)); !slices.Contains(got, want.text) {
				t.Errorf("the nodes of type %s are %q, want one %q", want.nodeType, got, want.text)
			}
			var functions []string
			for function := range root.Find(language.Functions...) {
				identity, _ := schema.Identity(function)
				functions = append(functions, identity)
			}
			if got := strings.Join(functions, ","); got != want.functions {
				t.Errorf("the functions are %q, want %q", got, want.functions)
			}
			if got := texts(root.Find(language.Dependencies...)); len(got) != want.dependencies {
				t.Errorf("the dependencies are %q, want %d", got, want.dependencies)
			}
			for _, listed := range slices.Concat(language.Functions, language.Dependencies, []string{root.Type()}) {
				if _, ok := schema.Type(listed); !ok {
					t.Errorf("the schema has no type %s", listed)
				}
			}
		})
	}
}

func TestLookup(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"Python": "python", "C-Sharp": "csharp"} {
		if got := must(syntax.Lookup(name)).Name; got != want {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
	for _, name := range []string{"cobol", "runtime", "", "../go"} {
		if _, err := syntax.Lookup(name); err == nil || !strings.Contains(err.Error(), "agda, bash, c,") {
			t.Errorf("%q gives %v, want a list of the languages", name, err)
		}
	}
}
