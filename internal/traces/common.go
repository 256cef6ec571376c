package traces

import (
	"regexp"
	"sync"
)

// Common returns the syntaxes of the widespread runtimes, for output whose language is not
// known. Their patterns are narrower than a preset's, since any text may meet them.
var Common = sync.OnceValue(func() []*Syntax {
	var syntaxes []*Syntax
	for _, row := range commonSyntaxes {
		syntax := &Syntax{mark: row.mark, frame: regexp.MustCompile(row.frame), library: regexp.MustCompile(row.library)}
		if row.detail != "" {
			syntax.detail = regexp.MustCompile(row.detail)
		}
		syntaxes = append(syntaxes, syntax)
	}
	return syntaxes
})

// commonSyntaxes has the fields of a Syntax for each family of runtimes.
var commonSyntaxes = []struct{ mark, frame, detail, library string }{
	{ // Python
		mark:    `File "`,
		frame:   `^\s+File ".*", line \d+`,
		detail:  `^    `,
		library: `(?:site|dist)-packages|[/\\]lib[/\\]python\d|\\Lib\\|"<frozen `,
	},
	{ // Rust. It comes before Node, because its details look like Node's frames.
		mark:    "::",
		frame:   `^ +\d+: +(?:0x[0-9a-f]+ - .*|[<\w]\S*(?: as \S+)?::.*|main|rust_begin_unwind|_\w+|<unknown>)$`,
		detail:  `^ +at `,
		library: `/rustc/|[/\\]\.cargo[/\\]|\d: +(?:0x\w+ - )?(?:<?(?:std|core|alloc|test|tokio)::|rust_begin_unwind|_|<unknown>)`,
	},
	{ // Node, the JVM and .NET
		mark:   "at ",
		frame:  `^\s+at \S.*(?:\)|:\d+:\d+|:line \d+)(?: \{| ~?\[.*\])?$`,
		detail: `^\s*--- End of .* ---$`,
		library: `node_modules|[( ]node:|\(<anonymous>\)|at (?:\S*/)?(?:javax?|jakarta|jdk|sun|com\.sun|kotlinx?|scala|groovy|clojure|reactor|io\.netty|` +
			`org\.(?:junit|testng|apache|springframework|gradle|hibernate|eclipse|mockito|codehaus)|System|Microsoft|Xunit|NUnit)\.`,
	},
	{ // Ruby, and RSpec
		mark:    ":in ",
		frame:   `^\s*(?:(?:\d+: )?from|#) \S.*:\d+:in `,
		library: `/gems/|/lib/ruby/|<internal:`,
	},
	{ // Go
		mark:    ".go:",
		frame:   `^(?:(?:panic|[\w./%-]+\.[\w.*()\[\]-]+)\((?:(?:0x|\{|\.\.\.).*)?\)|created by [\w./%-]+\.\S+(?: in goroutine \d+)?)$`,
		detail:  `^\t\S.*:\d+`,
		library: `/pkg/mod/|/vendor/|/go[\w.@-]*/src/[a-z0-9]+/|^(?:created by )?(?:panic\(|runtime[./]|testing\.|reflect\.|net/http\.)`,
	},
}
