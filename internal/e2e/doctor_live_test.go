package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
)

// ownTemp gives Paddock a temporary folder of its own, and returns what is in it.
func (p *paddock) ownTemp() (contents func() []string) {
	dir := p.t.TempDir()
	p.env = append(p.env, "TMPDIR="+dir, "TEMP="+dir, "TMP="+dir)
	return func() []string {
		found, _ := filepath.Glob(filepath.Join(dir, "paddock*"))
		return found
	}
}

func TestDoctorChecksEveryInstalledREPL(t *testing.T) {
	p := newPaddock(t)
	if err := platform.MakePrivateDir(p.home); err != nil {
		t.Fatal(err)
	}
	leftovers := p.ownTemp()
	// None of these settings may make a check fail.
	p.configure("reply_bytes = 500\nmax_sessions = 3\ndefault_timeout = '1ms'")
	own := testkit.NewChild(t, "own")
	p.cli(append([]string{"run", "--background", "--"}, own.Argv()...)...)
	testkit.Eventually(t, "the user's session runs", own.Started)

	report, r := p.doctorsReport()
	var failed, passed, wantFailed []string
	for _, c := range report.Checks {
		switch c.Status {
		case "fail":
			failed = append(failed, c.Check)
		case "ok":
			passed = append(passed, c.Check)
		}
	}
	if strings.Contains(report.System["os_version"], "Wine") {
		// docs/platforms.md says why Wine cannot do these.
		wantFailed = []string{"home", "resize", "ports", "status cmd", "long-line cmd", "timeout cmd"}
	}
	if !slices.Equal(failed, wantFailed) || report.OK != (len(wantFailed) == 0) {
		t.Errorf("failed: %q, want %q, in:\n%s", failed, wantFailed, r.stdout)
	}
	want := []string{"runaway", "ctrl-c terminal", "ctrl-c pipes", "long-line terminal", "question terminal", "resize", "ports", "memory"}
	for _, name := range []string{"bash", "zsh", "pwsh", "cmd", "python", "ipython", "node", "julia", "r", "irb", "pry", "gdb", "sqlite3"} {
		if slices.Contains(passed, "preset "+name) {
			want = append(want, "long-line "+name, "timeout "+name)
			if name != "gdb" && name != "sqlite3" {
				want = append(want, "status "+name, "question "+name)
			}
		}
	}
	for _, check := range want {
		if !slices.Contains(passed, check) && !slices.Contains(failed, check) {
			t.Errorf("%s was not checked", check)
		}
	}
	if s := report.System; s["version"] == "" || s["arch"] != runtime.GOARCH || !strings.ContainsAny(s["os_version"], "123456789") || (s["terminal"] != "") != (runtime.GOOS == "windows") {
		t.Errorf("the system: %v", s)
	}

	var sessions []api.Session
	p.json(&sessions, "ls", "--all", "--json")
	if len(sessions) != 1 || !own.Alive() || len(leftovers()) > 0 {
		t.Errorf("sessions: %+v; left: %v", sessions, leftovers())
	}
}

func needPython(t *testing.T) {
	name := "python3"
	if runtime.GOOS == "windows" {
		name = "python"
	}
	testkit.Need(t, name)
}

func TestDoctorRunsNothingOfAProject(t *testing.T) {
	needPython(t)
	p := newPaddock(t)
	script := testkit.NewChild(t, "script")
	argv := script.Argv()
	p.write(filepath.Join(p.home, "presets", "console", "preset.toml"), fmt.Sprintf("extends = 'python'\ncommand = [%q, %q, %q, %q]", argv[0], argv[1], argv[2], argv[3]))
	p.write(filepath.Join(p.home, "presets", "production", "preset.toml"), fmt.Sprintf("extends = 'python'\nsetup = [%q]", fmt.Sprintf("open(%q, 'w')", string(script)+".started")))
	// The project's environment has a Python that cannot start.
	p.write(".git/HEAD", "")
	p.write(".venv/pyvenv.cfg", "")
	p.write(".venv/bin/python3", "#!/bin/sh\nexit 1\n")
	p.write(".venv/Scripts/python.exe", "")
	p.doctor(0, map[string]string{
		"preset console": "ok: (not run)", "status console": "skip: not started", "status production": "skip: not started", "status python": "ok",
	}, "console", "production", "status python")
	if script.Started() {
		t.Error("the project's code has run")
	}
}

func TestDoctorsReportHasNoPersonalDetails(t *testing.T) {
	needPython(t)
	p := newPaddock(t)
	host, _ := os.Hostname()
	home := filepath.Join(t.TempDir(), "Zoë Quibble")
	p.home, p.folder = filepath.Join(home, ".paddock"), filepath.Join(home, "clients", "wombatco")
	p.write("README", "")
	rc := p.write(filepath.Join(home, "diary", "rc.py"), `
import builtins
print('my-greeting')
plain = print
builtins.print = lambda *words, **options: plain('my-chatter', *words, **options)`)
	p.env = append(p.env, "HOME="+home, "USERPROFILE="+home, "PADDOCK_HOME="+p.home, "PYTHONSTARTUP="+rc,
		"USER=zquibble", "USERNAME=zquibble", "COMPUTERNAME=NUMBAT-PC", "SHOP_TOKEN=tok-51x9k2")
	mentions := fmt.Sprintf("Tool 1.2 for ZQuibble@%s on numbat-pc in %s with tok-51x9k2", host, filepath.ToSlash(strings.ToUpper(p.folder)))
	p.versionPreset("zquibble-tool", "print", "my-banner", "print", mentions)
	p.versionPreset("failing", "warn", "my-complaint", "exit", "1")
	p.write(filepath.Join(p.home, "presets", "unready", "preset.toml"), "extends = 'python'\nsetup = ['my_setup()']\n[doctor]\nstart = true")
	p.write(filepath.Join(p.home, "presets", "typo", "preset.toml"), "[env]\nKEY my-password")
	checks := []string{"doctor", "--timeout", testkit.Patience.String(), "home", "config", "long-line python", "zquibble-tool", "failing", "status unready", "typo"}
	private := []string{
		"quibble", "zoë", "wombatco", "numbat", "@" + host, "tok-51x9k2",
		"my-chatter", "my-complaint", "my_setup", "my-password",
	}

	whole := strings.ToLower(p.cli(append(checks, "--unredacted")...).stdout)
	for _, word := range private {
		if !strings.Contains(whole, strings.ToLower(word)) {
			t.Errorf("the checks never meet %q:\n%s", word, whole)
		}
	}
	expectNone := func(args ...string) {
		t.Helper()
		r := p.cli(args...)
		for _, word := range append(private, "my-greeting", "my-banner", "diary", "clients") {
			if r.status != 1 || strings.Contains(strings.ToLower(r.stdout+r.stderr), strings.ToLower(word)) {
				t.Fatalf("want a failure without %q: %+v", word, r)
			}
		}
	}
	expectNone(checks...)
	expectNone(append(checks, "--json")...)

	p.configure("[hosts.wombatco]\nssh = 5")
	missing := filepath.Join(home, "diary", "missing")
	p.env = append(p.env, "TMPDIR="+missing, "TEMP="+missing, "TMP="+missing)
	expectNone("doctor")
	expectNone("doctor", "--json")
}

func TestDoctorLeavesNothingAfterCtrlC(t *testing.T) {
	needPython(t)
	p := newPaddock(t)
	leftovers := p.ownTemp()
	child := testkit.NewChild(t, "child")
	code := fmt.Sprintf("import subprocess; subprocess.call([%q, %q, %q, %q, 'sleep'])", child.Argv()[0], child.Argv()[1], child.Argv()[2], child.Argv()[3])
	p.write(filepath.Join(p.home, "presets", "slow", "preset.toml"), fmt.Sprintf("extends = 'python'\n[doctor]\nset = %q", code))

	// Paddock itself can press Ctrl-C on every OS.
	a := p.agent()
	doctor := a.call("run", args{"argv": []string{p.binary, "doctor", "--timeout", "5m", "status slow"}, "background": true, "tty": true})
	testkit.Eventually(t, "the check is under way", child.Started)
	if len(leftovers()) == 0 {
		t.Fatal("the doctor's folder is not where this test looks")
	}
	a.call("signal", args{"id": doctor.id, "signal": "INT"})
	a.call("read", args{"id": doctor.id, "wait_s": long}).is("exit=130").has("interrupted")
	if child.Alive() || len(leftovers()) > 0 {
		t.Errorf("the child lives: %v; left: %v", child.Alive(), leftovers())
	}
}
