package platform_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
)

const probeVariable = "PADDOCK_TEST_PROBE"

// The workflow sets PADDOCK_TEST_CONPTY for .ci/beside-conpty.cmd, and must not
// pass on the system's console by mistake.
func TestRendererIsTheOneAskedFor(t *testing.T) {
	want := "the system's ConPTY"
	if os.Getenv("PADDOCK_TEST_CONPTY") != "" {
		want = "conpty.dll with OpenConsole.exe"
	}
	got := platform.TerminalRenderer()
	if !strings.HasPrefix(got, want) || !strings.HasSuffix(got, fmt.Sprint("build ", windows.RtlGetVersion().BuildNumber)) {
		t.Errorf("got %q, want %q and the build", got, want)
	}
}

// probeRenderer runs in a copy of the test binary, and prints what a terminal does there.
func probeRenderer(t *testing.T) {
	fmt.Println("renderer:", platform.TerminalRenderer())
	tree, err := newHost(t).Start(platform.Spec{
		Argv: testkit.Helper("print", "hello", "sleep"), Env: testkit.Env(t), Dir: t.TempDir(), Cols: 81, Rows: 25,
		Output: func(platform.Stream, []byte) {},
	})
	if err != nil {
		fmt.Println("error:", err)
		return
	}
	_ = tree.Resize(90, 30) // Wine refuses, but the call has arrived.
	tree.End(nil)
	<-tree.Gone()
	r := start(t, platform.Spec{Argv: testkit.Helper("print", strings.Repeat("long", 30)), Cols: 80, Rows: 24})
	r.Wait()
	fmt.Print("printed: ", r.text(platform.Stdout))
}

func TestRedistributableIsLoadedOnlyFromBesideTheProgram(t *testing.T) {
	if os.Getenv(probeVariable) != "" {
		probeRenderer(t)
		return
	}
	built := os.Getenv("PADDOCK_TEST_STANDINS")
	if built == "" {
		t.Skip("it needs the stand-ins that .ci/wine-test builds")
	}
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	standIn, dependent, dependency := read(built+`\conpty.dll`), read(built+`\dependent.dll`), read(built+`\dependency.dll`)
	self := read(testkit.Helper()[0])
	printed := "printed: " + strings.Repeat("long", 30) + "\n"
	const unloadable = "error: cannot open a terminal: conpty.dll beside paddock.exe does not load"

	// These stand in the working directory and on PATH in every case.
	elsewhere := t.TempDir()
	writeFile(t, elsewhere, "conpty.dll", standIn)
	writeFile(t, elsewhere, "OpenConsole.exe", "")
	writeFile(t, elsewhere, "dependency.dll", dependency)

	for _, c := range []struct {
		name, library string
		host, loads   bool
		want          []string
	}{
		{name: "both", library: standIn, host: true, loads: true, want: []string{
			"renderer: conpty.dll with OpenConsole.exe", "stand-in: create 81x25", "stand-in: resize 90x30", "stand-in: close", printed,
		}},
		{name: "neither", want: []string{"renderer: the system's ConPTY", printed}},
		{name: "no host", library: standIn, want: []string{
			"renderer: unusable", "error: cannot open a terminal: conpty.dll stands beside paddock.exe without OpenConsole.exe",
		}},
		{name: "no library", host: true, want: []string{"error: cannot open a terminal: OpenConsole.exe stands beside paddock.exe without conpty.dll"}},
		{name: "no DLL", library: "<html>Not Found</html>", host: true, want: []string{unloadable}},
		{name: "another DLL", library: dependency, host: true, want: []string{unloadable + " (it has no ConptyCreatePseudoConsole)"}},
		{name: "a dependency elsewhere", library: dependent, host: true, want: []string{unloadable}},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "Program Filés")
			if err := os.Mkdir(dir, 0o700); err != nil {
				t.Fatal(err)
			}
			if c.library != "" {
				writeFile(t, dir, "conpty.dll", c.library)
			}
			if c.host {
				writeFile(t, dir, "OpenConsole.exe", "")
			}
			probe := exec.Command(writeFile(t, dir, "paddock.exe", self), "-test.run=^TestRedistributableIsLoaded")
			probe.Dir = elsewhere
			probe.Env = append(os.Environ(), probeVariable+"=1", "PATH="+elsewhere+";"+os.Getenv("PATH"))
			out, err := probe.CombinedOutput()
			got := string(out)
			if err != nil || strings.Contains(got, "stand-in: loaded") != c.loads {
				t.Errorf("%v, in:\n%s", err, got)
			}
			for _, want := range c.want {
				if !strings.Contains(got, want) {
					t.Errorf("no %q in:\n%s", want, got)
				}
			}
		})
	}
}
