package client

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestSSHURLs(t *testing.T) {
	for text, want := range map[string]sshURL{
		"ssh://box":                  {"ssh://box", "box", "", ""},
		"ssh://me@box:2222":          {"ssh://me@box:2222", "me@box", "2222", ""},
		"ssh://me@corp@box:2222:a:b": {"ssh://me@corp@box:2222", "me@corp@box", "2222", "a:b"},
		"ssh://box:123456":           {"ssh://box", "box", "", "123456"},
		"ssh://box:22abcd":           {"ssh://box", "box", "", "22abcd"},
		"ssh://me@[::1]:22:web":      {"ssh://me@[::1]:22", "me@::1", "22", "web"},
	} {
		if got, err := parseSSH(text); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for _, host := range []string{"", "-V", "-v@box", "me@-V", "box -v", "a;b", "$x", "box/path", "box\n", "box:0", "box:70000", "me:word@box", "[-V]"} {
		if argv, err := NewClient(Local{}).hostArgv(sshScheme + host); err == nil {
			t.Errorf("%q became %q", host, argv)
		}
	}
	if argv := sshArgv("box", "22"); !slices.Equal(argv[len(argv)-4:], []string{"--", "box", "paddock", "proxy"}) {
		t.Errorf("the destination could be read as an option: %q", argv)
	}
}

func TestHelloAmidNoise(t *testing.T) {
	const line = helloMark + `{"version":"7"}`
	for text, problem := range map[string]string{
		"motd\n" + helloMark + "\nno newline" + line + "\nrest": "",
		strings.Repeat("motd\n", 9999) + line + "\nrest":        "",
		strings.Repeat("y\n", maxNoise) + line + "\n":           "1 MiB",
		line + "\r\n": "terminal",
		"motd\n":      "EOF",
	} {
		in := bufio.NewReader(strings.NewReader(text))
		h, err := readHello(in, io.Discard)
		rest, _ := io.ReadAll(in)
		if problem == "" && (err != nil || h.Version != "7" || string(rest) != "rest") || problem != "" && (err == nil || !strings.Contains(err.Error(), problem)) {
			t.Errorf("%.40q: got %+v, %v", text, h, err)
		}
	}
}

func TestSilentLoginIsGivenUp(t *testing.T) {
	tunnel, err := startTunnel(testkit.Helper("warn", "Continue?", "sleep"))
	if err != nil {
		t.Fatal(err)
	}
	testkit.Eventually(t, "it has asked", func() bool { return tunnel.diagnostics.quote() != "" })
	if _, err := tunnel.awaitHello(t.Context(), time.Millisecond); err == nil || !strings.Contains(err.Error(), `did not answer in 1ms, after "Continue?"`) {
		t.Errorf("got %v", err)
	}
	<-tunnel.exited
}

// A network joins a link to an HTTP/2 server by way of join, and can go dead.
type network struct {
	accepted chan net.Conn
	close    sync.Once
	dials    atomic.Int64
	deadUpTo atomic.Int64 // connections up to this number carry nothing
	proxies  atomic.Int64
}

func (n *network) Addr() net.Addr { return &net.UnixAddr{} }
func (n *network) Close() error   { n.close.Do(func() { close(n.accepted) }); return nil }

func (n *network) Accept() (net.Conn, error) {
	if conn, ok := <-n.accepted; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (n *network) dial(context.Context) (net.Conn, api.Build, error) {
	number := n.dials.Add(1)
	client, near := net.Pipe()
	far, proxy := net.Pipe()
	daemon, server := net.Pipe()
	carry := func(to, from net.Conn) {
		_, _ = io.Copy(writerFunc(func(p []byte) (int, error) {
			if number <= n.deadUpTo.Load() {
				return len(p), nil
			}
			return to.Write(p)
		}), from)
	}
	go carry(far, near)
	go carry(near, far)
	n.proxies.Add(1)
	go func() {
		_ = join(daemon, proxy, proxy)
		_, _ = daemon.Close(), proxy.Close()
		n.proxies.Add(-1)
	}()
	n.accepted <- server
	return client, api.Build{}, nil
}

func TestKeepAlives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &network{accepted: make(chan net.Conn)}
		mux := http.NewServeMux()
		mux.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
			for i := 0; r.URL.Path == "/logs" && i < 600; i++ {
				time.Sleep(time.Second)
				_, _ = w.Write(api.AppendFrame(nil, api.FrameStdout, nil))
				_ = http.NewResponseController(w).Flush()
			}
			_, _ = w.Write(api.JSONFrame(api.FrameReply, api.Reply{Output: r.Header.Get(api.UndeliveredHeader)}))
		})
		server := &http.Server{Handler: mux, Protocols: api.Protocols()}
		go func() { _ = server.Serve(n) }()
		defer server.Close()
		c := NewClient(Local{})
		defer c.Close()
		c.Host, c.links["box"] = "box", newLink("box", n.dial)

		_, err := c.Logs(t.Context(), api.LogsRequest{}, &Stream{})
		if time.Sleep(time.Hour); err != nil || n.dials.Load() != 1 || n.proxies.Load() != 1 {
			t.Fatalf("a trickle and an idle hour did not keep the connection: %v", err)
		}
		n.deadUpTo.Store(1)
		if _, err := c.Eval(t.Context(), api.EvalRequest{}, nil); err == nil || !strings.Contains(err.Error(), "not known whether") {
			t.Fatalf("on a dead network: %v", err)
		}
		if time.Sleep(proxySilence); n.proxies.Load() != 0 {
			t.Error("the proxy outlived its client")
		}
		for _, undelivered := range []string{"2", ""} {
			if reply, err := c.Eval(t.Context(), api.EvalRequest{}, nil); err != nil || reply.Output != undelivered {
				t.Errorf("want the undelivered calls %q, got %q, %v", undelivered, reply.Output, err)
			}
		}

		// After a sleep, no call is risked on the old connection.
		synctest.Wait()
		n.deadUpTo.Store(2)
		c.links["box"].conn.wire.lastRead.Add(-int64(time.Hour))
		if _, err := c.Eval(t.Context(), api.EvalRequest{}, nil); err != nil {
			t.Error(err)
		}
	})
}

func TestQueuedCallsShareAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dials, down := 0, errors.New("down")
		l := newLink("box", func(context.Context) (net.Conn, api.Build, error) {
			dials++
			time.Sleep(loginPatience)
			return nil, api.Build{}, down
		})
		var calls sync.WaitGroup
		for range 5 {
			calls.Go(func() {
				if _, err := l.get(t.Context()); !errors.Is(err, down) {
					t.Error(err)
				}
			})
		}
		calls.Wait()
		if _, _ = l.get(t.Context()); dials != 2 {
			t.Errorf("five calls at once and a later one dialled %d times", dials)
		}
	})
}
