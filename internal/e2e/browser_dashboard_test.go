//go:build linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/paddock/paddock/internal/testkit"
)

// lists waits until the dashboard's rows have exactly these names, in this order.
func (b tab) lists(names string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`[...document.querySelectorAll('.name')].map((e) => e.textContent).join(' ') === %q`, names))
}

func (b tab) filters(text string) {
	b.t.Helper()
	b.eval(`{ const f = document.querySelector('#filter'); f.focus(); f.select(); }`)
	b.presses(kb.Backspace + text)
}

// boxOf gives an element's left edge and its middle height, in the window.
func (b tab) boxOf(selector string) (x, y float64) {
	b.t.Helper()
	b.check(fmt.Sscan(b.eval(fmt.Sprintf("{ const r = document.querySelector(%q).getBoundingClientRect(); `${r.x} ${r.y + r.height / 2}` }", selector)), &x, &y))
	return x, y
}

func (b tab) movesMouse(x, y float64) {
	b.t.Helper()
	b.check(chromedp.Call(b.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseMoved", X: x, Y: y}))
}

// rowOf selects a session's row.
func rowOf(id string) string { return `tr[data-key="` + id + `"]` }

// background starts a named session, and returns its id.
func background(a *agent, name, command string, more ...any) string {
	return a.call("run", with(args{"name": name, "command": command, "background": true, "wait_s": 0}, more)).id
}

func TestDashboardFindsAndRanks(t *testing.T) {
	p, a, b := browse(t)
	testkit.Need(t, "python3")
	crash := strings.TrimSpace(p.cli("run", "-d", "-n", "db", "--", "while [ ! -e "+p.folder+"/end ]; do sleep 0.1; done; exit 3").stdout)
	a.call("run", args{"name": "yesterday", "command": "echo old build"})
	for range 101 {
		a.call("run", args{"argv": []string{"true"}})
	}
	web := background(a, "web", "python3 -m http.server -b 127.0.0.1 0")
	background(a, "ask", "read -rp 'Sure? '", "tty", true)
	b.open(p, "/")
	b.sees(".more", "99 more that ended")
	b.sees(rowOf(web)+" .port", ":")
	for _, c := range [][2]string{
		{b.text(".port"), "web"}, {"build OLD", "yesterday"}, {"needs input", "ask"}, {"http running", "web"}, {"exit=0 echo", "yesterday"}, {"echo running", ""},
	} {
		b.filters(c[0])
		b.lists(c[1])
	}
	b.sees("#no-match:not([hidden])", "No session matches")
	b.filters("ended")
	b.sees(".more", "77 more that ended")
	b.click("section .more:not([hidden])")
	b.until(`document.querySelectorAll('.name').length === 102`)

	b.movesMouse(1, 1)
	b.filters("")
	p.write("end", "")
	b.until(fmt.Sprintf(`document.querySelector('section[data-key=""]:first-child tbody tr').dataset.key === %q`, crash))
	b.screenshot("dashboard-failed")
	b.filters(b.text(rowOf(crash) + " .badge"))
	b.lists("db")
}

func TestDashboardSortsAndActs(t *testing.T) {
	p, a, b := browse(t)
	ids := map[string]string{}
	for _, name := range []string{"b", "c", "a"} {
		ids[name] = background(a, name, "sleep 600")
	}
	b.open(p, "/")
	b.lists("a c b")
	b.do(chromedp.Focus(chromedp.CSS(".by-name")))
	for _, c := range [][2]string{{"a b c", "ascending"}, {"c b a", "descending"}, {"a c b", "null"}} {
		b.presses(kb.Enter)
		b.lists(c[0])
		b.until(fmt.Sprintf(`String(document.activeElement.parentElement.ariaSort) === %q`, c[1]))
	}

	// The rows stay behind the dialog, and the focus follows its row when that moves.
	b.do(chromedp.Focus(chromedp.CSS(rowOf(ids["c"]) + " .stop")))
	b.presses(kb.Enter)
	b.sees("dialog[open]", "Stop c?")
	background(a, "d", "sleep 600")
	b.sees("#held", "1 more")
	b.lists("a c b")
	b.screenshot("dashboard-confirm")
	b.presses(kb.Enter) // Cancel has the focus.
	b.lists("d a c b")
	a.call("list", args{"id": "c"}).is("state=running")
	b.presses(kb.Enter + kb.Tab + kb.Enter)
	b.lists("d a b c")
	b.until(fmt.Sprintf(`document.activeElement.matches('%s .stop')`, rowOf(ids["c"])))
	a.call("list", args{"id": "c"}).is("state=stopped")
	b.click(rowOf(ids["c"]) + ` .restart[aria-disabled="false"]`)
	b.click("#confirm")
	b.sees(rowOf(ids["c"])+" .badge", "Running")

	// A restart that fails says why in its row.
	b.movesMouse(1, 1)
	program := p.write("once", "#!/bin/sh\n")
	once := a.call("run", args{"argv": []string{program}}).id
	b.click(rowOf(once) + ` .restart[aria-disabled="false"]`)
	p.write("once", "#!/no/such/interpreter\n")
	b.click("#confirm")
	b.sees(rowOf(once)+` .note[data-tone="bad"]`, "once")
	b.screenshot("dashboard-error")
	b.click(rowOf(once) + " .dismiss")
	b.until(`!document.querySelector('.note[data-tone="bad"]')`)
}

func TestDashboardGroupsAStack(t *testing.T) {
	p, a, b := browse(t)
	p.write("process-compose.yaml", "processes:\n  api: {command: sleep 600}\n  worker: {command: sleep 600}\n")
	p.cli("up", "-d")
	background(a, "other", "sleep 600")
	b.open(p, "/")
	b.click(".by-name")
	b.lists("api worker other")
	b.sees("tbody tr:first-child", "Combined log")
	b.screenshot("dashboard-stack")
}

func TestDashboardCutsNoNameOnAPhone(t *testing.T) {
	p, a, b := browse(t)
	background(a, "import-the-catalogue-every-night-from-staging", "sleep 600")
	background(a, "build", "exit 1")
	b.phone(320, 700)
	b.open(p, "/")
	b.lists("build import-the-catalogue-every-night-from-staging")
	b.until(`[...document.querySelectorAll('.name, section[data-key=""] .tags')].every((e) =>
		e.scrollWidth <= e.clientWidth && e.getBoundingClientRect().right <= e.closest('tr').querySelector('.copy').getBoundingClientRect().left + 1)`)
	b.viewport(960, 700) // Half of a common screen has no room for the columns beside the names.
	b.until(`innerWidth === 960 && document.querySelector('.title').offsetWidth >= 240`)
}

func TestDashboardBadgeStepsThroughAllThatWait(t *testing.T) {
	p, a, b := browse(t)
	names := []string{"first", "second", "third"}
	for _, name := range names {
		background(a, name, "read -rp 'Sure? '", "tty", true)
	}
	b.phone(320, 400)
	b.open(p, "/")
	b.sees("#asking", "3 need input")
	b.until(`document.querySelector('#filter').offsetWidth > 280 && document.documentElement.scrollWidth <= 320`)
	b.filters("second")
	b.lists("second")
	for _, name := range append(names, "first") {
		b.click("#asking")
		b.until(fmt.Sprintf(`document.activeElement.textContent === %q`, name))
		b.until(`(({top, bottom}) => top >= document.querySelector('header').offsetHeight && bottom <= innerHeight)(document.activeElement.getBoundingClientRect())`)
	}
	b.screenshot("dashboard-phone")

	// Rows stay under a finger as they do under the pointer.
	x, y := b.boxOf("tr:has(:focus)")
	b.check(chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x + 8, Y: y}}}))
	a.call("stop", args{"id": "third"})
	b.sees("tr:first-child .badge", "Stopped")
	b.lists("third second first")
	b.check(chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchCancel", TouchPoints: []*input.TouchPoint{}}))
	b.lists("second first third")
}

func TestDashboardKeepsItsPlace(t *testing.T) {
	p, a, b := browse(t)
	long := "sleep 600 # " + strings.Repeat("x", 3000) + " end"
	ids := []string{background(a, "job0", long)}
	for i := 1; i < 6; i++ {
		ids = append(ids, background(a, fmt.Sprint("job", i), "sleep 600"))
	}
	b.preload(`navigator.clipboard.writeText = async (text) => { window.copied = text; }`)
	b.viewport(1000, 400)
	b.open(p, "/")
	b.filters("job")
	b.lists("job5 job4 job3 job2 job1 job0")

	// Under the pointer a row changes its state and not its place, nor does a newcomer push it.
	x, y := b.boxOf(rowOf(ids[3]))
	b.movesMouse(x+300, y)
	a.call("stop", args{"id": "job4"})
	background(a, "job6", "sleep 600")
	b.sees(rowOf(ids[4])+" .badge", "Stopped")
	b.lists("job5 job4 job3 job2 job1 job0 job6")
	if _, now := b.boxOf(rowOf(ids[3])); now != y {
		t.Errorf("the row moved from %v to %v", y, now)
	}
	b.movesMouse(1, 1)
	b.lists("job6 job5 job3 job2 job1 job0 job4")

	x, y = b.boxOf(rowOf(ids[5]) + " .command")
	b.do(chromedp.MouseClickXY(x+10, y, chromedp.ClickCount(2)))
	b.movesMouse(1, 1)
	a.call("stop", args{"id": "job5"})
	b.sees(rowOf(ids[5])+" .badge", "Stopped")
	b.until(`getSelection().toString() === 'sleep'`)
	b.eval(`getSelection().removeAllRanges()`)
	b.lists("job6 job3 job2 job1 job0 job5 job4")

	b.click(rowOf(ids[0]) + " .copy")
	b.until(fmt.Sprintf("window.copied === %q", long))

	b.do(chromedp.Focus(chromedp.CSS(".by-name")))
	b.presses(kb.Enter)
	const sorted = "job0 job1 job2 job3 job6 job4 job5"
	b.lists(sorted)
	// The second time, the browser has not kept the page.
	for _, back := range []string{"history.back()", "location.href = '/'"} {
		b.do(chromedp.Focus(chromedp.CSS(rowOf(ids[2]) + " .name")))
		b.eval("scrollTo(0, 120)")
		b.presses(kb.Enter)
		b.sees("#id", ids[2])
		b.eval("setTimeout(() => " + back + ")")
		b.lists(sorted)
		b.until(`scrollY === 120 && document.activeElement.textContent === 'job2' && document.querySelector('#filter').value === 'job'`)
	}
}
