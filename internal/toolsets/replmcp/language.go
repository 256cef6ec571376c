package replmcp

import (
	"context"
	"os/exec"
	"regexp"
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
	// raises means that a command which fails has raised an exception.
	raises bool
	// indented means that a block has no end of its own, so whole code may still be continued.
	indented bool
}

// languageOf takes a preset's name or a type. An unknown one has no parser, so its code is typed.
func languageOf(name string) language {
	switch name {
	case "python", "ipython":
		// IPython's magics and shell escapes count as statements.
		const parse = `import ast, re, sys; ast.parse(re.sub(rb"(?m)^([ \t]*)[%!][%\w].*", rb"\1pass", sys.stdin.buffer.read()))`
		return language{
			parser:    []string{"python3", "-I", "-S", "-W", "ignore", "-c", parse},
			untypable: `\t|^(for|while|with|def|class|async) `, raises: true, indented: true,
		}
	case "pry", "irb", "rails_console", "rails_console_production":
		return language{parser: []string{"ruby", "--disable-gems", "-W0", "-Ku", "-c"}, untypable: `\t`, raises: true}
	case "node":
		const parse = `(async () => {}).constructor(require("fs").readFileSync(0, "utf8"))`
		return language{parser: []string{"node", "-e", parse}, untypable: `\t`, raises: true}
	case "bash", "zsh":
		// Zsh's own parser takes a dangling && for whole code. What only it can parse is typed.
		return language{parser: []string{"bash", "-O", "extglob", "-n"}, before: "{\n", after: "}\n", untypable: `[\t!]`}
	}
	return language{}
}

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
	return l.parser != nil && (len(line) > longLine || regexp.MustCompile(l.untypable).MatchString(line))
}

func isIndented(line string) bool {
	return strings.TrimSpace(line) != "" && strings.ContainsAny(line[:1], " \t")
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }
