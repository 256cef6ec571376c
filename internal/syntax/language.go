// Package syntax parses source code with tree-sitter's grammars, without cgo.
//
// Each grammar is compiled, with tree-sitter's runtime and wasm/bridge.c, into a WebAssembly
// module that is embedded here and run by wazero. [Lookup] gives a [Language], whose [Parser]
// turns the text from [ReadSource] into a [Tree]. A [Schema] says which fields each type of
// node has, and so which child is its name, its body and so on.
//
// The grammars weigh megabytes, so only paddock-syntax imports this package.
package syntax

import (
	"compress/gzip"
	"embed"
	"fmt"
	"io"
	"path"
	"strings"
)

//go:embed third_party/packages.txt third_party/*/*.gz
var grammarFiles embed.FS

// A Language is one of the embedded grammars.
type Language struct {
	Name string `json:"name"`
	// Package and Version name the npm package that the grammar was built from.
	Package string `json:"package"`
	Version string `json:"version"`
	// Functions and Dependencies are the types of node that define a function and that import
	// other code. They are LoraxMod's lists, and are empty for a language that has none there.
	Functions    []string `json:"functions"`
	Dependencies []string `json:"dependencies"`
}

var functionTypes = map[string]string{
	"bash":       "function_definition",
	"c":          "function_definition",
	"cpp":        "function_definition",
	"csharp":     "method_declaration local_function_statement",
	"go":         "function_declaration method_declaration",
	"java":       "method_declaration",
	"javascript": "function_declaration function_expression arrow_function method_definition",
	"php":        "function_definition method_declaration",
	"python":     "function_definition",
	"ruby":       "method singleton_method",
	"rust":       "function_item",
	"typescript": "function_declaration function_expression arrow_function method_definition",
}

var dependencyTypes = map[string]string{
	"c":          "preproc_include",
	"cpp":        "preproc_include",
	"csharp":     "using_directive",
	"go":         "import_declaration",
	"java":       "import_declaration",
	"javascript": "import_statement export_statement",
	"php":        "require_expression include_expression",
	"python":     "import_statement import_from_statement",
	"ruby":       "call",
	"rust":       "use_declaration",
	"typescript": "import_statement export_statement",
}

// Languages returns every language, in the order of their names.
func Languages() []*Language {
	packages, _ := grammarFiles.ReadFile("third_party/packages.txt") // It is embedded.
	var languages []*Language
	for line := range strings.Lines(string(packages)) {
		words := strings.Fields(line)
		name := words[0]
		if name == "runtime" {
			continue
		}
		languages = append(languages, &Language{
			Name: name, Package: words[1], Version: words[2],
			Functions:    strings.Fields(functionTypes[name]),
			Dependencies: strings.Fields(dependencyTypes[name]),
		})
	}
	return languages
}

// Lookup returns the language of that name, in any case. It also knows C# by its grammar's name.
func Lookup(name string) (*Language, error) {
	if strings.EqualFold(name, "c-sharp") {
		name = "csharp"
	}
	var names []string
	for _, language := range Languages() {
		if strings.EqualFold(language.Name, name) {
			return language, nil
		}
		names = append(names, language.Name)
	}
	return nil, fmt.Errorf("unknown language %q (the languages are %s)", name, strings.Join(names, ", "))
}

// Schema returns the schema that came with the grammar.
func (l *Language) Schema() (*Schema, error) {
	file, err := l.open("node-types.json.gz")
	if err != nil {
		return nil, err
	}
	return ReadSchema(file)
}

// open gives the uncompressed contents of one of the grammar's files.
func (l *Language) open(name string) (io.Reader, error) {
	file, err := grammarFiles.Open(path.Join("third_party", l.Name, name))
	if err != nil {
		return nil, err
	}
	return gzip.NewReader(file)
}
