package platform

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"golang.org/x/sys/windows"

	"github.com/paddock/paddock/platform/internal/keeper"
)

// percentVariable holds a percent sign. cmd has no way to escape one on a command
// line, but it does not expand again what a variable has expanded to.
const percentVariable = "PADDOCK_PERCENT"

// cmdScriptFlags make cmd run the rest of its line, less the outer quotes.
func cmdScriptFlags() []string { return []string{"/d", "/s", "/c"} }

// newRequest turns argv into the one string that a Windows program receives.
func newRequest(path string, spec Spec) (keeper.Request, error) {
	args, env := spec.Argv[1:], spec.Env
	line := windows.ComposeCommandLine(append([]string{path}, args...))
	limit := 32766
	cygwin := cygwinVariable(path)
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case extension == ".bat" || extension == ".cmd":
		words, err := batchWords(path, args)
		if err != nil {
			return keeper.Request{}, err
		}
		if strings.Contains(words, "%") {
			words, env = strings.ReplaceAll(words, "%", "%"+percentVariable+"%"), MergeEnv(env, percentVariable+"=%")
		}
		path, limit = systemProgram("cmd.exe"), 8191
		line = windows.EscapeArg(path) + ` /d /e:on /v:off /s /c "` + words + `"`
	case programName(path) == "cmd" && len(args) == 4 && slices.Equal(args[:3], cmdScriptFlags()):
		// cmd does not know the backslash escapes of other programs.
		line = windows.EscapeArg(path) + ` /d /s /c "` + args[3] + `"`
	case cygwin != "":
		var err error
		line, err = cygwinLine(path, args, Getenv(env, cygwin))
		if err != nil {
			return keeper.Request{}, err
		}
		env = MergeEnv(env, "PWD") // Bash would keep Windows' spelling, which its own programs do not expect.
	}
	if spec.Cols == 0 && !spec.Verbatim { // Only then is the output decoded. A terminal takes Python's text as Unicode.
		env = withPythonUTF8(env)
	}
	if n := len(utf16.Encode([]rune(line))); n > limit {
		return keeper.Request{}, fmt.Errorf("the command line has %d characters, and Windows allows %d: pass the data in a file or on stdin", n, limit)
	}
	if Getenv(env, "SystemRoot") == "" { // Without it, Winsock and .NET do not start.
		env = append(slices.Clone(env), "SystemRoot="+os.Getenv("SystemRoot"))
	}
	// CreateProcess wants each name once, in order.
	env = MergeEnv(nil, env...)
	slices.SortFunc(env, func(a, b string) int {
		return strings.Compare(strings.ToUpper(variableName(a)), strings.ToUpper(variableName(b)))
	})
	return keeper.Request{Path: path, Dir: filepath.Clean(spec.Dir), Argv: []string{line}, Env: env, Terminal: spec.Cols > 0}, nil
}

// batchWords quotes a batch file's arguments so that cmd runs no part of them, and
// a program to which the file passes %* receives them as they were.
func batchWords(path string, args []string) (string, error) {
	words := []string{`"` + path + `"`}
	for _, arg := range args {
		if strings.ContainsAny(arg, "\r\n") {
			return "", fmt.Errorf("%s is a batch file, and cmd cannot pass it an argument with a line break: run the program behind it", path)
		}
		special := func(r rune) bool {
			return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(`#$*+-./:?@\_`, r)
		}
		if arg != "" && !strings.ContainsFunc(arg, special) {
			words = append(words, arg)
			continue
		}
		// A doubled quote leaves cmd inside the quotes. Backslashes double before one.
		parts := strings.Split(arg, `"`)
		for i, part := range parts {
			parts[i] += part[len(strings.TrimRight(part, `\`)):]
		}
		words = append(words, `"`+strings.Join(parts, `""`)+`"`)
	}
	return strings.Join(words, " "), nil
}

// CommandLine writes argv as Windows passes it to a program.
func CommandLine(argv []string) string { return windows.ComposeCommandLine(argv) }
