package webterm

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const (
	// protocol is the WebSocket subprotocol. A page offers the token as a second
	// one, which is the only header that it can set.
	protocol = "paddock"
	// maxMessage is the most that a page may send at once. A session's page may send maxPaste.
	maxMessage = 1 << 20

	// A page is brought up to date every samplePeriod, and after a change, but no
	// sooner than leastPause after the last time.
	samplePeriod = time.Second
	leastPause   = 100 * time.Millisecond
	// restRatio keeps the measuring of many sessions to a small part of one core.
	restRatio = 10

	// heartbeatPeriod is well under the silence that page/link.js takes for an outage.
	heartbeatPeriod = time.Second
)

// A socket is the connection to one open page.
type socket struct {
	conn *websocket.Conn
	ctx  context.Context // It ends when either side goes.

	mu       sync.Mutex
	lastSent map[string][]byte // It holds the last update of each kind.
}

// withSocket upgrades a request that has the token. Serve must read the
// connection until that fails. A request with ?heartbeat also gets heartbeats.
func (s *Server) withSocket(serve func(*socket, *http.Request)) http.HandlerFunc {
	upgrader := websocket.Upgrader{Subprotocols: []string{protocol}}
	return func(w http.ResponseWriter, r *http.Request) {
		if !slices.ContainsFunc(websocket.Subprotocols(r), s.guard.isToken) {
			refuse(w)
			return
		}
		conn, err := upgrader.Upgrade(w, r, nil)
		if err != nil {
			return // Upgrade has sent the error to the client.
		}
		if s.options.Opened != nil {
			defer s.options.Opened()()
		}
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		conn.SetReadLimit(maxMessage)
		k := &socket{conn: conn, ctx: ctx, lastSent: map[string][]byte{}}
		if r.URL.Query().Has("heartbeat") {
			go k.sendHeartbeats()
		}
		serve(k, r)
	}
}

// sendHeartbeats lets a page tell a quiet daemon from a frozen one. It waits for
// nothing but the connection, so work on the sessions cannot hold it up.
func (k *socket) sendHeartbeats() {
	for k.ctx.Err() == nil {
		k.sendUpdate("heartbeat", true)
		select {
		case <-k.ctx.Done():
		case <-time.After(heartbeatPeriod):
		}
	}
}

// write blocks while the page is behind. If it fails, so does the reader.
func (k *socket) write(kind int, data []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.conn.WriteMessage(kind, data) != nil {
		_ = k.conn.Close()
	}
}

func encode(kind string, value any) []byte {
	data, _ := json.Marshal(map[string]any{kind: value}) // Plain data always encodes.
	return data
}

// sendUpdate sends {kind: value}.
func (k *socket) sendUpdate(kind string, value any) {
	k.write(websocket.TextMessage, encode(kind, value))
}

// update calls sendUpdate unless the page has that value already. Only one goroutine may call it.
func (k *socket) update(kind string, value any) {
	if data := encode(kind, value); !bytes.Equal(data, k.lastSent[kind]) {
		k.lastSent[kind] = data
		k.write(websocket.TextMessage, data)
	}
}

// keepUpdated calls sample now, and again and again while the page is open.
func (k *socket) keepUpdated(changed func() <-chan struct{}, sample func()) {
	for k.ctx.Err() == nil {
		change, began := changed(), time.Now()
		sample()
		select {
		case <-k.ctx.Done():
		case <-time.After(min(max(leastPause, restRatio*time.Since(began)), restRatio*samplePeriod)):
		}
		select {
		case <-k.ctx.Done():
		case <-change:
		case <-time.After(samplePeriod - time.Since(began)):
		}
	}
}

func (k *socket) discardInput() {
	for {
		if _, _, err := k.conn.NextReader(); err != nil {
			return
		}
	}
}
