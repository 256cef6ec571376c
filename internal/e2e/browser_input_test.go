//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// unsteadyLink lets a test cut the page's connection and mend it, or lose what the page sends.
const unsteadyLink = `
	let isCut = false;
	window.losing = false;
	const realFetch = fetch;
	fetch = (...args) => (isCut ? Promise.reject(new Error('cut')) : realFetch(...args));
	WebSocket = class extends WebSocket {
		constructor(...args) { super(...args); window.cut = () => { isCut = true; this.close(); }; }
		send(data) { if (!window.losing) super.send(data); }
	};
	window.mend = () => { isCut = window.losing = false; };`

// showsLines prints each line that it gets, in brackets.
const showsLines = `echo ready; while read -r line; do echo "got <$line>"; done; echo finished; sleep 100`

func (b tab) cutLink() {
	b.eval("cut()")
	b.until("document.body.dataset.link !== 'open'")
}

func (b tab) mendLink() {
	b.eval("mend()")
	b.until("document.body.dataset.link === 'open'")
}

// pastes pastes the value of a script.
func (b tab) pastes(script string) {
	b.eval(`{
		const clipboardData = new DataTransfer();
		clipboardData.setData('text/plain', ` + script + `);
		document.querySelector('.xterm textarea').dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
	}`)
}

func (b tab) pressesCtrl(key string) {
	b.do(chromedp.KeyEvent(key, chromedp.KeyModifiers(kb.ModifierCtrl)))
}

func (b tab) hasFocusInTerminal() {
	b.t.Helper()
	b.until("document.activeElement.matches('.xterm textarea')")
}

func TestBrowserSendsWholeLinesOnPipes(t *testing.T) {
	_, a, b := browse(t)
	id := a.call("run", args{"command": showsLines, "background": true, "until": "ready"}).id
	b.preload(unsteadyLink)
	b.watch(a, id)
	for name, interrupt := range map[string]func(){
		"reconnect": func() { b.cutLink(); b.mendLink() },
		"reload":    func() { b.do(chromedp.Reload()); b.sees("#id", id) },
		"reset":     func() { a.call("manage", args{"id": id, "action": "reset"}) },
		"another": func() {
			other := b.another()
			other.watch(a, id)
			other.types("mine\r")
			b.sees(rows, "\ngot <mine>\nanother: do not")
		},
	} {
		b.types(name + ": do not")
		b.sees(rows, name+": do not")
		interrupt()
		b.types(" delete\r")
		b.sees(rows, fmt.Sprintf("\n%s: do not delete\ngot <%[1]s: do not delete>", name))
	}

	b.pastes("'do not '.repeat(60)")
	b.sees(rows, "do not do not")
	b.pressesCtrl("u")
	b.types("erased\r")
	b.sees(rows, ">\nerased\ngot <erased>")

	b.pastes(`'x'.repeat(2 ** 20) + 'y\nnext\n'`)
	b.sees(rows, "[not sent: the line is longer than")
	b.pressesCtrl("u")

	b.types("unfinished")
	b.sees(rows, "unfinished")
	b.screenshot("unsent")
	a.call("send", args{"id": id, "keys": []string{"C-d"}, "until": "finished"})
	b.sees(rows, "finished\nunfinished [not sent]")
	b.sees("#notice", "takes no input")
	b.types("late\r")
	b.sees("#notice", "stdin is closed")
	b.screenshot("closed")
	if shown := b.text(rows); strings.Contains(shown, "late") || strings.Contains(shown, "got <x") || strings.Contains(shown, "got <next") {
		t.Errorf("the page shows:\n%s", shown)
	}
}

func TestBrowserKeepsSentLinesOnPipes(t *testing.T) {
	_, a, b := browse(t)
	id := a.call("run", args{"command": `printf 'Name? '; read -r name; echo "${#name} letters"; read -r more`, "background": true, "until": "Name"}).id
	b.watch(a, id)
	b.types("Grace\r")
	const dialogue = "Name? Grace\n5 letters"
	b.sees(rows, dialogue)
	b.do(chromedp.Reload())
	b.sees(rows, dialogue)
	a.call("stop", args{"id": id})
	for range 2 { // The second screen is made from the log.
		b.do(chromedp.Reload())
		b.sees(rows, dialogue)
	}
	a.call("read", args{"id": id, "from": 1}).has("5 letters").lacks("Grace")
}

func TestBrowserHoldsBackTheRestOfABrokenLine(t *testing.T) {
	for _, tty := range []bool{false, true} {
		t.Run(fmt.Sprint("tty=", tty), func(t *testing.T) {
			_, a, b := browse(t)
			id := a.call("run", args{"command": showsLines, "tty": tty, "background": true, "until": "ready"}).id
			b.preload(unsteadyLink)
			b.watch(a, id)
			for name, loseKeys := range map[string]func(){
				"down":      func() { b.cutLink(); b.types("do not ") },
				"in flight": func() { b.eval("losing = true"); b.types("do not "); b.cutLink() },
			} {
				loseKeys()
				b.mendLink()
				b.types("delete")
				b.sees("#notice", "rest of the line")
				b.screenshot(fmt.Sprint("held-", tty))
				b.types("\r" + name + "\r")
				b.sees(rows, "got <"+name+">")
			}
			a.call("read", args{"id": id, "from": 1}).has("got <down>").lacks("delete")
		})
	}
}

func TestBrowserReturnsTheFocus(t *testing.T) {
	_, a, b := browse(t)
	b.watch(a, a.eval("bash", "echo hay needle straw").id)
	b.click("#fit")
	b.hasFocusInTerminal()
	for _, dismiss := range []func(){func() { b.presses(kb.Escape) }, func() { b.click("#cancel") }, func() { b.click("#confirm") }} {
		b.click("#reset")
		b.until("document.querySelector('dialog').open")
		dismiss()
		b.hasFocusInTerminal()
	}
	b.click("#theme")
	b.hasFocusInTerminal()

	b.eval("navigator.clipboard.writeText = async (text) => { window.copied = text; }")
	copies := func(want string) {
		t.Helper()
		b.pressesCtrl("c")
		b.until(fmt.Sprintf("window.copied === %q", want))
	}
	b.click("#find")
	b.presses("NEEDLE")
	b.sees("#search output", " of ")
	copies("needle")
	b.click("#next")
	b.eval("copied = ''")
	copies("needle")
	var x, y float64
	_, _ = fmt.Sscan(b.eval(`{
		const { x, y } = [...document.querySelectorAll('`+rows+`')].find((row) => row.innerText.startsWith('hay')).getBoundingClientRect();
		(x + 8) + ' ' + (y + 8);
	}`), &x, &y)
	b.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	a.eval("bash", "echo another needle")
	b.sees(rows, "\nanother needle")
	copies("hay")
}

func TestBrowserShowsAStopAtOnce(t *testing.T) {
	p, a, b := browse(t)
	p.compose(args{"stubborn": args{"command": "trap '' TERM; echo ready; sleep 1000", "shutdown": args{"timeout_seconds": 900}}})
	a.call("up", args{"wait_s": long})
	id := a.call("read", args{"id": "stubborn", "until": "ready", "from": 1}).id
	b.watch(a, id)
	b.click("#stop")
	b.click("#confirm")
	b.sees("#state", "Stopping")
	b.sees("#notice", "Stopping")
	b.hasFocusInTerminal()
	b.screenshot("stopping")
	a.call("stop", args{"id": id, "grace_s": 0})
	b.sees("#state", "Stopped")
}

func TestBrowserOffersResetWhereItWorks(t *testing.T) {
	p, a, b := browse(t)
	folder := filepath.Join(p.folder, "work")
	b.check(nil, os.Mkdir(folder, 0o700))
	b.watch(a, a.call("run", args{"command": "echo once", "cwd": folder}).id)
	b.until("!document.querySelector('#reset').disabled")
	b.check(nil, os.Remove(folder))
	b.until("document.querySelector('#reset').disabled")
	b.sees("#no-reset", folder)
	b.screenshot("no-reset")
}
