package e2e

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// Another session is the person's terminal here, so that this runs on every OS.
func TestAttachFromASession(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	a.call("run", args{"name": "asker", "argv": testkit.Helper("ask", "Name? ", "sleep"), "tty": true, "until": `Name\?`, "wait_s": long})
	a.call("run", args{"name": "seat", "argv": []string{p.binary, "attach", "asker"}, "tty": true, "background": true}).is("state=running")
	sees := func(text string) {
		var screen reply
		defer func() {
			if t.Failed() {
				t.Logf("the last screen:\n%s", screen.text)
			}
		}()
		testkit.Eventually(t, "the person sees "+text, func() bool {
			screen = a.call("read", args{"id": "seat", "view": "screen"})
			return strings.Contains(screen.out, text)
		})
	}
	sees("Name?")
	a.call("send", args{"id": "seat", "text": "Ada", "wait_s": 0})
	sees("got Ada")
	a.call("send", args{"id": "seat", "keys": []string{"C-]"}, "wait_s": 0})
	a.call("read", args{"id": "seat", "until": "never", "wait_s": long}).is("state=done exit=0")
	a.call("read", args{"id": "asker"}).is("state=running").has("got Ada")
}
