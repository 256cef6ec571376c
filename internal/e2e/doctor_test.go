package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
)

// newPatient has no interpreters on PATH, and so only the presets of the test.
func newPatient(t *testing.T) *paddock {
	p := newPaddock(t)
	p.env = append(p.env, "PATH="+t.TempDir())
	if err := platform.MakePrivateDir(p.home); err != nil {
		t.Fatal(err)
	}
	return p
}

// versionPreset's program takes these helper steps when asked for its version.
func (p *paddock) versionPreset(name string, steps ...string) {
	argv := testkit.Helper(steps...)
	command, _ := json.Marshal(argv[:1])
	version, _ := json.Marshal(argv[1:])
	p.write(filepath.Join(p.home, "presets", name, "preset.toml"), fmt.Sprintf("prompt = '>'\ncommand = %s\nversion = %s\n", command, version))
}

type doctorsReport struct {
	OK     bool
	System map[string]string
	Checks []struct{ Check, Status, Detail string }
}

func (p *paddock) doctorsReport(flags ...string) (report doctorsReport, r result) {
	p.t.Helper()
	r = p.cli(append([]string{"doctor", "--json", "--timeout", testkit.Patience.String()}, flags...)...)
	if err := json.Unmarshal([]byte(r.stdout), &report); err != nil {
		p.t.Fatalf("%v: %+v", err, r)
	}
	return report, r
}

// doctor wants a status and a part of the detail, as "fail: words", for some checks.
func (p *paddock) doctor(status int, want map[string]string, flags ...string) {
	p.t.Helper()
	if status == 0 && len(flags) == 0 {
		testkit.SkipUnderWine(p.t, "a folder keeps no access list, so no home is private")
	}
	report, r := p.doctorsReport(flags...)
	if r.status != status || report.OK != (status == 0) {
		p.t.Fatalf("want the status %d: %+v", status, r)
	}
	for _, c := range report.Checks {
		if state, words, _ := strings.Cut(want[c.Check], ": "); c.Status == state && strings.Contains(c.Detail, words) {
			delete(want, c.Check)
		}
	}
	if len(want) > 0 {
		p.t.Errorf("want %q, in:\n%s", want, r.stdout)
	}
}

func TestDoctorOnAHealthyMachine(t *testing.T) {
	p := newPatient(t)
	p.configure(`linger = "1m"`)
	p.versionPreset("good", "print", "Welcome back", "warn", "Good 1.2")
	p.doctor(0, map[string]string{
		"home": "ok", "config": "ok: valid", "daemon": "ok: pid", "runaway": "ok: killed",
		"preset good": "ok: Good 1.2", "status good": "skip: doctor.start", "preset node": "skip: install Node.js",
	})
	if r := p.cli("doctor", "pyton"); r.status != 125 || !strings.Contains(r.stderr, `there is no check "pyton"`) {
		t.Errorf("%+v", r)
	}
	if r := p.cli("doctor", "good"); r.status != 0 || strings.Contains(r.stdout, "runaway") || !strings.HasPrefix(r.stdout, "ok ") || !strings.Contains(r.stdout, "Good 1.2") {
		t.Errorf("%+v", r)
	}
}

func TestDoctorFindsBadFiles(t *testing.T) {
	p := newPatient(t)
	p.versionPreset("broken", "warn", "no runtime", "exit", "3")
	p.write(filepath.Join(p.home, "presets", "typo", "preset.toml"), "comand = []")
	p.doctor(1, map[string]string{"runaway": "ok", "preset broken": "fail: exit status 3", "preset typo": "fail: comand"}, "runaway", "preset")
	p.doctor(1, map[string]string{"preset broken": "fail: no runtime"}, "--unredacted", "broken")
	p.configure("\nlinger = 'soon'")
	p.doctor(1, map[string]string{"config": "fail: config.toml:2", "resize": "skip"}, "resize")
	p.doctor(1, map[string]string{"config": "fail: config.toml:2", "runaway": "skip"})
}

func TestDoctorFindsBadHomes(t *testing.T) {
	p := newPatient(t)
	p.env = append(p.env, "PADDOCK_HOME="+p.write("file", ""))
	p.doctor(1, map[string]string{"home": "fail: not a folder", "daemon": "fail", "runaway": "skip"})

	p.env = p.env[:len(p.env)-1]
	if _ = os.Chmod(p.home, 0o755); platform.CheckPrivateDir(p.home) == nil {
		t.Skip("a mode does not open a folder on this OS")
	}
	p.doctor(1, map[string]string{"home": "fail: open to other users"}, "home")
}

func TestDoctorEndsAnInterpreterThatHangs(t *testing.T) {
	p := newPatient(t)
	child := testkit.NewChild(t, "hung")
	p.versionPreset("hung", "hold", string(child), "sleep")
	p.doctor(1, map[string]string{"preset hung": "fail: not done in 1s"}, "--timeout", "1s", "hung")
	if child.Alive() {
		t.Error("it was left running")
	}
}

// A falseDaemon greets as a daemon of another version would.
type falseDaemon struct {
	net.Listener
	version, refusal string
	// leaves makes it give way to the first caller.
	leaves bool
}

func (d *falseDaemon) serve(p *paddock) {
	dir, err := config.Home(p.home).Run()
	if err == nil {
		err = platform.MakePrivateDir(dir)
	}
	if err == nil {
		d.Listener, err = platform.Listen(dir)
	}
	if err != nil {
		p.t.Fatal(err)
	}
	go d.greetAll()
	p.t.Cleanup(func() { _ = d.Close() })
}

func (d *falseDaemon) greetAll() {
	for {
		conn, err := d.Accept()
		if err != nil {
			return
		}
		var greeting api.Greeting
		_, _ = api.ReadLine(conn, &greeting)
		if greeting.Purpose == "" && d.leaves {
			_ = d.Close()
		}
		_ = api.WriteLine(conn, api.Welcome{Build: api.Build{Version: d.version}, Refusal: d.refusal, Leaving: d.leaves})
		_ = conn.Close()
	}
}

func TestDoctorFindsBadDaemons(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		daemon      *falseDaemon
		status      int
		check, want string
	}{
		"old and busy": {&falseDaemon{version: "0.0.1", refusal: "the daemon is Paddock 0.0.1"}, 1, "daemon", "fail: 0.0.1"},
		"old and idle": {&falseDaemon{version: "0.0.1", leaves: true}, 0, "daemon", "ok: replaced one of version 0.0.1"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPatient(t)
			test.daemon.serve(p)
			p.doctor(test.status, map[string]string{test.check: test.want}, "daemon")
		})
	}
}
