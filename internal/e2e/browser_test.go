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

	"github.com/paddock/paddock/internal/testkit"
)

func TestBrowserSharesREPL(t *testing.T) {
	_, a, b := browse(t)
	id := a.eval("bash", "a=6\necho 東京 $a", "session", "shared").id
	b.preload(`WebSocket = class extends WebSocket { constructor(...args) { super(...args); window.lastSocket = this; } }`)
	b.watch(a, id)
	b.sees(rows, "$ a=6\n  echo 東京 $a\n東京 6\n$")
	b.sees("title", "shared · Paddock")
	if address, _ := chromedp.Run(b.ctx, chromedp.Location()); !strings.HasSuffix(address, "/session/"+id) {
		t.Errorf("the address is %s", address)
	}
	a.eval("bash", "stty size", "session", id).prints("43 132")

	b.types("echo $((a*7))\r")
	b.sees(rows, "\n42\n")
	a.call("read", args{"id": id, "wait_s": long}).prints("42")
	b.sees("#history", "echo $((a*7))\nDone\ntyped")
	cols, height, _ := strings.Cut(b.text("#size"), "×")
	a.eval("bash", "stty size", "session", id).prints(height + " " + cols).lacks("43 132")

	before := strings.TrimSpace(b.text(rows))
	b.do(chromedp.Evaluate[chromedp.Void]("lastSocket.close()"))
	a.eval("bash", "echo meanwhile", "session", id)
	b.sees(rows, "meanwhile\n$")
	if after := strings.TrimSpace(b.text(rows)); strings.Count(after, "東京 6") != strings.Count(before, "東京 6") || strings.Count(after, "\nmeanwhile") != 1 {
		t.Errorf("before reconnecting:\n%s\nand after:\n%s", before, after)
	}

	a.eval("bash", `stty -echo; printf '\e[c'; read -rd c; echo asked; read -r rest; stty echo; echo "[${#rest}]"`, "session", id).is("state=input")
	b.sees(rows, "\nasked")
	b.types("four\r")
	b.sees(rows, "[4]") // and no second answer to the query

	b.click("#find")
	b.do(chromedp.KeyEvent("meanwhile"))
	b.sees("#search output", "of 2")
}

func TestBrowserReloadsInVim(t *testing.T) {
	p, a, b := browse(t)
	testkit.Need(t, "vim")
	p.write("notes.txt", "first line\nsecond line\n")
	b.watch(a, a.call("run", args{"argv": []string{"vim", "-u", "NONE", "-N", "-n", "notes.txt"}, "tty": true, "background": true}).id)
	b.sees(rows, "second line\n~")
	b.types("Gothird 行" + kb.Escape + ":echo 6*7\r")
	b.sees(rows, "~\n42")
	before := b.text(rows)
	b.do(chromedp.Reload())
	b.sees(rows, before)
	b.sees("#command", "vim")
	b.types(kb.ArrowUp + "dd:wq\r")
	b.sees("#state", "Done")
	if saved, _ := os.ReadFile(filepath.Join(p.folder, "notes.txt")); string(saved) != "first line\nthird 行\n" {
		t.Errorf("the file holds %q", saved)
	}
}

func TestBrowserHasControls(t *testing.T) {
	p, a, b := browse(t)
	id := a.eval("bash", "a=6; echo logged").id
	b.watch(a, id)
	b.click("#read-only")
	b.types("a=7\r")
	b.click("#read-only")
	a.eval("bash", "echo $a; sleep 100", "wait_s", 0).is("state=running")
	b.sees(rows, "\n6\n")
	b.sees("#processes", "sleep 100")
	b.click("#interrupt")
	b.sees("#history", "Exit 130")

	b.downloadsTo(p.folder)
	b.click("#download")
	testkit.Eventually(t, "the log is downloaded", func() bool {
		log, _ := os.ReadFile(filepath.Join(p.folder, "paddock-"+id+".log"))
		return strings.HasPrefix(string(log), "logged\n6\n")
	})

	b.click("#stop")
	b.click("#confirm")
	b.sees("#notice", "Stopped after")
	a.call("list", args{"id": id}).is("state=stopped")
	for _, ended := range []bool{true, false} {
		pid := b.text("#processes .pid")
		b.click("#reset")
		b.click("#confirm")
		testkit.Eventually(t, "it starts again", func() bool { now := b.text("#processes .pid"); return now != "" && now != pid })
		a.eval("bash", fmt.Sprintf("echo \"[$a] %v\"; a=6", ended)).prints(fmt.Sprintf("[] %v", ended))
		b.sees(rows, fmt.Sprintf("\n[] %v", ended))
	}
}

func TestBrowserShowsText(t *testing.T) {
	p, a, b := browse(t)
	b.do(chromedp.Navigate(strings.TrimSpace(p.cli("web", "--no-open").stdout)))
	b.sees("#empty:not([hidden])", "Nothing is running")
	const markup = `<img src=x onerror=alert(1)><b>`
	a.call("run", args{"name": markup, "command": "read -rp '" + markup + " sure? '", "tty": true}).is("state=input")
	for _, part := range []string{".name", ".command", ".question"} {
		b.sees("tr.asking "+part, markup)
	}
	b.sees("title", "(1) Paddock")
	b.click(".name")
	for _, part := range []string{"h1", "title", rows, "#history", "#processes"} {
		b.sees(part, markup)
	}
}

func TestBrowserShowsPipes(t *testing.T) {
	_, a, b := browse(t)
	id := a.call("run", args{"command": "echo ready >&2; tr a-z A-Z; exit 3", "background": true, "until": "ready"}).id
	b.watch(a, id)
	b.types("hello\r")
	b.do(chromedp.KeyEvent("d", chromedp.KeyModifiers(kb.ModifierCtrl)))
	b.sees(rows, "ready\nhello\nHELLO")
	b.sees("#notice", "Exit 3")
}

func TestBrowserCatchesUp(t *testing.T) {
	_, a, b := browse(t)
	id := a.call("run", args{"command": "read go; yes $(printf %099d 0) | head -c 100000000; echo the end", "background": true}).id
	b.watch(a, id)
	resume := b.pause()
	a.call("send", args{"id": id, "text": "go", "wait_s": 0})
	a.call("read", args{"id": id, "tail": 1, "wait_s": 4 * long}).is("state=done").has("the end")
	resume()
	b.sees(rows, strings.Repeat("0", 99)+"\nthe end")
	b.sees("#partial:not([hidden])", "had to be redrawn")
}

func TestBrowserSaysWhatIsWrong(t *testing.T) {
	p, _, b := browse(t)
	address, token, _ := strings.Cut(strings.TrimSpace(p.cli("web", "--no-open").stdout), "?")
	b.do(chromedp.Navigate(address + "?token=stale"))
	b.sees("h1", "needs a fresh link")
	b.do(chromedp.Navigate(address + "session/nobody?" + token))
	b.sees("body.missing #missing", "no such session")
	b.click("#missing a")
	b.sees("#live", "0 live")
	p.cli("daemon", "stop")
	b.sees("#outage", "paddock web")
}
