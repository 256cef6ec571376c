package client

import (
	"encoding/json"
	"sync/atomic"
	"testing"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/platform"
)

// serveFirstRelease answers greetings as a daemon of the first release does. It counts
// the greetings under another version, for which an idle one would leave.
func serveFirstRelease(t *testing.T) (home config.Home, strangers *atomic.Int64) {
	home, strangers = config.Home(t.TempDir()), new(atomic.Int64)
	dir, err := home.Run()
	if err == nil {
		err = platform.MakePrivateDir(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	listener, err := platform.Listen(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			var greeting struct{ Version, Purpose string }
			_, _ = api.ReadLine(conn, &greeting)
			welcome := map[string]string{"version": "first"}
			if greeting.Purpose == "" && greeting.Version != "first" {
				strangers.Add(1)
				welcome["refusal"] = "it is busy"
			}
			_ = api.WriteLine(conn, welcome)
			_ = conn.Close()
		}
	}()
	return home, strangers
}

func TestBusyDaemonOfTheFirstRelease(t *testing.T) {
	home, strangers := serveFirstRelease(t)
	ours := api.Build{Version: "later", Protocol: 1}
	for _, test := range []struct {
		name          string
		local         Local
		wantStrangers int64
		wantRefusal   bool
	}{
		{"a client that would replace it", Local{Home: home, Build: ours, File: ProgramFile()}, 1, false},
		{"a client whose file has gone", Local{Home: home, Build: ours}, 0, false},
		{"another protocol", Local{Home: home, Build: api.Build{Version: "later", Protocol: 2}, File: ProgramFile()}, 1, true},
	} {
		conn, daemon, err := test.local.Connect(t.Context())
		if err == nil {
			_ = conn.Close()
		}
		if (err != nil) != test.wantRefusal || (err == nil && daemon.Version != "first") {
			t.Errorf("%s: got %+v, %v", test.name, daemon, err)
		}
		if got := strangers.Swap(0); got != test.wantStrangers {
			t.Errorf("%s: greeted it %d times under another version", test.name, got)
		}
	}
}

func TestHellosOfTheFirstRelease(t *testing.T) {
	ours := api.Build{Version: "later", Protocol: 1, Features: []string{"new"}}
	var theirs hello
	if err := json.Unmarshal([]byte(`{"version":"083a607"}`), &theirs); err != nil {
		t.Fatal(err)
	}
	if daemon, err := theirs.daemon(ours); err != nil || daemon.Version != "083a607" || daemon.Has("new") {
		t.Errorf("its proxy stands for %+v, %v", daemon, err)
	}
	if got := newHello(ours).Version; got != "083a607" {
		t.Errorf("its client would hang up on the version %q", got)
	}
	if got := newHello(api.Build{Version: "later", Protocol: 2}).Version; got != "later" {
		t.Errorf("its client would take protocol 2 for the version %q", got)
	}
}
