// Package digest finds the diagnostics in a tool's output and summarises them.
//
// It owns the pattern table. A line passes through a literal prefilter, then
// the few patterns that could match it; what they find is completed from the
// neighbouring lines, and grouped by code and similarity. A ring of recent lines
// gives each group the lines that explain it. A summary ranks all of these by
// their worth, and takes the best that fit.
// Time is linear in the log's size and memory is bounded.
package digest

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"regexp/syntax"
	"sync"
)

//go:embed patterns.json
var tableJSON string

// TableJSON returns the built-in pattern table: a JSON array, in the order in
// which patterns are tried. Its expressions are valid in Go and in .NET.
func TableJSON() []byte { return []byte(tableJSON) }

// Pattern recognises one kind of diagnostic.
type Pattern struct {
	Name string `json:"name"`
	// Regex is matched against one line. The named groups file, line, col,
	// severity, code and message are used where present.
	Regex string `json:"regex"`
	// Severity is error, warning or info; empty means error.
	Severity    string `json:"severity"`
	Category    string `json:"category"`
	Description string `json:"description"`
}

// Check reports what is wrong with a user's pattern, if anything.
func (p Pattern) Check() error {
	switch p.Severity {
	case "", "error", "warning", "info":
	default:
		return fmt.Errorf("pattern %q: severity %q is not one of error, warning, info", p.Name, p.Severity)
	}
	if p.Regex == "" {
		return fmt.Errorf("pattern %q: regex is empty and would match every line; give the text to look for", p.Name)
	}
	if _, err := syntax.Parse(p.Regex, syntax.Perl); err != nil {
		return fmt.Errorf("pattern %q: %w (the syntax is RE2, without lookaround or backreferences)", p.Name, err)
	}
	return nil
}

// entry is a row of the table: a pattern, and hints on how to read its finds.
type entry struct {
	Pattern
	isUsers bool
	// Detail matches a following line that adds the message or the location.
	Detail string `json:"detail"`
	// Consequence matches those of the pattern's lines that only report that
	// something else failed, such as make's "Error 1".
	Consequence string `json:"consequence"`
	// Ignore matches those that say nothing, such as Maven's advice.
	Ignore string `json:"ignore"`
	// Until matches the line that ends a finding's block, for a tool that does
	// not indent the block.
	Until string `json:"until"`
	// Explain matches the lines of the block that tell the most.
	Explain string `json:"explain"`
	// Heading is set where the message is the first line of the block that Explain matches.
	Heading bool `json:"heading"`
	// Recap is set where the line may repeat a test's failure that a heading has reported.
	Recap bool `json:"recap"`
	// Above is set where the message comes before the pattern's line.
	Above bool `json:"above"`
	// NeedsFile is set where a line is only a diagnostic once a file is named.
	NeedsFile bool `json:"needsFile"`
	// NeedsDetail is set where it is only one once Detail has matched.
	NeedsDetail bool `json:"needsDetail"`
	// UnderFile is set where the tool names the file once, as a heading.
	UnderFile bool `json:"underFile"`
	// Fallback is set for patterns that know no tool in particular.
	Fallback bool `json:"fallback"`
	// Loose is set where a match may be harmless, and ranks below other errors.
	Loose bool `json:"loose"`
}

func builtins() []entry {
	var table []entry
	if err := json.Unmarshal(TableJSON(), &table); err != nil {
		panic("digest: the embedded table is damaged: " + err.Error())
	}
	return table
}

// rule is an entry whose expressions compile when a line first needs them.
type rule struct {
	entry
	index                               int
	main, detail                        func() *expression
	consequence, ignore, until, explain func() *hint
}

func compileLazily(source string) func() *expression {
	return sync.OnceValue(func() *expression { return compile(source) })
}
