//go:build linux

package e2e

import (
	"errors"
	"io"
	"net"
	"net/url"
	"sync"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
)

// bannerInView is true if the whole banner is in the window.
const bannerInView = `(box => box.height > 0 && box.top >= 0 && box.bottom <= innerHeight + 1 && box.right <= innerWidth + 1)(outage.getBoundingClientRect())`

func (b tab) seesOutage(title, banner string) {
	b.t.Helper()
	b.sees("title", "⚠ "+title)
	b.sees("#outage:popover-open", banner)
	b.until(bannerInView)
	b.until(`getComputedStyle(document.querySelector("main")).filter === "grayscale(1)"`)
}

func (b tab) seesNoOutage() {
	b.t.Helper()
	b.until(`document.body.dataset.link === "open" && !document.title.includes("⚠") && !outage.checkVisibility() &&
		getComputedStyle(document.querySelector("main")).filter === "none"`)
}

func TestBrowserShowsFrozenDaemon(t *testing.T) {
	p, a, session := browse(t)
	id := a.call("run", args{"name": "deploy", "command": `read -rp 'sure? ' answer; echo "got $answer"`, "tty": true}).is("state=input").id
	session.watch(a, id)
	session.sees("title", "● deploy")
	dashboard := session.another()
	dashboard.phone(320, 600)
	dashboard.open(p, "/")
	dashboard.sees("title", "(1) Paddock")
	dashboard.eval(`document.querySelector("main").style.minHeight = "5000px"; scrollTo(0, 2000)`)
	log := session.another()
	log.open(p, "/session/"+id+"/log")
	log.sees("title", "deploy")

	pid := p.daemonPID()
	session.check(nil, syscall.Kill(pid, syscall.SIGSTOP))
	thaw := func() { session.check(nil, syscall.Kill(pid, syscall.SIGCONT)) }
	t.Cleanup(thaw)
	session.seesOutage("Not answering · deploy", "not answering")
	dashboard.seesOutage("Not answering · Paddock", "not answering")
	log.seesOutage("Not answering", "not answering")
	log.screenshot("frozen-log")
	session.until(`document.querySelector("#stop").disabled`)
	session.screenshot("frozen-session")
	dashboard.eval("scrollTo(0, 0)")
	dashboard.screenshot("frozen-dashboard")

	thaw()
	log.seesNoOutage()
	dashboard.seesNoOutage()
	dashboard.sees("title", "(1) Paddock")
	session.seesNoOutage()
	session.types("yes\r")
	session.sees(rows, "got yes")
}

func TestBrowserOutlastsItsDaemon(t *testing.T) {
	p, a, b := browse(t)
	id := a.eval("bash", "echo before").id
	port := newForwardedPort(t)
	b.do(chromedp.Navigate(port.forward(p.pageURL("/"))))
	b.sees("main", "echo before")

	// A page that is held up for longer than any silence is allowed must not blame the daemon.
	held := b.another()
	held.watch(a, id)
	held.eval(`window.titles = []; new MutationObserver(() => titles.push(document.title)).observe(document.head, {childList: true, subtree: true})`)
	resume := held.pause()

	port.cut()
	a.eval("bash", "echo meanwhile")
	b.seesOutage("Not answering", "not answering")
	b.sees("main", "echo meanwhile")
	b.seesNoOutage()

	resume()
	held.sees(rows, "\nmeanwhile")
	if titles := held.eval(`titles.filter(title => title.includes("⚠"))`); titles != "" {
		t.Errorf("the page that was held up said: %s", titles)
	}
	held.do(chromedp.Navigate("about:blank"))
	held.eval("history.back()")
	held.seesNoOutage()
	held.do(chromedp.Navigate("about:blank"))

	port.forward("") // Another test's daemon may take the port that this one leaves.
	p.kill(p.daemonPID())
	b.seesOutage("Disconnected", "paddock web")
	fresh := port.forward(p.pageURL("/"))
	b.seesOutage("Link expired", "paddock web")
	held.do(chromedp.Navigate(fresh))
	b.seesNoOutage()
	b.sees("main", "Lost")
}

// A forwardedPort stands between the browser and the daemon, as ssh -L does.
type forwardedPort struct {
	listener net.Listener

	mu       sync.Mutex
	target   string
	browsers []net.Conn
	daemons  []net.Conn
}

func newForwardedPort(t *testing.T) *forwardedPort {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	f := &forwardedPort{listener: listener}
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for {
			browser, err := listener.Accept()
			if err != nil {
				return
			}
			f.connect(browser)
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
		for _, conn := range append(f.browsers, f.daemons...) {
			_ = conn.Close()
		}
	})
	return f
}

// forward sends new connections to the link's port, and returns the link that leads through f.
func (f *forwardedPort) forward(link string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	address, _ := url.Parse(link) // The daemon wrote it.
	f.target, address.Host = address.Host, f.listener.Addr().String()
	return address.String()
}

func (f *forwardedPort) connect(browser net.Conn) {
	f.mu.Lock()
	defer f.mu.Unlock()
	daemon, err := net.Dial("tcp", f.target)
	if err != nil {
		_ = browser.Close()
		return
	}
	f.browsers, f.daemons = append(f.browsers, browser), append(f.daemons, daemon)
	go func() {
		_, _ = io.Copy(daemon, browser)
		_ = browser.Close() // As in TCP, sending on a connection that was cut is what reveals it.
		_ = daemon.Close()
	}()
	go func() {
		// Only the daemon's own end is passed on, and not a cut.
		if _, err := io.Copy(browser, daemon); !errors.Is(err, net.ErrClosed) {
			_ = browser.Close()
		}
	}()
}

// cut leaves the connections half open, as sleep does: the browser is not told that they are gone.
func (f *forwardedPort) cut() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, daemon := range f.daemons {
		_ = daemon.Close()
	}
}
