package webterm_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/paddock/paddock/internal/testkit"
)

func TestHeartbeatsComeOnlyWhenAskedFor(t *testing.T) {
	s := newSite(t)
	dial := func(path string) (next func() map[string]any) {
		dialer := websocket.Dialer{Subprotocols: []string{"paddock", s.token}}
		conn, response, err := dialer.Dial("ws://"+s.host+path, http.Header{"Cookie": {s.cookie}})
		check(t, err)
		_ = response.Body.Close()
		t.Cleanup(func() { _ = conn.Close() })
		check(t, conn.SetReadDeadline(time.Now().Add(testkit.Patience)))
		return func() (message map[string]any) {
			check(t, conn.ReadJSON(&message))
			return message
		}
	}
	plain, beating := dial("/socket/sessions"), dial("/socket/sessions?heartbeat")
	for beats := 0; beats < 2; {
		if beating()["heartbeat"] == true {
			beats++
		}
	}
	s.start(false, testkit.Helper("sleep")...)
	for listed := []any{}; len(listed) == 0; {
		message := plain()
		if message["heartbeat"] != nil {
			t.Fatal("a client that asked for no heartbeat got one")
		}
		listed, _ = message["sessions"].([]any)
	}
}
