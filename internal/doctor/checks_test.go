package doctor

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/config"
	server "github.com/paddock/paddock/internal/daemon"
	"github.com/paddock/paddock/internal/testkit"
)

var testBuild = api.Build{Version: "test", Protocol: api.Protocol, Features: api.Features()}

// TestMain plays the two commands that the checks start.
func TestMain(m *testing.M) {
	var err error
	switch command := strings.Join(os.Args[1:], " "); {
	case command == "daemon serve":
		err = server.Serve(context.Background(), config.Home(os.Getenv("PADDOCK_HOME")), testBuild, false, func() {
			fmt.Println(api.DaemonReady)
			_ = os.Stdout.Close()
			os.Stdout, _ = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
		})
	case strings.HasPrefix(command, "doctor helper "):
		err = PlayHelper(os.Args[3])
	default:
		testkit.Main(m)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// A faultyDaemon is a real one, whose requests and replies are tampered with on the way.
type faultyDaemon struct {
	daemon
	// request gets a pointer to each request. If it returns false, the daemon never hears of it.
	request func(any) bool
	reply   func(*api.Reply)
	output  func([]byte) []byte
}

func pass[R any](ctx context.Context, d faultyDaemon, r R, s *client.Stream, call func(context.Context, R, *client.Stream) (api.Reply, error)) (api.Reply, error) {
	if d.request != nil && !d.request(&r) {
		return api.Reply{}, nil
	}
	if d.output != nil && s != nil {
		inner := s.Output
		s = &client.Stream{Output: func(kind api.FrameKind, data []byte) error { return inner(kind, d.output(data)) }}
	}
	reply, err := call(ctx, r, s)
	if d.reply != nil {
		d.reply(&reply)
	}
	return reply, err
}

func (d faultyDaemon) Run(ctx context.Context, r api.RunRequest, s *client.Stream) (api.Reply, error) {
	return pass(ctx, d, r, s, d.daemon.Run)
}

func (d faultyDaemon) Eval(ctx context.Context, r api.EvalRequest, s *client.Stream) (api.Reply, error) {
	return pass(ctx, d, r, s, d.daemon.Eval)
}

func (d faultyDaemon) Send(ctx context.Context, r api.SendRequest, s *client.Stream) (api.Reply, error) {
	return pass(ctx, d, r, s, d.daemon.Send)
}

func (d faultyDaemon) Read(ctx context.Context, r api.ReadRequest, s *client.Stream) (api.Reply, error) {
	return pass(ctx, d, r, s, d.daemon.Read)
}

func (d faultyDaemon) Manage(ctx context.Context, r api.ManageRequest, s *client.Stream) (api.Reply, error) {
	return pass(ctx, d, r, s, d.daemon.Manage)
}

func (d faultyDaemon) Signal(ctx context.Context, r api.SignalRequest) (api.Reply, error) {
	return pass(ctx, d, r, nil, func(ctx context.Context, r api.SignalRequest, _ *client.Stream) (api.Reply, error) {
		return d.daemon.Signal(ctx, r)
	})
}

func (d faultyDaemon) Stop(ctx context.Context, r api.StopRequest) (api.Reply, error) {
	return pass(ctx, d, r, nil, func(ctx context.Context, r api.StopRequest, _ *client.Stream) (api.Reply, error) {
		return d.daemon.Stop(ctx, r)
	})
}

// List has no ports. No other check than theirs lists anything.
func (d faultyDaemon) List(ctx context.Context, r api.ListRequest) (api.Listing, error) {
	r.Brief = true
	return d.daemon.List(ctx, r)
}

// altering changes the requests of one type.
func altering[R any](change func(*R)) faultyDaemon {
	return faultyDaemon{request: func(request any) bool {
		if r, ok := request.(*R); ok {
			change(r)
		}
		return true
	}}
}

// ignoring drops the requests of one type.
func ignoring[R any]() faultyDaemon {
	return faultyDaemon{request: func(request any) bool {
		_, ignored := request.(*R)
		return !ignored
	}}
}

// withTestbed gives the user an empty home, and these presets.
func withTestbed(t *testing.T, presetFiles map[string]string) (client.Local, *testbed) {
	for _, variable := range testkit.Env(t) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	local := client.Local{Home: config.Home(t.TempDir()), Build: testBuild}
	for name, text := range presetFiles {
		dir := local.Home.Path("presets", name)
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "preset.toml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	bed, err := newTestbed(local, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := bed.close(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return local, bed
}

// expectFinding makes one check, and wants a status and some of the detail, as "fail: words".
func expectFinding(t *testing.T, local client.Local, bed *testbed, check, want string) {
	t.Helper()
	e := &examination{Options: Options{Local: local, Only: []string{check}, Timeout: testkit.Patience}}
	findings := e.checkLive(t.Context(), bed)
	status, words, _ := strings.Cut(want, ": ")
	if f := findings[len(findings)-1]; f.Check != check || f.Status != status || !strings.Contains(f.Detail, words) {
		t.Errorf("want %q, got %+v", want, findings)
	}
}

func needPython(t *testing.T) {
	if runtime.GOOS == "windows" {
		testkit.Need(t, "python")
	} else {
		testkit.Need(t, "python3")
	}
}

// That each check passes on a sound machine is tested through the command, in package e2e.
func TestEachCheckFailsWhenTheDaemonBreaksItsGuarantee(t *testing.T) {
	local, sound := withTestbed(t, nil)
	killing := altering(func(r *api.SignalRequest) { r.Signal = "KILL" })
	garbling := altering(func(r *api.SendRequest) { r.Text = []byte("Zo?") })
	wrapping := faultyDaemon{output: func(data []byte) []byte { return bytes.ReplaceAll(data, []byte(" "), []byte(" \n")) }}
	unlimited := faultyDaemon{request: func(request any) bool {
		switch r := request.(type) {
		case *api.RunRequest:
			r.MemoryMB = 0
		case *api.SendRequest:
			r.Wait = time.Second
		}
		return true
	}}
	blind := faultyDaemon{reply: func(r *api.Reply) { r.State = strings.Replace(r.State, api.Input, api.Running, 1) }}
	// This one only says that the command has timed out.
	idle := altering(func(r *api.EvalRequest) {
		if *r.Timeout != helperLife {
			r.Timeout, r.Until = new(helperLife), helperReady
		}
	})
	idle.reply = func(r *api.Reply) { r.State = strings.Replace(r.State, api.Running, api.Timeout, 1) }

	for name, test := range map[string]struct {
		daemon      faultyDaemon
		check, want string
	}{
		"nothing starts":         {ignoring[api.RunRequest](), "runaway", "the helper starts"},
		"a stop leaks":           {ignoring[api.StopRequest](), "runaway", "the child survived"},
		"Ctrl-C kills, terminal": {killing, "ctrl-c terminal", "catches Ctrl-C"},
		"Ctrl-C kills, pipes":    {killing, "ctrl-c pipes", "catches Ctrl-C"},
		"a line is split":        {wrapping, "long-line terminal", "only the first"},
		"a question is missed":   {blind, "question terminal", "state=input at a question\ngot: [state=running"},
		"an answer is garbled":   {garbling, "question terminal", "hi Zo?"},
		"the first size is lost": {altering(func(r *api.RunRequest) { r.Cols = 90 }), "resize", "size 90x24"},
		"a resize is lost":       {ignoring[api.ManageRequest](), "resize", "sees 100x30 after a resize"},
		"a port is not awaited":  {altering(func(r *api.ReadRequest) { r.Waiting = api.Waiting{} }), "ports", "until_port sees"},
		"a port is not listed":   {faultyDaemon{}, "ports", "got: the ports []"},
		"there is no limit":      {unlimited, "memory", "expected: state=limit"},
		"the limit is too low":   {faultyDaemon{reply: func(r *api.Reply) { r.State = api.Limit }}, "memory", "a small program runs on"},
		"a status is guessed":    {faultyDaemon{reply: func(r *api.Reply) { r.Guessed = true }}, "status python", "guessed=true"},
		"a REPL's line is split": {wrapping, "long-line python", "only the first"},
		"a timeout leaks":        {idle, "timeout python", "the child survived"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if strings.HasSuffix(test.check, "python") {
				needPython(t)
			}
			faulty := *sound
			test.daemon.daemon = sound.daemon
			faulty.daemon = test.daemon
			expectFinding(t, local, &faulty, test.check, "fail: "+test.want)
		})
	}
}

func TestEachREPLCheckFindsABrokenPreset(t *testing.T) {
	needPython(t)
	tests := map[string]struct{ keys, doctor, kind, want string }{
		"succeeds":    {"", "fail = 'pass'", "status", "fail: exit=1, not guessed, for the preset's fail\ngot: [state=done exit=0"},
		"fails":       {"", "set = '1 / 0'", "status", "fail: exit=0, not guessed, for the preset's set\ngot: [state=done exit=1"},
		"miscounts":   {"", "fail_status = 3", "status", "fail: exit=3"},
		"forgets":     {"", "set = 'paddock_kept = 141'", "status", "fail: prints 42"},
		"cuts":        {"", `print = "print('{text}'[:132])"`, "long-line", "fail: only the first 13"},
		"garbles":     {"", `print = "print('{text}'.replace('\u0436', '?'))"`, "long-line", "fail: only the first 5 "},
		"silent":      {"", "ask = 'pass'", "question", "fail: state=input"},
		"deaf":        {"", `ask = "name = input('Name? ')"`, "question", "fail: after the answer"},
		"restarts":    {"cancel = '1 / 0'", "", "timeout", "fail: restarted=true"},
		"resets":      {"cancel = 'paddock_kept = 0'", "", "timeout", "fail: prints 42"},
		"childless":   {"", "spawn = 'pass'", "timeout", "fail: spawn starts a child"},
		"prompt":      {"", "spawn = ''\nhang = 'pass'", "timeout", "fail: state=timeout"},
		"unready":     {"setup = ['1 / 0']", "", "status", "fail: the REPL starts"},
		"incomplete":  {"", "ask = ''", "question", "skip: needs ask"},
		"sound":       {"setup = ['one = 1']", "get = 'print(paddock_kept + one)'", "status", "ok: exit=0 and exit=1"},
		"sound_hangs": {"", "spawn = ''\nhang = 'while True: pass'", "timeout", "ok: kept the variables"},
	}
	files := map[string]string{}
	for name, test := range tests {
		files[name] = fmt.Sprintf("extends = 'python'\n%s\n[doctor]\nstart = true\n%s", test.keys, test.doctor)
	}
	local, bed := withTestbed(t, files)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectFinding(t, local, bed, test.kind+" "+name, test.want)
		})
	}
}

func TestAStartUpFileThatAsksIsSuggested(t *testing.T) {
	testkit.Need(t, "bash")
	local, bed := withTestbed(t, nil)
	if err := os.WriteFile(filepath.Join(os.Getenv("HOME"), ".bashrc"), []byte("read -p 'Update? '\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expectFinding(t, local, bed, "status bash", "fail: a start-up file may be asking a question")
}
