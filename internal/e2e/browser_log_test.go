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

// seesMarked waits until a line of the log is the marked one, and is in view.
func (b tab) seesMarked(number int, text string) {
	b.t.Helper()
	b.sees(fmt.Sprintf(`.marked[data-number="%d"] .text`, number), text)
	b.until(`(({left, top}) => document.elementFromPoint(left + 1, top + 5)?.closest(".marked"))(document.querySelector(".marked .text").getBoundingClientRect())`)
}

func (b tab) searchesLog(text string) {
	b.t.Helper()
	b.eval(`{ const box = document.querySelector("#query"); box.focus(); box.select(); }`)
	b.presses(text)
}

func TestBrowserReachesTheWholeLog(t *testing.T) {
	p, a, b := browse(t)
	const failure = "src/a.c:3:9: error: <b>東京</b> undeclared"
	id := a.call("run", args{"name": "build", "command": `seq -f 'Compiling unit %g' 119; read; echo '` + failure + `' >&2; read
		seq -f 'Compiling unit %g' 121 49999; printf '%03000dneedle%03000d\n' 0 0; exit 1`, "background": true, "until": "unit 119"}).id
	a.call("send", args{"id": id, "text": "", "until": "undeclared"})
	a.call("send", args{"id": id, "text": "", "wait_s": 0})
	a.call("read", args{"id": id, "tail": 1, "wait_s": long}).is("state=done")
	b.watch(a, id)
	b.sees("#partial:not([hidden])", "only the end of the output. Open the log (50,000 lines)")
	b.click("#find")
	b.presses("ERROR")
	b.sees("#in-log", "Whole log: 1 matching line")
	b.screenshot("log-find")
	b.click("#in-log")
	b.seesMarked(120, failure)
	b.sees("#count", "1 of 1 matching line")
	if got := p.cli("logs", id, "--from", "120", "--lines", "1").stdout; got != failure+"\n" {
		t.Errorf("paddock logs has %q as line 120", got)
	}
	if got := b.text(".stderr .number, .stderr .stream, mark"); got != "120\nerr\nerror" {
		t.Errorf("stderr and the matches are %q", got)
	}
	b.sees("#findings li", "line 120")
	b.screenshot("log")

	b.click("#case")
	b.sees("#count", "No match")
	b.searchesLog("unit 4000[")
	b.click("#regex")
	b.sees("#count", "not a valid regular expression")
	b.presses("1-3]$")
	b.seesMarked(40001, "unit 40001")
	b.presses("\r\r")
	b.seesMarked(40003, "unit 40003")
	b.sees("#count", "3 of 3 matching lines")
	b.click("#next")
	b.seesMarked(40001, "unit 40001")
	b.click("#previous")
	b.seesMarked(40003, "unit 40003")

	b.searchesLog("needle")
	b.seesMarked(50000, "2,700 earlier bytes")
	b.sees(".marked mark", "needle")
	b.screenshot("log-long-line")
	b.click(".marked .after")
	b.sees(".marked", "4,700 earlier bytes")

	b.click("#findings li a")
	b.seesMarked(120, failure)
	b.until(`(document.querySelector("#view").scrollBy(0, 3000), document.querySelector('[data-number="1500"]'))`)
	b.until(`document.querySelectorAll(".line").length <= 600 && !document.querySelector('[data-number="120"]')`)

	b.phone(320, 640)
	b.open(p, "/session/"+id+"/log?line=119&to=121&find=unit")
	b.sees(".marked .number", "119\n120\n121")
	b.sees("#count", "49,998 matching lines")
	b.until("document.documentElement.scrollWidth <= 320")
	b.screenshot("log-phone")
	b.open(p, "/session/"+id+"/log?line=60000")
	b.sees("#losses", "There is no line 60,000")
}

func TestBrowserFollowsALog(t *testing.T) {
	p, a, b := browse(t)
	id := p.painter(a)
	a.eval("bash", "echo short")
	b.watch(a, id)
	b.until(`document.querySelector("#partial[hidden] a").textContent`) // It has been checked, and is whole.
	b.click("#open-log")
	b.sees("#lines", "short")
	a.eval("bash", "seq 1000; show red; echo first end")
	b.sees(".line:last-child", "first end")
	b.seesPictures(".line img", "40")
	b.screenshot("log-picture")

	b.eval(`document.querySelector("#view").scrollBy(0, -500)`)
	b.sees(`#follow[aria-pressed="false"]`, "Follow")
	before, _, _ := strings.Cut(b.text("#range"), " of ")
	a.eval("bash", "seq 50; echo second end")
	b.sees(".line:last-child", "second end")
	if after := b.text("#range"); !strings.HasPrefix(after, before) {
		t.Errorf("the view moved from %q to %q", before, after)
	}
	b.searchesLog("third")
	b.sees("#count", "No match")
	b.do(chromedp.Focus(chromedp.CSS("#view")))
	b.presses(kb.End)
	a.eval("bash", "seq 1000; echo third end")
	b.sees(".line:last-child mark", "third")
	b.sees("#count", "1 matching line")
}

func TestBrowserSaysWhatALogLacks(t *testing.T) {
	p, a, b := browse(t)
	p.write(filepath.Join(p.home, "config.toml"), "log_mb = 1\n")
	id := a.call("run", args{"command": "seq -f %0100g 20000", "wait_s": long}).id
	b.open(p, "/session/"+id+"/log?line=5&find=nowhere")
	b.sees("#losses", "dropped for room")
	b.sees("#losses", "Line 5 is no longer kept")
	b.sees("#count", "No match in what is kept")
	b.screenshot("log-dropped")

	// A search that gets no answer stays under way until it is stopped.
	b.eval(`{
		const answer = fetch;
		fetch = (url, options) => url.includes("/tally") ? new Promise(() => window.waiting = options.signal) : answer(url, options);
	}`)
	b.searchesLog("7")
	b.sees("#count", "so far (0% searched)")
	b.click("#cancel")
	b.sees("#count", "in the first 0%; stopped")
	b.until("waiting.aborted")

	b.downloadsTo(p.folder)
	b.click("#download")
	testkit.Eventually(t, "the download says what it lacks", func() bool {
		log, _ := os.ReadFile(filepath.Join(p.folder, "paddock-"+id+".log"))
		return strings.HasPrefix(string(log), "[paddock: the first ") && strings.HasSuffix(string(log), "020000\n")
	})
}
