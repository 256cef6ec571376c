package platform_test

import (
	"io"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
)

func TestPipesAreDecodedByTheConsolesPage(t *testing.T) {
	for name, c := range map[string]struct {
		page, first, rest, want string
		verbatim                bool
	}{
		"UTF-8 in pieces":          {page: "65001", first: "a\xe6", rest: "\xbc\xa2", want: "a漢"},
		"no other page is tried":   {page: "65001", first: "a", rest: "caf\xe9\n", want: "acaf\xe9\n"},
		"what looks like UTF-8":    {page: "1252", first: "a", rest: "\xc3\xa9\n\xe9", want: "aÃ©\né"},
		"a pair in pieces":         {page: "932", first: "a\x8a", rest: "\xbf\x8e\x9a", want: "a漢字"},
		"a second byte like ASCII": {page: "932", first: "a\x8e\x9a\x95", rest: "\x5c", want: "a字表"},
		"half a pair at the end":   {page: "932", first: "a", rest: "\x8a", want: "a\ufffd"},
		"verbatim":                 {page: "437", first: "a", rest: "\x82", verbatim: true, want: "a\x82"},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, platform.Spec{Argv: testkit.Helper("code-page", c.page, "cat"), Stdin: true, Verbatim: c.verbatim})
			r.feed(t, c.first)
			r.await(t, "a")
			r.feed(t, c.rest)
			r.expect(t, c.want)
		})
	}
}

func TestProgramsAgreeOnUTF8(t *testing.T) {
	for name, argv := range map[string][]string{
		"go":     testkit.Helper("print", "é漢"),
		"cmd":    {"cmd", "/d", "/s", "/c", "echo é漢"},
		"pwsh":   {"pwsh", "-NoProfile", "-Command", "'é漢'"},
		"node":   {"node", "-p", "'é漢'"},
		"python": {"python", "-c", "print('é漢')"},
	} {
		t.Run(name, func(t *testing.T) {
			testkit.Need(t, argv[0])
			start(t, platform.Spec{Argv: argv}).expect(t, "é漢\n")
		})
	}
}

func TestPythonsEncodingCanBeOverruled(t *testing.T) {
	argv := testkit.Helper("env", "PYTHONUTF8")
	start(t, platform.Spec{Argv: argv}).expect(t, "1\n")
	start(t, platform.Spec{Argv: argv, Env: []string{"PythonUTF8=0"}}).expect(t, "0\n")
	start(t, platform.Spec{Argv: argv, Env: []string{"PythonIOEncoding=cp850"}}).expect(t, "\n")
	start(t, platform.Spec{Argv: argv, Verbatim: true}).expect(t, "\n")
}

func TestPythonReadsWhatItsChildWrites(t *testing.T) {
	testkit.Need(t, "python")
	argv := []string{"python", "-c", `import subprocess, sys
text = subprocess.check_output([sys.executable, "-c", "print(chr(205) + chr(233))"], text=True)
print(ascii(text.strip()), sys.flags.utf8_mode, sep=":")`}
	start(t, platform.Spec{Argv: argv}).expect(t, `'\xcd\xe9':1`+"\n")
	start(t, platform.Spec{Argv: argv, Cols: 80, Rows: 24}).await(t, `'\xcd\xe9':0`)
}

// These are the manual's recipes, for a program that writes code page 1252 whatever the console's is.
func TestAProgramThatInsistsOnItsPage(t *testing.T) {
	testkit.Need(t, "python")
	const program = `python -c "import os; os.write(1, bytes([99, 97, 102, 233, 10]))"`
	t.Run("cmd", func(t *testing.T) {
		start(t, platform.Spec{Argv: []string{"cmd", "/d", "/s", "/c", "chcp 1252 >nul & " + program}}).expect(t, "café\n")
	})
	t.Run("pwsh", func(t *testing.T) {
		testkit.Need(t, "pwsh")
		script := "[Console]::OutputEncoding = [Text.Encoding]::GetEncoding(1252); " + program
		start(t, platform.Spec{Argv: []string{"pwsh", "-NoProfile", "-Command", script}}).expect(t, "café\n")
	})
}

func TestReadHostOnAPipe(t *testing.T) {
	testkit.Need(t, "pwsh")
	r := start(t, platform.Spec{Argv: []string{"pwsh", "-NoProfile", "-Command", "[int[]] (Read-Host).ToCharArray() -join ' '"}, Stdin: true})
	r.feed(t, "é漢\n")
	r.await(t, "233 28450\n")
}

func (r *run) feed(t *testing.T, text string) {
	t.Helper()
	if _, err := io.WriteString(r, text); err != nil {
		t.Fatal(err)
	}
}

// expect ends the program's input, and checks all that it has printed by its end.
func (r *run) expect(t *testing.T, want string) {
	t.Helper()
	_ = r.CloseInput()
	r.Wait()
	if got := r.text(platform.Stdout); got != want {
		t.Errorf("got %q, want %q (%s)", got, want, r.text(platform.Stderr))
	}
}
