//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/paddock/paddock/internal/testkit"
)

// A firefox is a headless Firefox with one tab, driven by WebDriver BiDi.
type firefox struct {
	t    *testing.T
	conn *websocket.Conn
	tab  string
	sent int
}

// firefoxProfile makes a profile that saves downloads in the workspace, and fails the test
// on a request for any other machine.
func firefoxProfile(p *paddock) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.t.Errorf("Firefox asked for %s", r.RequestURI)
		w.WriteHeader(http.StatusForbidden)
	}))
	p.t.Cleanup(proxy.Close)
	prefs, err := os.ReadFile("testdata/firefox-prefs.js")
	if err != nil {
		p.t.Fatal(err)
	}
	port := proxy.Listener.Addr().(*net.TCPAddr).Port
	for name, value := range (args{
		"network.proxy.http_port": port, "network.proxy.ssl_port": port, "browser.download.folderList": 2, "browser.download.dir": p.folder,
	}) {
		prefs = fmt.Appendf(prefs, "user_pref(%q, %#v);\n", name, value)
	}
	return filepath.Dir(p.write(filepath.Join(p.t.TempDir(), "user.js"), string(prefs)))
}

func startFirefox(p *paddock) *firefox {
	t, profile := p.t, firefoxProfile(p)
	cmd := exec.Command("firefox-esr", "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "about:blank")
	// Without the first variable, Firefox ignores the preference that turns its remote settings off.
	cmd.Env = append(testkit.ClientEnv(t), "MOZ_DISABLE_NONLOCAL_CONNECTIONS=1", "MOZ_CRASHREPORTER_DISABLE=1")
	// Its child processes share this pipe, so Wait returns only when they have all left the profile.
	var output strings.Builder
	cmd.Stderr = &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if t.Failed() {
			t.Logf("Firefox wrote:\n%s", &output)
		}
	})
	var server struct {
		Host string `json:"ws_host"`
		Port int    `json:"ws_port"`
	}
	testkit.Eventually(t, "Firefox listens", func() bool {
		data, _ := os.ReadFile(filepath.Join(profile, "WebDriverBiDiServer.json"))
		return json.Unmarshal(data, &server) == nil
	})
	conn, response, err := new(websocket.Dialer).Dial(fmt.Sprintf("ws://%s:%d/session", server.Host, server.Port), nil)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	t.Cleanup(func() { _ = conn.Close() })
	f := &firefox{t: t, conn: conn}
	f.call("session.new", args{"capabilities": args{}})
	f.call("session.subscribe", args{"events": []string{"log.entryAdded"}})
	f.tab = f.call("browsingContext.getTree", args{}).Contexts[0].Context
	f.call("browsingContext.setViewport", args{"context": f.tab, "viewport": args{"width": 1400, "height": 800}})
	return f
}

// A bidiResult has the fields that the tests read, of any command's result.
type bidiResult struct {
	Contexts []struct{ Context string }
	Result   struct{ Value any }
	Data     []byte
}

// try sends a command and waits for its result. An exception that a page reports meanwhile fails the test.
func (f *firefox) try(method string, params args) (bidiResult, error) {
	f.t.Helper()
	f.sent++
	err := f.conn.WriteJSON(args{"id": f.sent, "method": method, "params": params})
	_ = f.conn.SetReadDeadline(time.Now().Add(testkit.Patience))
	for err == nil {
		var reply struct {
			ID             int
			Error, Message string
			Result         bidiResult
			Params         struct{ Type, Level, Text string }
		}
		err = f.conn.ReadJSON(&reply)
		switch {
		case reply.Params.Type == "javascript" && reply.Params.Level == "error":
			f.t.Errorf("the page says: %s", reply.Params.Text)
		case reply.Error != "":
			return bidiResult{}, fmt.Errorf("%s: %s: %s", method, reply.Error, reply.Message)
		case reply.ID == f.sent:
			return reply.Result, err
		}
	}
	f.t.Fatalf("%s: %v", method, err)
	return bidiResult{}, err
}

func (f *firefox) call(method string, params args) bidiResult {
	f.t.Helper()
	result, err := f.try(method, params)
	if err != nil {
		f.t.Fatal(err)
	}
	return result
}

func (f *firefox) navigate(link string) {
	f.t.Helper()
	f.call("browsingContext.navigate", args{"context": f.tab, "url": link, "wait": "complete"})
}

// eval returns a script's value, or nil if it fails, as it may during a navigation.
func (f *firefox) eval(script string) any {
	result, _ := f.try("script.evaluate", args{"expression": script, "target": args{"context": f.tab}, "awaitPromise": true})
	return result.Result.Value
}

func (f *firefox) text(selector string) string {
	text, _ := f.eval(textScript(selector)).(string)
	return text
}

func (f *firefox) sees(selector, text string) {
	f.t.Helper()
	awaitText(f.t, f.text, selector, text)
}

func (f *firefox) perform(device string, actions ...args) {
	f.t.Helper()
	f.call("input.performActions", args{"context": f.tab, "actions": []args{{"type": device, "id": device, "actions": actions}}})
}

// presses sends keys to whatever has the focus.
func (f *firefox) presses(keys string) {
	f.t.Helper()
	const enter = "\ue006"
	var actions []args
	for _, key := range strings.ReplaceAll(keys, "\r", enter) {
		actions = append(actions, args{"type": "keyDown", "value": string(key)}, args{"type": "keyUp", "value": string(key)})
	}
	f.perform("key", actions...)
}

func (f *firefox) click(selector string) {
	f.t.Helper()
	middle := func(start, extent string) any {
		return f.eval(fmt.Sprintf("(box => box.%s + box.%s / 2)(document.querySelector(%q).getBoundingClientRect())", start, extent, selector))
	}
	f.perform("pointer", args{"type": "pointerMove", "x": middle("x", "width"), "y": middle("y", "height")},
		args{"type": "pointerDown", "button": 0}, args{"type": "pointerUp", "button": 0})
}

// screenshot saves NAME.png, if screenshotsVariable is set.
func (f *firefox) screenshot(name string) {
	f.t.Helper()
	if folder := os.Getenv(screenshotsVariable); folder != "" {
		png := f.call("browsingContext.captureScreenshot", args{"context": f.tab}).Data
		if err := os.WriteFile(filepath.Join(folder, name+".png"), png, 0o600); err != nil {
			f.t.Fatal(err)
		}
	}
}

func TestFirefox(t *testing.T) {
	testkit.Need(t, "firefox-esr")
	p := newPaddock(t)
	p.write(filepath.Join(p.userHome, ".bashrc"), "PS1='$ '")
	a, f := p.agent(), startFirefox(p)
	id := a.eval("bash", "a=6; echo 東京 $a", "session", "shared").id

	f.navigate(p.pageURL("/"))
	f.sees(".name", "shared")
	f.screenshot("firefox-dashboard")
	f.click(".name")
	f.sees(rows, "\n東京 6\n$")
	f.sees("title", "shared · Paddock")
	a.eval("bash", "echo watched", "session", id)
	f.sees(rows, "\nwatched\n$")

	// Firefox takes / and ' for its own search, unless the page has them.
	f.presses("echo '/é' $((a*7))\r")
	f.sees(rows, "\n/é 42\n$")
	a.call("read", args{"id": id, "wait_s": long}).prints("/é 42")
	f.sees("#history", "typed")

	f.call("browsingContext.reload", args{"context": f.tab, "wait": "complete"})
	f.sees(rows, "\n/é 42\n$")
	f.sees("#id", id)
	f.presses("echo $((a*8))\r")
	f.sees(rows, "\n48\n$")
	f.screenshot("firefox-session")

	f.eval(`window.states = []; new MutationObserver(() => states.push(document.body.dataset.link)).observe(document.body, {attributeFilter: ["data-link"]})`)
	f.click("#download")
	testkit.Eventually(t, "the log is downloaded", func() bool {
		log, _ := os.ReadFile(filepath.Join(p.folder, "paddock-"+id+".log"))
		return strings.Contains(string(log), "\n48\n")
	})
	a.eval("bash", "echo still watched", "session", id)
	f.sees(rows, "\nstill watched\n$")
	if states, _ := f.eval("states.join()").(string); strings.Contains(states, "connecting") {
		t.Errorf("the download broke the connection: %s", states)
	}

	f.eval("history.back()")
	a.eval("bash", "echo back", "session", id)
	f.sees("body[data-link=open] .command", "echo back")
	p.cli("daemon", "stop")
	f.sees("#outage:popover-open", "paddock web")
	f.sees("title", "⚠")
	f.screenshot("firefox-outage")
}
