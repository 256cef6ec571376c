package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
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

// doctor wants a status and a part of the detail, as "fail: words", for some checks.
func (p *paddock) doctor(status int, want map[string]string, flags ...string) {
	p.t.Helper()
	if status == 0 {
		testkit.SkipUnderWine(p.t, "a folder keeps no access list, so no home is private")
	}
	var report struct {
		OK     bool
		Checks []struct{ Check, Status, Detail string }
	}
	r := p.cli(append([]string{"doctor", "--json", "--timeout", testkit.Patience.String()}, flags...)...)
	if err := json.Unmarshal([]byte(r.stdout), &report); err != nil || r.status != status || report.OK != (status == 0) {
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
	p.versionPreset("good", "warn", "Good 1.2")
	p.doctor(0, map[string]string{
		"home": "ok", "config": "ok: valid", "daemon": "ok: pid", "runaway": "ok: killed",
		"preset good": "ok: Good 1.2", "preset node": "skip: install Node.js",
	})
	if r := p.cli("doctor"); r.status != 0 || !strings.HasPrefix(r.stdout, "ok ") || !strings.Contains(r.stdout, "Good 1.2") {
		t.Errorf("%+v", r)
	}
}

func TestDoctorFindsBadFiles(t *testing.T) {
	p := newPatient(t)
	p.versionPreset("broken", "warn", "no runtime", "exit", "3")
	p.write(filepath.Join(p.home, "presets", "typo", "preset.toml"), "comand = []")
	p.doctor(1, map[string]string{"runaway": "ok", "preset broken": "fail: exit status 3: no runtime", "preset typo": "fail: comand"})
	p.configure("\nlinger = 'soon'")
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
	p.doctor(1, map[string]string{"home": "fail: open to other users"})
}

func TestDoctorEndsAnInterpreterThatHangs(t *testing.T) {
	p := newPatient(t)
	child := testkit.NewChild(t, "hung")
	p.versionPreset("hung", "hold", string(child), "sleep")
	p.doctor(1, map[string]string{"preset hung": "fail: not done in 1s"}, "--timeout", "1s")
	if child.Alive() {
		t.Error("it was left running")
	}
}

// A falseDaemon answers as a daemon would, and ends only a session's first process.
type falseDaemon struct {
	net.Listener
	version, refusal string
	// leaves makes it give way to the first caller. With idle it starts nothing.
	leaves, idle bool

	mu    sync.Mutex
	first *exec.Cmd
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
	server := &http.Server{Handler: d, Protocols: api.Protocols()}
	go func() { _ = server.Serve(d) }()
	p.t.Cleanup(func() { _ = server.Close() })
}

func (d *falseDaemon) Accept() (net.Conn, error) {
	for {
		conn, err := d.Listener.Accept()
		if err != nil {
			return nil, err
		}
		var greeting api.Greeting
		rest, err := api.ReadLine(conn, &greeting)
		calls := greeting.Purpose == ""
		if calls && d.leaves {
			_ = d.Close()
		}
		_ = api.WriteLine(conn, api.Welcome{Build: api.Build{Version: d.version}, Refusal: d.refusal, Leaving: d.leaves})
		if err == nil && calls && d.refusal == "" && !d.leaves {
			return rest, nil
		}
		_ = conn.Close()
	}
}

func (d *falseDaemon) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var request api.RunRequest
	_, data, _ := api.ReadFrame(r.Body)
	_ = json.Unmarshal(data, &request)
	switch {
	case r.URL.Path == "/run" && !d.idle:
		d.first = exec.Command(request.Argv[0], request.Argv[1:]...)
		if out, err := d.first.StdoutPipe(); err == nil && d.first.Start() == nil {
			_, _ = bufio.NewReader(out).ReadString('\n')
		}
	case r.URL.Path == "/stop":
		_ = d.first.Process.Kill()
		_ = d.first.Wait()
	}
	_, _ = w.Write(api.JSONFrame(api.FrameReply, api.Status{ID: "abcdef", State: api.Stopped, Matched: true, Killed: 2}))
}

func TestDoctorFindsBadDaemons(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		daemon      *falseDaemon
		status      int
		check, want string
	}{
		"leaks":          {&falseDaemon{}, 1, "runaway", "fail: survived"},
		"starts nothing": {&falseDaemon{idle: true}, 1, "runaway", "fail: did not start"},
		"old and busy":   {&falseDaemon{version: "0.0.1", refusal: "the daemon is Paddock 0.0.1"}, 1, "daemon", "fail: 0.0.1"},
		"old and idle":   {&falseDaemon{version: "0.0.1", leaves: true}, 0, "daemon", "ok: replaced one of version 0.0.1"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPatient(t)
			test.daemon.serve(p)
			p.doctor(test.status, map[string]string{test.check: test.want})
		})
	}
}
