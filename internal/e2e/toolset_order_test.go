//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func TestREPLMCPKeepsOrder(t *testing.T) {
	c := newPaddock(t).hastyClient("--tools", "repl-mcp", "--no-web-ui")
	var made struct{ SessionID string }
	_ = json.Unmarshal([]byte(c.together("create_session", args{"presetConfig": "bash"}).text), &made)
	var calls []any
	for n := range 6 {
		calls = append(calls, "send_input_to_session", args{
			"sessionId": made.SessionID, "input": fmt.Sprintf("order+=%d; echo $order", n), "options": args{"wait_for_prompt": true},
		})
	}
	c.together(calls...).has(`"rawOutput":"012345"`)
}

func TestPwshREPLKeepsOrder(t *testing.T) {
	testkit.Need(t, "pwsh")
	c := newPaddock(t).hastyClient("--tools", "pwsh-repl")
	c.together("pwsh", args{"script": "$order = 'a'"}, "pwsh", args{"script": "$order += 'b'", "sessionId": "default"}, "pwsh", args{"script": "$order"}).says("ab")
	c.together("stdio", args{"data": "c"}, "stdio", args{"data": "d"}, "stdio", args{"data": "e\n"}, "pwsh", args{"script": "'got ' + (Read-Host)"}).has("got cde")
}

func TestAgentREPLKeepsOrder(t *testing.T) {
	testkit.Need(t, "julia")
	newPaddock(t).withJuliaCache().hastyClient("--tools", "agentrepl").
		together("session", args{"action": "create", "name": "side"}, "eval", args{"code": "first_one = 1"},
			"eval", args{"code": "second_one = first_one", "session": "side"}, "info", args{}).has("first_one, second_one")
}
