package diff

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/syntax"
	"github.com/paddock/paddock/internal/syntax/syntaxtest"
)

func compare(t testing.TB, language, before, after string, options Options) Result {
	t.Helper()
	return Compare(schemaOf(t, language), syntaxtest.Parse(t, language, before), syntaxtest.Parse(t, language, after), options)
}

func schemaOf(t testing.TB, name string) *syntax.Schema {
	t.Helper()
	language, err := syntax.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	schema, err := language.Schema()
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func outline(result Result) string {
	var lines []string
	for _, c := range result.Changes {
		line := string(c.Kind) + " " + c.Path
		if c.NewIdentity != "" && c.NewIdentity != c.Path {
			line += " > " + c.NewIdentity
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestChanges(t *testing.T) {
	const twoClasses = "class A:\n  def run(s): return %d\nclass B:\n  def run(s): return %d\n"
	const twoMethods = "package p\nfunc (a *A) Run() int { return %d }\nfunc (b B[T]) Run() int { return %d }\n"
	const overloads = "class A {\n%s\n%s\n}"
	const body = "(x):\n  y = scale(x, 2)\n  log(y, x)\n  return y + %d\n"
	for _, c := range []struct{ name, language, before, after, want string }{
		{"nothing", "python", "def f(): pass\n", "def f(): pass\n", ""},
		{"from an empty file", "python", "", "def f(): pass\n", "add function_definition:f"},
		{"the root is no declaration", "python", "def f(): return 1\n", "def f(): return 2\n", "modify function_definition:f"},
		{
			"the order of kinds", "javascript",
			"function old(a) { return a * 3 }\nfunction kept() {}\nfunction edited() { 1 }\nfunction gone() { stop() }\n",
			"function fresh(a) { return a * 3 }\n\nfunction kept() {}\nfunction edited() { 2 }\nfunction born(z) { throw z }\n",
			"add function_declaration:born; remove function_declaration:gone; move function_declaration:kept; " +
				"modify function_declaration:edited; rename function_declaration:old > fresh",
		},
		{
			"the first of two methods of one name", "python", fmt.Sprintf(twoClasses, 1, 2), fmt.Sprintf(twoClasses, 3, 2),
			"modify class_definition:A; modify function_definition:A.run",
		},
		{
			"a method leaves one class and an unrelated one joins another", "python",
			"class A:\n  def run(s): return 1\nclass B:\n  pass\n", "class A:\n  pass\nclass B:\n  def run(s): stop()\n",
			"add function_definition:B.run; remove function_definition:A.run; modify class_definition:A; modify class_definition:B",
		},
		{
			"a method moves to another class", "python",
			"class A:\n  def run(s): return 1\nclass B:\n  pass\n", "class A:\n  pass\nclass B:\n  def run(s): return 1\n",
			"modify class_definition:A; move function_definition:run; modify class_definition:B",
		},
		{"Go's receivers", "go", fmt.Sprintf(twoMethods, 1, 2), fmt.Sprintf(twoMethods, 1, 3), "modify method_declaration:B.Run"},
		{
			"overloads that change places", "java",
			fmt.Sprintf(overloads, "int f(int a) { return 1; }", "int f(long a) { return 2; }"),
			fmt.Sprintf(overloads, "int f(long a) { return 3; }", "int f(int a) { return 1; }"),
			"modify class_declaration:A; move method_declaration:A.f; modify method_declaration:A.f#2",
		},
		{
			"Ruby's classes", "ruby",
			"class A\n def run; 1; end\nend\nclass B\n def run; 2; end\nend\n", "class A\n def run; 3; end\nend\nclass B\n def run; 2; end\nend\n",
			"modify class:A; modify method:A.run",
		},
		{
			"Rust's impl blocks", "rust",
			"impl A { fn new() { 1 } }\nimpl B { fn new() { 2 } }", "impl A { fn new() { 1 } }\nimpl B { fn new() { 3 } }",
			"modify impl_item@2:0; modify function_item:B.new",
		},
		{
			"unrelated functions are no rename", "python", "def add(a, b): return a + b\n", "def mul(a, b): return a * b\n",
			"add function_definition:mul; remove function_definition:add",
		},
		{
			"renames follow content, not order", "python",
			"def a(): return 1\ndef b(): return b() - 2\n", "def c(): return c() - 2\ndef d(): return 1\n",
			"rename function_definition:a > d; rename function_definition:b > c",
		},
		{"a rename with an edit", "python", "def f" + fmt.Sprintf(body, 1), "def g" + fmt.Sprintf(body, 2), "rename function_definition:f > g"},
		{
			"a renamed class keeps its methods", "python", "class A:\n  def run(s): pass\n", "class B:\n  def run(s): pass\n",
			"rename class_definition:A > B",
		},
		{
			"nameless declarations that are pushed down", "python", "import os\nx = 1\n", "from a import b\nimport os\nx = 2\n",
			"add import_from_statement:b; move import_statement:os; modify assignment@2:0 > assignment@3:0",
		},
		{"other line ends", "python", "def f(a,\n b):\n  pass\n", "def f(a,\r\n b):\r\n  pass\r\n", ""},
		{"an item from another module", "python", "from a import c", "from b import c", "modify import_from_statement:c"},
		{"another import is no rename", "python", "import os", "import sys", "add import_statement:sys; remove import_statement:os"},
		{
			"another item from one module", "python", "from a import c", "from a import b, c",
			"modify import_from_statement:c > import_from_statement:b",
		},
		{
			"a C function's parameters", "c", "int *f(int a) { one(); }", "int *f(struct s *a) { return 0; }",
			"modify function_definition:*f(int a) > function_definition:*f(struct s *a)",
		},
		{
			"Julia's functions that change places", "julia", "function f(x) 1 end\nfunction g(x) 2 end", "function g(x) 3 end\nfunction f(y) 4 end",
			"modify function_definition@1:0 > function_definition@2:0; modify function_definition@2:0 > function_definition@1:0",
		},
		{"a keyword is no declaration", "python", "", "f(lambda: 1)\n", "add lambda@1:2"},
		{"a nameless declaration in one place", "javascript", "let a = 1", "let b = f()", "modify lexical_declaration@1:0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := outline(compare(t, c.language, c.before, c.after, Options{})); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestEachGrammarsOwnDeclarations(t *testing.T) {
	for _, c := range []struct{ language, source, want string }{
		{"go", "package p\ntype A [1]int\nconst c = 1", "modify type_spec:A; modify const_spec:c"},
		{"c", "struct s { int a[1]; };\n#define X 1\n", "modify struct_specifier:s; modify preproc_def:X"},
		{"java", "enum E { A(1) }", "modify enum_declaration:E"},
		{"javascript", "function* g() { yield 1 }", "modify generator_function_declaration:g"},
		{"rust", "const C: u8 = 1;", "modify const_item:C"},
		{"haskell", "f :: a -> b\nf x = 1\n", "modify function:f"},
	} {
		if got := outline(compare(t, c.language, c.source, strings.ReplaceAll(c.source, "1", "2"), Options{})); got != c.want {
			t.Errorf("%s: got %s, want %s", c.language, got, c.want)
		}
	}
	for language, types := range ownTypes {
		schema := schemaOf(t, language)
		for nodeType := range strings.FieldsSeq(types) {
			if !schema.CanOccur(nodeType) {
				t.Errorf("%s has no %s", language, nodeType)
			}
		}
	}
}

func TestAChangedDecoratorIsInTheValues(t *testing.T) {
	got := compare(t, "python", "@a\ndef f(): pass", "@b\ndef f(): pass", Options{})
	if outline(got) != "modify function_definition:f" || got.Changes[0].NewValue != "@b\ndef f(): pass" {
		t.Errorf("got %+v", got)
	}
}

func TestEveryFieldOfAChange(t *testing.T) {
	got := compare(t, "python", "def f(): a(1, 2, 3, 4)\ndef same(): pass\n", "def new(x): 7\ndef g(): a(1, 2, 3, 5)\ndef alike(): pass\n", Options{})
	const function = "function_definition"
	want := Result{Summary: map[Kind]int{Add: 1, Rename: 2}, Changes: []Change{
		{
			Kind: Add, NodeType: function, Path: function + ":new", NewIdentity: function + ":new", NewLocation: &Location{1, 0},
			NodeInfo: &NodeInfo{function, 1, 1, "def new(x): 7", map[string]string{"identifier": "new", "parameters": "(x)", "body": "7"}},
		},
		{
			Kind: Rename, NodeType: function, Path: function + ":f", OldIdentity: "f", NewIdentity: "g",
			OldValue: "def f(): a(1, 2, 3, 4)", NewValue: "def g(): a(1, 2, 3, 5)", OldLocation: &Location{1, 0}, NewLocation: &Location{2, 0},
		},
		{
			Kind: Rename, NodeType: function, Path: function + ":same", OldIdentity: "same", NewIdentity: "alike",
			OldLocation: &Location{2, 0}, NewLocation: &Location{3, 0},
		},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestValuesAreCutBetweenCharacters(t *testing.T) {
	long := "x = '" + strings.Repeat("🌲", 200) + "'"
	for fullText, want := range map[bool]string{false: "x = '" + strings.Repeat("🌲", 95) + "...", true: long} {
		if got := compare(t, "python", "x = 1", long, Options{FullText: fullText}).Changes[0].NewValue; got != want {
			t.Errorf("with FullText %v, got %q", fullText, got)
		}
	}
}

// functions returns a file of count functions, which the format makes from their numbers.
func functions(count int, format string) string {
	var source strings.Builder
	for i := range count {
		fmt.Fprintf(&source, format, i)
	}
	return source.String()
}

func TestMoreRenamesThanTheSearchIsWide(t *testing.T) {
	const count = 2 * searchWidth
	before := functions(count, "def old%[1]d(): return f(a%[1]d, b%[1]d, c%[1]d, 0)\n")
	after := functions(count, "def new%[1]d(): return f(a%[1]d, b%[1]d, c%[1]d, 1)\n")
	result := compare(t, "python", before, after, Options{})
	if len(result.Changes) != count {
		t.Fatalf("got %v", result.Summary)
	}
	for i, c := range result.Changes {
		if c.OldIdentity != fmt.Sprint("old", i) || c.NewIdentity != fmt.Sprint("new", i) {
			t.Fatalf("change %d is %+v", i, c)
		}
	}
}

// BenchmarkNothingInCommon is the worst case for pairing. Its time should grow as its size does.
func BenchmarkNothingInCommon(b *testing.B) {
	for _, count := range []int{2000, 20000} {
		before := syntaxtest.Parse(b, "python", functions(count, "def old%[1]d(): return f(a%[1]d)\n"))
		after := syntaxtest.Parse(b, "python", functions(count, "def new%[1]d(): yield b%[1]d + 1\n"))
		schema := schemaOf(b, "python")
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				Compare(schema, before, after, Options{})
			}
		})
	}
}
