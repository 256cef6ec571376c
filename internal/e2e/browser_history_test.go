//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func historyEntry(number int) string { return fmt.Sprintf(`#history li[data-key="%d"] `, number) }

func TestBrowserHistory(t *testing.T) {
	p, a, b := browse(t)
	p.configure(`mask_env = ["*_TOKEN"]`)
	const secret = "Zq8vLm-4471"
	code := strings.Repeat(": one of many lines\n", 150) + "echo " + secret + "\necho '<b>the end'"
	kept := strings.Replace(code, secret, "[secret]", 1)
	id := a.eval("bash", "echo $((6*7))", "env", map[string]string{"MY_TOKEN": secret}).id
	a.eval("bash", code)
	b.preload(`
		navigator.clipboard.writeText = async (text) => { window.copied = text; };
		window.historyBytes = 0;
		WebSocket = class extends WebSocket { constructor(...args) {
			super(...args);
			this.addEventListener('message', ({ data }) => { if (String(data).startsWith('{"history')) historyBytes += data.length; });
		} };`)
	b.watch(a, id)
	b.types("echo by hand\r")
	b.sees(historyEntry(3), "echo by hand\nDone\ntyped\nline 4")

	b.click(historyEntry(2) + "summary")
	b.sees(historyEntry(2)+"pre", kept)
	b.do(chromedp.Focus(chromedp.CSS(historyEntry(2) + ".copy")))
	b.presses("\r")
	b.until(fmt.Sprintf("window.copied === %q", kept))
	b.screenshot("history-open")

	// The entry stays as it is, and where it is, while many long commands come.
	b.viewport(1400, 500)
	b.eval(fmt.Sprintf(`window.code = document.querySelector(%q); code.scrollTop = 300; code.scrollIntoView(); 0`, historyEntry(2)+"pre"))
	place := `[Math.round(code.getBoundingClientRect().top / 8), code.scrollTop, code.checkVisibility(), document.activeElement.className].join()`
	before := b.eval(place)
	const commands = 20
	for i := range commands {
		a.eval("bash", ": "+strings.Repeat("x", 3000))
		b.sees(historyEntry(4+i), "Done")
	}
	if after := b.eval(place); after != before || !strings.HasSuffix(after, ",300,true,copy") {
		t.Errorf("the open entry was at %s, and is at %s", before, after)
	}
	if b.eval(fmt.Sprintf("historyBytes < %d", commands*1500)) != "true" {
		t.Errorf("the history's updates took %s bytes", b.eval("historyBytes"))
	}
	b.viewport(1400, 800)

	a.call("manage", args{"id": id, "action": "reset"})
	b.sees(rows, "[paddock: reset]\n$")
	b.sees("#history li:first-child", "Reset at ")
	a.eval("bash", "echo after\necho that")
	b.types("echo last\r")
	b.sees("#history li:first-child", "line 8")

	p.cli("daemon", "stop")
	b.open(p, "/session/"+id)
	b.sees(rows, "[paddock: reset]\n> echo after\n  echo that\nafter\nthat\n> echo last\nlast")
	b.sees("#history", "Reset at ")
	b.screenshot("history-ended")
	b.click(historyEntry(2) + "summary")
	b.sees(historyEntry(2)+"pre", kept)
	if p.stored(secret) {
		t.Error("the secret is on disk")
	}
	b.click(historyEntry(2) + ".lines")
	b.until(`location.pathname.endsWith("/log") && location.search === "?line=2&to=3"`)
	b.sees("body", "<b>the end")
	b.sees("body", "[paddock: reset]")
}

func TestBrowserHistoryOfFormat1(t *testing.T) {
	p, _, b := browse(t)
	p.cli("daemon", "stop")
	folder := filepath.Join(p.home, "sessions", "6vpbe7")
	if err := os.CopyFS(folder, os.DirFS(filepath.Join("testdata", "home-v1", "sessions", "6vpbe7"))); err != nil {
		t.Fatal(err)
	}
	// The first release recorded a long command like this.
	record, _ := os.ReadFile(filepath.Join(folder, "record.jsonl"))
	p.write(filepath.Join(folder, "record.jsonl"), string(record)+"\n"+`{"command":{"number":4,"text":"`+strings.Repeat("long ", 400)+
		`…","started":"2026-12-25T05:54:24.42Z","ended":"2026-12-25T05:54:24.43Z","line":2,"status":{"state":"done","exit":0}}}`)

	b.open(p, "/session/6vpbe7")
	b.sees(rows, "> GREETING=hello\n> echo $GREETING; false\nhello\n> long long")
	b.sees(historyEntry(3), "Exit 1\nline 1")
	b.do(chromedp.Focus(chromedp.CSS(historyEntry(4) + "summary")))
	b.presses("\r")
	b.sees(historyEntry(4)+".lack", "Only the first 2,000 bytes were kept.")
	b.viewport(340, 700)
	b.eval(`document.querySelector("#history").scrollIntoView()`)
	b.screenshot("history-narrow")
}
