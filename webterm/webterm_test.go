package webterm_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/paddock/paddock/internal/terminal"
	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
	"github.com/paddock/paddock/webterm"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type site struct {
	*webterm.Server
	t                   testing.TB
	sup                 *supervisor.Supervisor
	host, token, cookie string
}

func newSite(t testing.TB) *site {
	s := &site{t: t, sup: must(supervisor.Open(supervisor.Options{Dir: t.TempDir()}))}
	t.Cleanup(s.sup.Close)
	s.Server = must(webterm.Listen(s.sup, webterm.Options{}))
	t.Cleanup(func() { _ = s.Close() })
	link := must(url.Parse(s.URL("")))
	s.host, s.token = link.Host, link.Query().Get("token")
	_, header, _ := s.ask("GET "+link.RequestURI(), "", nil)
	s.cookie, _, _ = strings.Cut(header.Get("Set-Cookie"), ";")
	return s
}

func (s *site) start(terminal bool, argv ...string) *supervisor.Session {
	return must(s.sup.Start(supervisor.Spec{Argv: argv, Env: testkit.Env(s.t), Dir: os.TempDir(), Terminal: terminal, OpenStdin: true}))
}

// ask makes a request such as "GET /", and follows no redirect.
func (s *site) ask(line, form string, headers map[string]string) (status int, header http.Header, body string) {
	method, target, _ := strings.Cut(line, " ")
	if method == http.MethodGet {
		form = ""
	}
	request := must(http.NewRequest(method, "http://"+s.host+target, strings.NewReader(form)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	if host := headers["Host"]; host != "" {
		request.Host = host
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	check(s.t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusSwitchingProtocols {
		body = string(must(io.ReadAll(response.Body)))
	}
	return response.StatusCode, response.Header, body
}

func TestGuard(t *testing.T) {
	s := newSite(t)
	session := s.start(false, testkit.Helper("print", "private")...)
	session.Wait(t.Context(), supervisor.Wait{IgnoreInput: true})
	id := session.ID()
	for _, route := range []struct {
		line   string
		status int
		data   bool
	}{
		{"GET /", 200, false}, {"GET /session/" + id, 200, false}, {"GET /page/session.js", 200, false}, {"GET /third_party/xterm/xterm.mjs", 200, false},
		{"GET /socket/sessions", 101, true}, {"GET /socket/session/" + id, 101, true}, {"POST /session/" + id + "/log", 200, true}, {"POST /check", 200, true},
		{"GET /stack/0/log", 200, false}, {"GET /socket/stack/0/log", 101, true},
		{"POST /session/" + id + "/pictures/record.jsonl", 404, true},
		{"POST /session/" + id + "/history/1", 200, true}, {"POST /session/" + id + "/history/2", 404, true},
	} {
		try := func(token, name, value string) (int, string) {
			headers := map[string]string{
				"Cookie": s.cookie, "Origin": "http://" + s.host, "Connection": "Upgrade", "Upgrade": "websocket",
				"Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==", "Sec-WebSocket-Protocol": "paddock, " + token,
			}
			if name == "Host" {
				headers["Origin"] = "http://" + value
			}
			headers[name] = value
			status, header, body := s.ask(route.line, "token="+token, headers)
			if status != 101 && !strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';") {
				t.Errorf("%s: the policy is %q", route.line, header.Get("Content-Security-Policy"))
			}
			return status, body
		}
		if status, body := try(s.token, "Accept", "*/*"); status != route.status || (route.line == "POST /session/"+id+"/log") != (body == "private\n") {
			t.Errorf("%s from the page itself: %d %.40q", route.line, status, body)
		}
		refused := [][3]string{
			{"", "Cookie", ""}, {"", "Cookie", s.cookie + "x"}, {s.token, "Host", "other.example"}, {s.token, "Host", "localhost.example"},
			{s.token, "Origin", "http://other.example"}, {s.token, "Origin", "http://localhost:1"}, {s.token, "Origin", "null"},
		}
		if route.data { // the cookie is all that another server on localhost gets to see
			_, value, _ := strings.Cut(s.cookie, "=")
			refused = append(refused, [3]string{"", "Cookie", s.cookie}, [3]string{value, "Cookie", s.cookie})
		}
		for _, c := range refused {
			if status, body := try(c[0], c[1], c[2]); (status != 401 && status != 403) || strings.Contains(body, "private") {
				t.Errorf("%s with %q: %d %.40q", route.line, c, status, body)
			}
		}
	}
}

func TestOneTimeURL(t *testing.T) {
	s := newSite(t)
	line := "GET " + must(url.Parse(s.OneTimeURL("abc"))).RequestURI()
	if _, header, _ := s.ask(line, "", nil); header.Get("Location") != s.URL("abc") || strings.Contains(line, s.token) {
		t.Errorf("%s leads to %q", line, header.Get("Location"))
	}
	if status, _, _ := s.ask(line, "", nil); status != http.StatusUnauthorized {
		t.Errorf("the second time: %d", status)
	}
}

func TestPortThatIsTakenIsSkipped(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			taken, err := net.Listen("tcp", address)
			if err != nil {
				t.Skip(err)
			}
			defer taken.Close()
			port := taken.Addr().(*net.TCPAddr).Port
			server := must(webterm.Listen(nil, webterm.Options{Port: port}))
			defer server.Close()
			if server.Port() <= port {
				t.Errorf("it took %d, with %d in use", server.Port(), port)
			}
		})
	}
}

// A page speaks the protocol as page/session.js does.
type page struct {
	*websocket.Conn
	screen             *terminal.Screen
	position           uint64
	received, repaints int
}

func (s *site) open(session *supervisor.Session, p *page) *page {
	dialer := websocket.Dialer{Subprotocols: []string{"paddock", s.token}}
	conn, response, err := dialer.Dial(fmt.Sprintf("ws://%s/socket/session/%s?from=%d", s.host, session.ID(), p.position), http.Header{"Cookie": {s.cookie}})
	if err != nil {
		s.t.Fatal(err)
	}
	_ = response.Body.Close()
	s.t.Cleanup(func() { _ = conn.Close() })
	p.Conn = conn
	return p
}

func (p *page) lines() []string {
	lines, _, _ := p.screen.Text()
	return lines
}

// drawUntil draws frames up to one that holds the text.
func (p *page) drawUntil(text string) error {
	_ = p.SetReadDeadline(time.Now().Add(testkit.Patience))
	for {
		kind, frame, err := p.ReadMessage()
		if err != nil {
			return fmt.Errorf("never got %q: %w", text, err)
		}
		if kind != websocket.BinaryMessage {
			continue
		}
		if frame[0]&1 != 0 {
			p.screen = terminal.NewScreen(int(binary.BigEndian.Uint16(frame[1:])), int(binary.BigEndian.Uint16(frame[3:])))
			p.repaints++
		}
		p.position, p.received = binary.BigEndian.Uint64(frame[5:]), p.received+len(frame)
		p.screen.Write(frame[13:])
		_ = p.SetReadDeadline(time.Now().Add(testkit.Patience))
		_ = p.WriteJSON(map[string]string{"do": "drawn"})
		if strings.Contains(string(frame[13:]), text) {
			return nil
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReconnectingLosesAndDoublesNothing(t *testing.T) {
	s := newSite(t)
	session := s.start(false, testkit.Helper("cat")...)
	p := &page{}
	var want []string
	for i := range 20 {
		want = append(want, fmt.Sprintf("line %d.", i))
		check(t, session.Send(t.Context(), []byte(want[i]+"\n")))
		check(t, s.open(session, p).drawUntil(want[i]))
		_ = p.Close()
	}
	if got := p.lines()[:21]; !slices.Equal(got, append(want, "")) || p.repaints != 1 {
		t.Errorf("after %d repaints: %q", p.repaints, got)
	}
}

const floodBytes = 100 << 20

// startFlood starts a session that prints floodBytes when a line is typed, then
// "the end", and waits. Without output processing a terminal is at its fastest.
func (s *site) startFlood() *supervisor.Session {
	testkit.Need(s.t, "sh", "stty")
	var block []byte
	for i := range 1 << 13 {
		block = fmt.Appendf(block, "%0126d\r\n", i)
	}
	path := filepath.Join(s.t.TempDir(), "block")
	check(s.t, os.WriteFile(path, block, 0o600))
	script := `stty -opost; printf ready; read go; for i in $(seq "$2"); do cat "$1"; done; printf 'the end'; read go`
	return s.start(true, "sh", "-c", script, "sh", path, strconv.Itoa(floodBytes/len(block)))
}

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestStalledViewerInAFlood(t *testing.T) {
	s := newSite(t)
	session := s.startFlood()
	stalled, keen := s.open(session, &page{}), s.open(session, &page{})
	check(t, stalled.drawUntil("ready"))
	before := heap()
	check(t, keen.WriteMessage(websocket.BinaryMessage, []byte("\r")))
	check(t, keen.drawUntil("the end"))
	if grown := heap() - before; grown > floodBytes/8 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	check(t, stalled.drawUntil("the end"))
	want, _, _, _ := session.Screen()
	if !slices.Equal(stalled.lines(), want) || !slices.Equal(keen.lines(), want) || !strings.HasSuffix(want[len(want)-2], "08191") {
		t.Errorf("the stalled page has %q,\nthe other %q,\nand the session %q", stalled.lines(), keen.lines(), want)
	}
	if log := must(session.Log()); stalled.received > 1<<20 || log.End().Offset < floodBytes*9/10 {
		t.Errorf("the stalled page was sent %d bytes of %d", stalled.received, log.End().Offset)
	}
}

// BenchmarkFlood shows what viewers cost the program that they watch.
func BenchmarkFlood(b *testing.B) {
	for _, viewer := range []string{"none", "stalled", "reading"} {
		b.Run(viewer, func(b *testing.B) {
			b.SetBytes(floodBytes)
			for b.Loop() {
				s := newSite(b)
				session := s.startFlood()
				switch viewer {
				case "stalled":
					s.open(session, &page{})
				case "reading":
					go s.open(session, &page{}).drawUntil("the end") //nolint:errcheck // only its cost matters
				}
				check(b, session.Send(b.Context(), []byte("\r\r")))
				session.Wait(b.Context(), supervisor.Wait{IgnoreInput: true})
			}
		})
	}
}
