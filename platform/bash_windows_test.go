package platform_test

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
)

func TestBashIsGitBash(t *testing.T) {
	root := t.TempDir()
	for _, file := range []string{
		`Windows\System32\bash.exe`, `WindowsApps\bash.exe`, `msys64\usr\bin\bash.exe`, `msys64\usr\bin\git.exe`, `MinGit\cmd\git.exe`,
		`Git\bin\bash.exe`, `Git\bin\git.exe`, `Git\cmd\git.exe`, `Git\mingw64\bin\git.exe`, `Git\usr\bin\bash.exe`,
		`shims\git.exe`, `Local\Programs\Git\bin\bash.exe`, `tools\git.exe`, `bin\bash.exe`,
	} {
		writeFile(t, filepath.Join(root, filepath.Dir(file)), filepath.Base(file), "")
	}
	writeFile(t, root, `shims\git.shim`, `path = "`+root+`\Git\bin\git.exe"`+"\r\n")
	const gitBash, wsl = `Git\bin\bash.exe`, `Windows\System32\;WindowsApps;`
	for name, c := range map[string]struct{ path, variable, want string }{
		"cmd":                   {path: `Git\cmd\`, want: gitBash},
		"bin":                   {path: `Git\bin`, want: gitBash},
		"inside Git Bash":       {path: `Git\mingw64\bin;Git\usr\bin`, want: gitBash},
		"Scoop":                 {path: `shims`, want: gitBash},
		"after a git with none": {path: `MinGit\cmd;Git\cmd`, want: gitBash},
		"MSYS2":                 {path: `msys64\usr\bin`, variable: "ProgramFiles=" + root, want: `msys64\usr\bin\bash.exe`},
		"installed for all":     {variable: "ProgramFiles=" + root, want: gitBash},
		"installed for one":     {variable: "LOCALAPPDATA=" + root + `\Local`, want: `Local\Programs\Git\bin\bash.exe`},
		"a git on its own":      {path: `tools`},
		"only WSL":              {},
	} {
		for _, bash := range []string{"bash", "Bash.exe"} {
			got, err := platform.LookPath(bash, []string{"PATH=" + wsl + c.path, c.variable}, root)
			if c.want == "" && (!errors.Is(err, platform.ErrNotFound) || !strings.Contains(err.Error(), "install Git for Windows")) {
				t.Errorf("%s: got %q, %v; want advice", name, got, err)
			}
			if c.want != "" && got != filepath.Join(root, c.want) {
				t.Errorf("%s: got %q, %v; want %s", name, got, err, c.want)
			}
		}
	}
	named := filepath.Join(root, `Windows\System32\bash.exe`)
	if got, err := platform.LookPath(named, nil, root); got != named {
		t.Errorf("a path gave %q, %v", got, err)
	}
}

// realBash returns a bash that is built on MSYS. Under Wine it must start no child.
func realBash(t *testing.T) string {
	bash := cmp.Or(os.Getenv("PADDOCK_TEST_BASH"), "bash")
	testkit.Need(t, bash)
	path, err := platform.LookPath(bash, os.Environ(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestArgumentsReachGitBashAsTheyAre(t *testing.T) {
	bash, dir := realBash(t), t.TempDir()
	writeFile(t, dir, "file", "text")
	args := []string{
		"", "*", "f?le", "{a,b}", "~", "@file", "it's", `"`, `say "hi"`, `a\\b`, `a \\ b`, `a\"b`, `dir\`, `C:\dir\*`, `\\host\share\`,
		"one\ntwo", "é 漢 😀", "$HOME", strings.Repeat("x", platform.MaxCygwinArgument), strings.Repeat(`\`, 3000),
	}
	for _, settings := range []string{"", "winsymlinks noglob"} {
		argv := append([]string{bash, "-c", `printf '<%s>\n' "$@"`, "bash"}, args...)
		r := start(t, platform.Spec{Argv: argv, Dir: dir, Env: []string{"MSYS=" + settings}})
		r.expect(t, "<"+strings.Join(args, ">\n<")+">\n")
	}
	_, err := newHost(t).Start(platform.Spec{Argv: []string{bash, strings.Repeat("x", platform.MaxCygwinArgument+1)}, Dir: dir})
	if err == nil || !strings.Contains(err.Error(), "in a file") {
		t.Errorf("an argument that would be cut gave %v", err)
	}
}

func TestScriptsInGitBash(t *testing.T) {
	bash, dir := realBash(t), t.TempDir()
	const script = `a='x\\y'; [[ $PWD == /* ]] && echo "$a" 'é' *; exit 7 #`
	writeFile(t, dir, "file", "")
	for _, padding := range []int{0, 7900, 40000} {
		argv, err := platform.ShellArgv(bash, script+strings.Repeat("x", padding), nil, dir, func(extension string, data []byte) (string, error) {
			return writeFile(t, filepath.Join(t.TempDir(), "it's (a) {b}"), "script"+extension, string(data)), nil
		})
		if err != nil {
			t.Fatal(err)
		}
		r := start(t, platform.Spec{Argv: argv, Dir: dir, Env: []string{"PWD=" + dir}})
		r.expect(t, `x\\y é file`+"\n")
		if status := r.Wait(); status != 7 {
			t.Errorf("status %d", status)
		}
	}
}

func TestGitBashHookSpeaksWindowsTerms(t *testing.T) {
	hook, err := filepath.Abs("../presets/builtin/bash/windows.bash")
	if err != nil {
		t.Fatal(err)
	}
	const script = `__pdk_dir=$1; . "$2"
__pdk_note_directory; cd 'a é'; __pdk_note_directory
__pdk_is_terminal 1 && ! __pdk_is_terminal 2 2>/dev/null && echo "<$__pdk_pid<${__pdk_pwd: -6}<${__pdk_pwd:1:2}<"
echo waiting; read -r`
	dir := filepath.Join(t.TempDir(), "in")
	writeFile(t, filepath.Join(dir, "a é"), "file", "")
	r := start(t, platform.Spec{Argv: []string{realBash(t), "-c", script, "bash", t.TempDir(), hook}, Dir: dir, Cols: 80, Rows: 24})
	r.await(t, "waiting")
	if !slices.ContainsFunc(r.Processes(), func(p platform.Process) bool {
		return strings.Contains(r.text(platform.Stdout), "<"+strconv.Itoa(p.PID)+`<in\a é<:\<`)
	}) {
		t.Errorf("got %q from the processes %+v", r.text(platform.Stdout), r.Processes())
	}
}

// The helper stands in for the shell, whose own signals do not work under Wine. Its child
// hears the key, as it would not hear an event that was raised in the shell alone.
func TestCygwinIsInterruptedByTheKey(t *testing.T) {
	argv := testkit.Helper("catch", "print", "ready", "launch-named")
	program, err := os.ReadFile(argv[0])
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	writeFile(t, dir, "msys-2.0.dll", "")
	argv[0] = writeFile(t, dir, "shell.exe", string(program))
	shell := launcher{start(t, platform.Spec{Argv: argv, Cols: 80, Rows: 24})}
	shell.await(t, "ready")
	child := testkit.NewChild(t, "child")
	shell.command(t, child.Argv())
	testkit.Eventually(t, "the child runs", child.Started)
	if err := shell.Interrupt(shell.PID()); err != nil {
		t.Fatal(err)
	}
	shell.await(t, "caught")
	testkit.Eventually(t, "the child has ended", func() bool { return !child.Alive() })
}
