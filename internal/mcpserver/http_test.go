package mcpserver

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mark3labs/mcp-go/server"
)

func post(h http.Handler, session, message string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodPost, HTTPPath, strings.NewReader(message))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set(server.HeaderKeySessionID, session)
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func TestIdleHTTPClientsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &httpClients{options: Options{Tools: PaddockTools}, byID: map[string]*httpClient{}}
		defer h.closeAll()
		open := func() string {
			time.Sleep(time.Second)
			return post(h, "", initialize).Header().Get(server.HeaderKeySessionID)
		}
		check := func(what, session string, status int) {
			t.Helper()
			if got := post(h, session, `{"jsonrpc":"2.0","id":2,"method":"ping"}`).Code; got != status {
				t.Errorf("%s got %d, not %d", what, got, status)
			}
		}
		check("a call before initialize", "", http.StatusNotFound)

		idle, busy, listening := open(), open(), open()
		stream := httptest.NewRequest(http.MethodGet, HTTPPath, nil)
		stream.Header.Set(server.HeaderKeySessionID, listening)
		go h.ServeHTTP(httptest.NewRecorder(), stream)
		for range 3 {
			time.Sleep(clientIdle / 2)
			check("a client in use", busy, http.StatusOK)
		}
		check("an idle client", idle, http.StatusNotFound)

		next := open()
		for range maxClients - 2 {
			open()
		}
		check("the longest idle of too many", busy, http.StatusNotFound)
		check("the next", next, http.StatusOK)
		check("a client with a stream open", listening, http.StatusOK)
	})
}
