package platform_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
)

func writeFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLookPath(t *testing.T) {
	first, second, cwd := t.TempDir(), t.TempDir(), t.TempDir()
	writeFile(t, first, "npm", "#!/bin/sh")
	npm, batch, exe := writeFile(t, first, "npm.cmd", ""), writeFile(t, first, "both.bat", ""), writeFile(t, first, "both.exe", "")
	dotted, local := writeFile(t, second, "python3.13.exe", ""), writeFile(t, cwd, "local.exe", "")
	writeFile(t, second, "npm.exe", "")
	writeFile(t, second, "script.js", "")
	for _, c := range []struct {
		name, extensions, want string
		err                    error
	}{
		{name: "npm", want: npm},
		{name: "both", want: exe},
		{name: "both", extensions: ".BAT;.EXE", want: batch},
		{name: "both.bat", want: batch},
		{name: "python3.13", want: dotted},
		{name: "./local", want: local},
		{name: "local", err: platform.ErrNotFound},
		{name: "script", extensions: ".EXE;.JS", err: platform.ErrNotExecutable},
	} {
		got, err := platform.LookPath(c.name, []string{"Path=" + first + `;;"` + second + `"`, "PathExt=" + c.extensions}, cwd)
		if got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q, %v; want %q, %v", c.name, got, err, c.want, c.err)
		}
	}
}

func TestVariableNamesIgnoreCase(t *testing.T) {
	if env := platform.MergeEnv([]string{"Path=a"}, "PATH=b"); len(env) != 1 || platform.Getenv(env, "path") != "b" {
		t.Errorf("got %q", env)
	}
	r := start(t, platform.Spec{Argv: testkit.Helper("env", "FRUIT"), Env: []string{"FRUIT=pear", "fruit=plum"}})
	r.Wait()
	if r.text(platform.Stdout) != "plum\n" {
		t.Errorf("the program saw %q", r.text(platform.Stdout))
	}
}

func TestBatchArgumentsStayText(t *testing.T) {
	shim := writeFile(t, filepath.Join(t.TempDir(), "a b"), "shim.cmd", "@"+testkit.Quote(testkit.Helper())+" %*\r\n")
	for _, arg := range []string{
		"plain", "", "two words", "a&echo b", "a|b", "a>b", "(a)", "a^b", `dir \`, "a=b;c,d", "é漢", `"&echo.b&"`, `say \"hi"`, "!FRUIT!", "%FRUIT%", "100%",
	} {
		t.Run("", func(t *testing.T) {
			if strings.Contains(arg, "%") {
				testkit.SkipUnderWine(t, "cmd expands a line twice")
			}
			r := start(t, platform.Spec{Argv: []string{shim, "print", arg}, Env: []string{"FRUIT=pear"}})
			r.Wait()
			if r.text(platform.Stdout) != arg+"\n" {
				t.Errorf("%q arrived as %q (%s)", arg, r.text(platform.Stdout), r.text(platform.Stderr))
			}
		})
	}
	for word, arg := range map[string]string{"line break": "a\necho b", "8191": strings.Repeat("a", 9000)} {
		if _, err := newHost(t).Start(platform.Spec{Argv: []string{shim, arg}, Dir: t.TempDir()}); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error about %s", err, word)
		}
	}
}

func TestShells(t *testing.T) {
	exit7 := testkit.Quote(testkit.Helper("exit", "7"))
	for name, c := range map[string]struct {
		shell, script, want string
		status              int
	}{
		"cmd":            {"cmd", `echo "a  b"& ` + exit7, "\"a  b\"\n", 7},
		"cmd, two lines": {"cmd", "set X=one\necho %X%\nexit /b 3", "one\n", 3},
		"usual":          {"", `"a ""é"" $(1+1)" # remark` + "\n& " + exit7, "a \"é\" 2\n", 7},
		"usual, long":    {"", "'é' #" + strings.Repeat("x", 40000), "é\n", 0},
	} {
		t.Run(name, func(t *testing.T) {
			if c.shell == "" {
				testkit.Need(t, "pwsh")
			}
			argv, err := platform.ShellArgv(c.shell, c.script, os.Environ(), t.TempDir(), func(extension string, data []byte) (string, error) {
				return writeFile(t, t.TempDir(), "script"+extension, string(data)), nil
			})
			if err != nil {
				t.Fatal(err)
			}
			r := start(t, platform.Spec{Argv: argv})
			if status := r.Wait(); status != c.status || r.text(platform.Stdout) != c.want {
				t.Errorf("status %d, output %q (%s)", status, r.text(platform.Stdout), r.text(platform.Stderr))
			}
		})
	}
}
