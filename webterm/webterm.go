// Package webterm shows a supervisor's sessions in a browser: a dashboard, and a
// terminal for each session.
//
// The pages (page/) are static. All that they show comes over a WebSocket
// (socket.go), and is measured only while one is open. Every request passes the
// guard first (guard.go).
package webterm

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/digest"
	"github.com/paddock/paddock/supervisor"
)

//go:embed page/*.html page/*.css page/*.js page/*.svg third_party/*/*.mjs third_party/*/*.css third_party/*/LICENSE
var assets embed.FS

// portsTried bounds the search for a free port.
const portsTried = 200

// Options configure a Server.
type Options struct {
	// Port is the first to try. If it is 0, the OS picks one.
	Port int
	// Reset, if set, starts a session afresh, and gives its page a button for that.
	Reset func(*supervisor.Session) error
	// CheckReset, if set, returns why Reset is bound to fail, which the page shows in place
	// of offering it. It is asked at each update, so it must be quick and change nothing.
	CheckReset func(*supervisor.Session) error
	// Stacks, if set, says how the stacks stand. Without it their sessions are only grouped.
	Stacks func() []Stack
	// Opened, if set, is called when a page connects, and closed when it has gone.
	Opened func() (closed func())
	// Patterns, if set, gives the digest's patterns in place of the built-in ones. Its type is internal to Paddock.
	Patterns func() *digest.Matcher
}

// A Server serves the pages on loopback, to those who have one of its URLs.
type Server struct {
	sup     *supervisor.Supervisor
	options Options
	port    int
	guard   *guard
	http    *http.Server
	cancel  context.CancelFunc
	running sync.WaitGroup

	resetting sync.Map // It has a key for each session that a page is resetting.
}

// Listen starts a server on the first free port from options.Port.
func Listen(sup *supervisor.Supervisor, options Options) (*Server, error) {
	port, listeners, err := listenLoopback(options.Port)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &Server{sup: sup, options: options, port: port, guard: newGuard(), cancel: cancel}
	s.http = &http.Server{
		Handler: s.routes(), ReadHeaderTimeout: 30 * time.Second, IdleTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	for _, listener := range listeners {
		s.running.Go(func() { _ = s.http.Serve(listener) }) // It ends with Close.
	}
	return s, nil
}

// listenLoopback takes a port on both loopback addresses. A browser may take
// "localhost" for either, and would give the token to whoever had the other.
func listenLoopback(first int) (port int, listeners []net.Listener, err error) {
	probe, noIPv6 := net.Listen("tcp", "[::1]:0")
	if noIPv6 == nil {
		_ = probe.Close()
	}
	for try := range portsTried {
		port = first
		if first != 0 {
			port += try
		}
		var v4, v6 net.Listener
		v4, err = net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil {
			continue
		}
		port = v4.Addr().(*net.TCPAddr).Port
		if noIPv6 != nil {
			return port, []net.Listener{v4}, nil
		}
		v6, err = net.Listen("tcp", "[::1]:"+strconv.Itoa(port))
		if err == nil {
			return port, []net.Listener{v4, v6}, nil
		}
		_ = v4.Close()
	}
	return 0, nil, fmt.Errorf("cannot serve the browser terminal on any of %d ports from %d (paddock attach needs none): %w", portsTried, first, err)
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", file("page/dashboard.html"))
	mux.Handle("GET /session/{id}", file("page/session.html"))
	mux.HandleFunc("GET /{folder}/{path...}", func(w http.ResponseWriter, r *http.Request) {
		file(r.URL.Path[1:]).ServeHTTP(w, r)
	})
	mux.HandleFunc("GET /socket/sessions", s.withSocket(s.serveSessions))
	mux.HandleFunc("GET /socket/dashboard", s.withSocket(s.serveDashboard))
	mux.HandleFunc("GET /socket/session/{id}", s.withSocket(s.serveTerminal))
	mux.HandleFunc("POST /session/{id}/log", s.guard.withToken(s.serveLog))
	mux.Handle("GET /session/{id}/log", file("page/log.html"))
	mux.HandleFunc("GET /socket/log/{id}", s.withSocket(s.serveLogUpdates))
	mux.HandleFunc("POST /session/{id}/log/rows", s.withLog(logRows))
	mux.HandleFunc("POST /session/{id}/log/part", s.withLog(logPart))
	mux.HandleFunc("POST /session/{id}/log/tally", s.withLog(logTally))
	mux.HandleFunc("POST /session/{id}/log/findings", s.withLog(s.logFindings))
	mux.HandleFunc("POST /session/{id}/history/{number}", s.guard.withToken(s.serveCode))
	mux.HandleFunc("POST /session/{id}/pictures/{name}", s.guard.withToken(s.servePicture))
	mux.Handle("GET /stack/{key}/log", file("page/stacklog.html"))
	mux.HandleFunc("GET /socket/stack/{key}/log", s.withSocket(s.serveStackLog))
	mux.HandleFunc("POST /check", s.guard.withToken(func(http.ResponseWriter, *http.Request) {}))
	return s.guard.admit(mux)
}

// Port is the one that the server listens on.
func (s *Server) Port() int { return s.port }

// URL returns the link to a session's page, or to the dashboard if id is "".
// Whoever has it can use every session, until the server is closed.
func (s *Server) URL(id string) string { return s.link(id, s.guard.token) }

// OneTimeURL is like URL, but works once, within a minute. It is for a browser's
// command line, which other users can read.
func (s *Server) OneTimeURL(id string) string { return s.link(id, s.guard.newTicket()) }

func (s *Server) link(id, token string) string {
	path := "/"
	if id != "" {
		path = "/session/" + url.PathEscape(id)
	}
	return fmt.Sprintf("http://localhost:%d%s?token=%s", s.port, path, token)
}

// Close frees the port and disconnects the pages. The sessions go on.
func (s *Server) Close() error {
	s.cancel()
	err := s.http.Close()
	s.running.Wait()
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}
