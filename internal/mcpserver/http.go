package mcpserver

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// HTTPPath is the one path that ServeHTTP answers.
const HTTPPath = "/mcp"

const (
	// clientIdle is how long a client may have no request or stream open before it is
	// taken to have gone.
	clientIdle = time.Hour
	// maxClients bounds those that never say goodbye. The longest idle makes room.
	maxClients = 256
	// maxOversize is how much of a message that is too large is searched for its id.
	maxOversize = 4 * maxMessage
)

// ServeHTTP serves streamable HTTP to any number of clients, until ctx is done. Each
// MCP session is a client of its own, as each `paddock mcp` on stdio is.
func ServeHTTP(ctx context.Context, options Options, listener net.Listener, guard Guard) error {
	clients := &httpClients{options: options, byID: map[string]*httpClient{}}
	probe, err := clients.newClient() // Bad options must fail now, not at the first client.
	if err != nil {
		return err
	}
	probe.close()
	mux := http.NewServeMux()
	mux.Handle(HTTPPath, clients)
	s := &http.Server{Handler: guard.admit(mux), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: 64 << 10}
	defer context.AfterFunc(ctx, func() { _ = s.Close() })()
	err = s.Serve(listener)
	clients.closeAll()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// httpClients routes each request to the MCP session that it names.
type httpClients struct {
	options Options
	closing sync.WaitGroup

	mu   sync.Mutex
	byID map[string]*httpClient
}

// An httpClient is one MCP session. It is also its handler's SessionIdManager.
type httpClient struct {
	all         *httpClients
	id          string
	handler     http.Handler
	ctx         context.Context // It ends all of the client's requests.
	requests    sync.WaitGroup
	close       func()
	initialized atomic.Bool

	// all.mu guards these.
	open   int
	idle   time.Time // This is when open last fell to 0.
	expiry *time.Timer
}

func (h *httpClients) newClient() (*httpClient, error) {
	set, release, err := h.options.open()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	c := &httpClient{all: h, id: rand.Text(), ctx: ctx}
	c.close = func() {
		cancel()
		c.requests.Wait()
		release()
	}
	c.handler = server.NewStreamableHTTPServer(newServer(h.options.Local.Build.Version, set),
		server.WithSessionIdManager(c),
		// Later versions have no sessions, so nothing would tell one agent from another.
		server.WithStreamableHTTPProtocolVersions(mcp.LegacyProtocolVersions()...),
		// The Guard and boundBody do these.
		server.WithDisableLocalhostProtection(true), server.WithMaxRequestBodyBytes(0))
	return c, nil
}

func (h *httpClients) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost && !boundBody(w, r) {
		return
	}
	id := r.Header.Get(server.HeaderKeySessionID)
	h.mu.Lock()
	c := h.byID[id]
	if c != nil {
		c.enterLocked()
	}
	h.mu.Unlock()
	switch {
	case c != nil:
	case id != "":
		http.Error(w, "this MCP session has ended: initialize a new one", http.StatusNotFound)
		return
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "there is no MCP session yet: POST initialize first", http.StatusMethodNotAllowed)
		return
	default:
		var err error
		c, err = h.newClient()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		c.enterLocked() // No other goroutine has c yet.
		defer func() {
			if !c.initialized.Load() {
				c.close()
			}
		}()
	}
	defer c.leave()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(c.ctx, cancel)()
	c.handler.ServeHTTP(w, r.WithContext(ctx))
}

// boundBody answers a message that is too large by its id, so that only that call
// fails and not the client's whole session.
func boundBody(w http.ResponseWriter, r *http.Request) bool {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxMessage+1))
	if err != nil {
		http.Error(w, "cannot read the message: "+err.Error(), http.StatusBadRequest)
		return false
	}
	if len(body) <= maxMessage {
		r.Body = io.NopCloser(bytes.NewReader(body))
		return true
	}
	var long oversized
	for read, rest := len(body), io.LimitReader(r.Body, maxOversize-maxMessage); read > 0; read, _ = io.ReadFull(rest, body) {
		long.add(body[:read])
	}
	var head envelope
	w.Header().Set("Content-Type", "application/json")
	if json.Unmarshal(long.envelope(), &head) != nil || head.ID == nil {
		w.WriteHeader(http.StatusRequestEntityTooLarge)
	}
	_ = json.NewEncoder(w).Encode(head.refuseTooLarge()) // A client that has gone needs no answer.
	return false
}

func (c *httpClient) enterLocked() {
	c.requests.Add(1)
	c.open++
	if c.expiry != nil {
		c.expiry.Stop()
	}
}

// leave ends a request. After the last one, the client has clientIdle to come back.
func (c *httpClient) leave() {
	defer c.requests.Done()
	h := c.all
	h.mu.Lock()
	defer h.mu.Unlock()
	c.open--
	if c.open > 0 || h.byID[c.id] == nil {
		return
	}
	c.idle, c.expiry = time.Now(), time.AfterFunc(clientIdle, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if c.open == 0 && time.Since(c.idle) >= clientIdle {
			h.removeLocked(c)
		}
	})
}

// Generate is called for initialize, and makes the client known.
func (c *httpClient) Generate() string {
	if c.initialized.Swap(true) {
		return c.id
	}
	h := c.all
	h.mu.Lock()
	defer h.mu.Unlock()
	var oldest *httpClient
	for _, other := range h.byID {
		if other.open == 0 && (oldest == nil || other.idle.Before(oldest.idle)) {
			oldest = other
		}
	}
	if len(h.byID) >= maxClients && oldest != nil {
		h.removeLocked(oldest)
	}
	h.byID[c.id] = c
	return c.id
}

// Validate refuses a call that has not come after initialize.
func (c *httpClient) Validate(id string) (terminated bool, err error) { return id != c.id, nil }

// Terminate is called for DELETE.
func (c *httpClient) Terminate(string) (notAllowed bool, err error) {
	c.all.mu.Lock()
	defer c.all.mu.Unlock()
	c.all.removeLocked(c)
	return false, nil
}

func (h *httpClients) removeLocked(c *httpClient) {
	if h.byID[c.id] == nil {
		return
	}
	delete(h.byID, c.id)
	if c.expiry != nil {
		c.expiry.Stop()
	}
	h.closing.Go(c.close)
}

func (h *httpClients) closeAll() {
	h.mu.Lock()
	for _, c := range h.byID {
		h.removeLocked(c)
	}
	h.mu.Unlock()
	h.closing.Wait()
}
