package syntax_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"golang.org/x/text/encoding/unicode"

	"github.com/paddock/paddock/internal/syntax"
	"github.com/paddock/paddock/internal/syntax/syntaxtest"
)

func TestPositionsCountUTF16(t *testing.T) {
	t.Parallel()
	// The rows are 27 bytes long, so the index's checkpoints fall inside characters too.
	source := "[" + strings.Repeat(`"é漢😀", {"😀": 1}, `, 70) + "\r\n" + strings.Repeat("\"😀\",\n", 20) + "2]"
	units := func(text string) []uint16 { return utf16.Encode([]rune(text)) }
	all := units(source)
	root := syntaxtest.Parse(t, "json", source).Root()
	for node := range root.Walk() {
		if got := string(utf16.Decode(all[node.Start().Offset:node.End().Offset])); got != node.Text() {
			t.Fatalf("the offsets of %q select %q", node.Text(), got)
		}
		for _, got := range []syntax.Position{node.Start(), node.End()} {
			lines := strings.Split(string(utf16.Decode(all[:got.Offset])), "\n")
			if got.Line != len(lines) || got.Column != len(units(lines[len(lines)-1])) {
				t.Fatalf("%q is at %+v, after %q", node.Text(), got, lines)
			}
		}
	}
	if got := root.End(); got != (syntax.Position{Line: 22, Column: 2, Offset: len(all)}) {
		t.Errorf("the root ends at %+v", got)
	}
}

func TestBrokenSourcesGiveTrees(t *testing.T) {
	t.Parallel()
	tree := syntaxtest.Parse(t, "python", "def a(): pass\n$ \x00 ?\ndef b(): pass\n")
	if errs := texts(tree.Root().Find("ERROR")); !tree.HasErrors() || len(errs) == 0 {
		t.Errorf("HasErrors is %t, and the errors are %q", tree.HasErrors(), errs)
	}
	if got := texts(tree.Root().Find("function_definition")); len(got) != 2 {
		t.Errorf("the functions are %q", got)
	}
	tree = syntaxtest.Parse(t, "c", "int a = 1")
	if ends := slices.Collect(tree.Root().Find(";")); !tree.HasErrors() || len(ends) != 1 || !ends[0].Missing() {
		t.Error("the semicolon is not reported as missing")
	}
	if tree = syntaxtest.Parse(t, "python", ""); tree.HasErrors() || tree.Root().Type() != "module" {
		t.Error("an empty source is not an empty module")
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	parser := compiledParser("json")
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for _, c := range []struct {
		name, source string
		want         error
	}{
		{"too large", strings.Repeat(" ", syntax.MaxSize+1), syntax.ErrTooLarge},
		{"a level too deep", nested(syntax.MaxDepth), syntax.ErrTooDeep},
		{"never closed", strings.Repeat("[", syntax.MaxSize), syntax.ErrTooDeep},
		{"too complex", "[" + strings.Repeat("1,", syntax.MaxSize/2-2) + "1]", syntax.ErrTooComplex},
		{"many tokens in a string", `["` + strings.Repeat("1,", 2<<20) + `"]`, nil},
		{"binary", strings.Repeat("\x00\uFFFD", syntax.MaxSize/3), syntax.ErrBinary},
		{"a little binary", strings.Repeat("\x00\uFFFD", 2000), nil},
		{"deepest", nested(syntax.MaxDepth - 1), nil},
		{"long", "[" + strings.Repeat("1,", 20*syntax.MaxDepth) + "1]", nil},
		{"many comments", "[" + strings.Repeat("//\n", 40*syntax.MaxDepth) + "1]", nil},
	} {
		if _, err := parser.Parse(t.Context(), c.source); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, err, c.want)
		}
	}
	// Parsed to its end, this would run out of memory instead.
	chain := strings.Repeat("1+", syntax.MaxSize/2-1) + "1"
	if _, err := compiledParser("python").Parse(t.Context(), chain); !errors.Is(err, syntax.ErrTooDeep) {
		t.Errorf("a long sum gives %v", err)
	}
	if _, err := parser.Parse(t.Context(), strings.Repeat(`{"a":`, 2<<20)); !errors.Is(err, syntax.ErrTooDeep) {
		t.Errorf("objects that are both too deep and too many give %v", err)
	}
}

func TestHTMLHasALowerLimitOfDepth(t *testing.T) {
	t.Parallel()
	_, err := syntaxtest.Parser(t, "html").Parse(t.Context(), strings.Repeat("<b>", 520)+strings.Repeat("</b>", 520))
	if !errors.Is(err, syntax.ErrTooDeep) || !strings.Contains(err.Error(), "512 levels") {
		t.Errorf("got %v", err)
	}
}

func TestCarriageReturnsAloneEndLines(t *testing.T) {
	t.Parallel()
	tree := syntaxtest.Parse(t, "python", "# note\rdef f():\r  pass\r")
	found := slices.Collect(tree.Root().Find("function_definition"))
	if len(found) != 1 || found[0].Text() != "def f():\r  pass" || found[0].End() != (syntax.Position{Line: 3, Column: 6, Offset: 22}) {
		t.Errorf("got %q", texts(slices.Values(found)))
	}
}

func TestReadSource(t *testing.T) {
	t.Parallel()
	const text = "é = '😀'\r\nx"
	encode := func(order unicode.Endianness) string {
		return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text))
	}
	for saved, want := range map[string]string{
		"":                           "",
		text:                         text,
		"\uFEFF" + text:              text,
		encode(unicode.LittleEndian): text,
		encode(unicode.BigEndian):    text,
		"caf\xe9 = 1":                "caf\uFFFD = 1",
		"\uFEFFcaf\xe9 = 1":          "caf\uFFFD = 1",
	} {
		if got, err := syntax.ReadSource(strings.NewReader(saved)); err != nil || got != want {
			t.Errorf("%q reads as %q, %v", saved, got, err)
		}
	}
	large := strings.NewReader(strings.Repeat("x", syntax.MaxSize+100))
	if _, err := syntax.ReadSource(large); !errors.Is(err, syntax.ErrTooLarge) || large.Len() == 0 {
		t.Errorf("a large source gives %v, with %d bytes unread", err, large.Len())
	}
}
