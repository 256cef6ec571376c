package replmcp

import (
	"context"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// longLine is the length from which a line editor takes noticeably long to echo a line.
const longLine = 1000

// A language tells whole code from the first part of a block. Whole code can be evaluated in
// one piece, which spares it what a line editor does to tabs, empty lines and indents. A part
// must be typed, or the lines after it would run outside their block.
type language struct {
	// parser reads code, runs none of it, and succeeds in silence if the code is whole.
	parser []string
	// before and after enclose the code, since the end of the input would close a here-document.
	before, after string
	// untypable matches a single line that is better evaluated than typed.
	untypable string
	// syntaxError and exception match the REPL's reports of them. Only an interpreter has exceptions.
	syntaxError, exception string
	// header matches a line that begins a block which has no end of its own.
	header string
	// setsOwnIndent matches a line that the editor's automatic indent would spoil.
	setsOwnIndent string
	// quotesTabs means that the editor takes a tab for completion anywhere, unless it is quoted.
	quotesTabs bool
}

// languageOf takes a preset's name or a type. An unknown one has no parser, so its code is typed.
func languageOf(name string) language {
	switch name {
	case "python", "ipython":
		// IPython's magics and shell escapes count as statements.
		const parse = `import ast, re, sys; ast.parse(re.sub(rb"(?m)^([ \t]*)[%!][%\w].*", rb"\1pass", sys.stdin.buffer.read()))`
		return language{
			parser:      []string{"python3", "-I", "-S", "-W", "ignore", "-c", parse},
			untypable:   `\t|^(for|while|with|def|class|async) `,
			syntaxError: `(?m)^(Syntax|Indentation|Tab)Error: `, exception: `Traceback \(most recent call last\)`,
			header:        `^(if|elif|else|try|except|finally|for|while|with|def|class|async)\b|^match\b.*:`,
			setsOwnIndent: `^(\s+\S|(elif|else|except|finally)\b)`,
		}
	case "pry", "irb", "rails_console", "rails_console_production":
		return language{
			parser: []string{"ruby", "--disable-gems", "-W0", "-Ku", "-c"}, untypable: `\t`,
			syntaxError: `(?m)^SyntaxError: |\(SyntaxError\)$`, exception: `(?m)^\S+:\d+:in .*\([A-Z][\w:]*\)$|^from \S+:\d+:in `,
		}
	case "node":
		const parse = `(async () => {}).constructor(require("fs").readFileSync(0, "utf8"))`
		return language{parser: []string{"node", "-e", parse}, untypable: `\t`, syntaxError: `(?m)^Uncaught:?\sSyntaxError: `, exception: `(?m)^Uncaught\b`}
	case "bash", "zsh":
		// Zsh's own parser takes a dangling && for whole code. What only it can parse is typed.
		return language{
			parser: []string{"bash", "-O", "extglob", "-n"}, before: "{\n", after: "}\n", untypable: `\t`,
			syntaxError: `(?m)^-?(bash|zsh): (syntax error|parse error|.*event not found)`, quotesTabs: true,
		}
	}
	return language{}
}

// raises reports whether a command that fails has raised an exception.
func (l language) raises() bool { return l.exception != "" }

// isWhole is false in any doubt, as when the parser is not installed.
func (l language) isWhole(ctx context.Context, code string) bool {
	code = strings.TrimRight(strings.ReplaceAll(code, "\r\n", "\n"), "\n")
	if l.parser == nil || strings.HasSuffix(code, `\`) {
		return false
	}
	var complaints strings.Builder
	parser := exec.CommandContext(ctx, l.parser[0], l.parser[1:]...)
	parser.Stdin = strings.NewReader(l.before + code + "\n" + l.after)
	parser.Stderr = &complaints
	return parser.Run() == nil && complaints.Len() == 0
}

// typesBadly reports whether typing a single line would change it, be slow, or wait for a
// second Enter.
func (l language) typesBadly(line string) bool {
	return l.parser != nil && (len(line) > longLine || matches(l.untypable, line))
}

// isAfterHeader reports whether an indented line after this one would belong to a block.
// Was is that answer for the line before, and open means that its statement goes on.
func (l language) isAfterHeader(line string, was, open bool) bool {
	startsStatement := !open && strings.TrimSpace(line) != "" && !isIndented(line) && line[0] != '#'
	return matches(l.header, line) || (was && !startsStatement)
}

// endsInBlock is isAfterHeader for whole code.
func (l language) endsInBlock(code string) bool {
	lines := slices.DeleteFunc(strings.Split(code, "\n"), func(line string) bool { return matches(`^\s*(#|$)`, line) })
	if l.header == "" || len(lines) == 0 {
		return false
	}
	last := lines[len(lines)-1]
	return isIndented(last) || matches(l.header, last)
}

// matches takes an empty pattern to match nothing.
func matches(pattern, text string) bool {
	return pattern != "" && regexp.MustCompile(pattern).MatchString(text)
}

func isIndented(line string) bool {
	return strings.TrimSpace(line) != "" && strings.ContainsAny(line[:1], " \t")
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }
