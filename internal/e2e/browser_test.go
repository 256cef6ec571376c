//go:build linux

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/paddock/paddock/internal/testkit"
)

// A tab is Chromium on one of Paddock's pages.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func startChromium(t *testing.T) context.Context {
	testkit.Need(t, "chromium")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.WindowSize(1400, 900),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Env("HOME="+t.TempDir()), chromedp.WSURLReadTimeout(testkit.Patience))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, cancel := chromedp.NewContext(allocator)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = chromedp.Cancel(ctx) })
	return ctx
}

// newTab fails the test on any exception in a page, or breach of its content policy.
func newTab(chromium context.Context, t *testing.T) tab {
	ctx, cancel := chromedp.NewContext(chromium)
	b := tab{t, ctx}
	b.do(chromedp.Navigate("about:blank"))
	var listening sync.WaitGroup
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message := range messages {
			if message.Type == chromedp.ConsoleException || strings.Contains(message.Text, "Content Security Policy") {
				t.Errorf("the page says: %s", message.Text)
			}
		}
	})
	t.Cleanup(func() {
		cancel()
		listening.Wait()
	})
	return b
}

func (b tab) check(_ any, err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	defer time.AfterFunc(testkit.Patience, func() { _ = chromedp.Cancel(b.ctx) }).Stop()
	b.check(nil, chromedp.Do(b.ctx, steps...))
}

func (b tab) text(selector string) string {
	text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](fmt.Sprintf(
		`[...document.querySelectorAll(%q)].map(e => e.innerText.trimEnd()).join("\n").replaceAll("\u00a0", " ")`, selector)))
	return text
}

// rows selects the terminal's lines.
const rows = ".xterm-rows > div"

func (b tab) sees(selector, text string) {
	b.t.Helper()
	for deadline := time.Now().Add(testkit.Patience); !strings.Contains(b.text(selector), text); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never saw %q in %s:\n%s", text, selector, b.text(selector))
		}
	}
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector + ":not(:disabled)")))
}

func (b tab) types(keys string) {
	b.t.Helper()
	b.do(chromedp.Focus(chromedp.CSS(".xterm textarea")))
	for _, key := range keys {
		// chromedp.KeyEvent would send the character apart, even where the page has taken the key.
		events := kb.Encode(key)
		if len(events) == 3 {
			events[0].Text = events[1].Text
			events = slices.Delete(events, 1, 2)
		}
		for _, event := range events {
			b.check(chromedp.Call(b.ctx, input.DispatchKeyEvent, *event))
		}
	}
}

// watch opens the link that an agent gets, and waits until the page is connected.
func (b tab) watch(a *agent, id string) {
	b.t.Helper()
	b.do(chromedp.Navigate(a.call("manage", args{"id": id, "action": "url"}).status["url"]))
	b.sees("#id", id)
}

// The cases share one browser, and take turns, since only the tab in front draws.
func TestBrowser(t *testing.T) {
	t.Parallel()
	chromium := startChromium(t)
	for name, test := range map[string]func(*paddock, *agent, tab){
		"shares a REPL": browserSharesREPL, "reloads in vim": browserReloadsInVim, "has controls": browserHasControls,
		"shows HTML as text": browserShowsText, "shows pipes": browserShowsPipes, "catches up": browserCatchesUp,
		"says what is wrong": browserSaysWhatIsWrong, "shows pictures": browserShowsPictures,
	} {
		t.Run(name, func(t *testing.T) {
			p := newSerialPaddock(t)
			p.write(filepath.Join(p.userHome, ".bashrc"), "PS1='$ '")
			test(p, p.agent(), newTab(chromium, t))
		})
	}
}

func browserSharesREPL(p *paddock, a *agent, b tab) {
	id := a.eval("bash", "a=6\necho 東京 $a", "session", "shared").id
	b.check(chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: `WebSocket = class extends WebSocket { constructor(...args) { super(...args); window.lastSocket = this; } }`,
	}))
	b.watch(a, id)
	b.sees(rows, "$ a=6\n  echo 東京 $a\n東京 6\n$")
	b.sees("title", "shared · Paddock")
	if address, _ := chromedp.Run(b.ctx, chromedp.Location()); !strings.HasSuffix(address, "/session/"+id) {
		p.t.Errorf("the address is %s", address)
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
		p.t.Errorf("before reconnecting:\n%s\nand after:\n%s", before, after)
	}

	a.eval("bash", `stty -echo; printf '\e[c'; read -rd c; echo asked; read -r rest; stty echo; echo "[${#rest}]"`, "session", id).is("state=input")
	b.sees(rows, "\nasked")
	b.types("four\r")
	b.sees(rows, "[4]") // and no second answer to the query

	b.click("#find")
	b.do(chromedp.KeyEvent("meanwhile"))
	b.sees("#search output", "of 2")
}

func browserReloadsInVim(p *paddock, a *agent, b tab) {
	testkit.Need(p.t, "vim")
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
		p.t.Errorf("the file holds %q", saved)
	}
}

func browserHasControls(p *paddock, a *agent, b tab) {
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

	b.check(chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: p.folder}))
	b.click("#download")
	testkit.Eventually(p.t, "the log is downloaded", func() bool {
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
		testkit.Eventually(p.t, "it starts again", func() bool { now := b.text("#processes .pid"); return now != "" && now != pid })
		a.eval("bash", fmt.Sprintf("echo \"[$a] %v\"; a=6", ended)).prints(fmt.Sprintf("[] %v", ended))
		b.sees(rows, fmt.Sprintf("\n[] %v", ended))
	}
}

func browserShowsText(p *paddock, a *agent, b tab) {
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

func browserShowsPipes(_ *paddock, a *agent, b tab) {
	id := a.call("run", args{"command": "echo ready >&2; tr a-z A-Z; exit 3", "background": true, "until": "ready"}).id
	b.watch(a, id)
	b.types("hello\r")
	b.do(chromedp.KeyEvent("d", chromedp.KeyModifiers(kb.ModifierCtrl)))
	b.sees(rows, "ready\nhello\nHELLO")
	b.sees("#notice", "Exit 3")
}

func browserCatchesUp(_ *paddock, a *agent, b tab) {
	id := a.call("run", args{"command": "read go; yes $(printf %099d 0) | head -c 100000000; echo the end", "background": true}).id
	b.watch(a, id)
	b.check(chromedp.Call(b.ctx, debugger.Enable, debugger.EnableParams{}))
	paused := chromedp.Events(b.ctx, debugger.Paused)
	b.check(chromedp.Call(b.ctx, debugger.Pause, cdp.Empty{}))
	for range paused {
		break
	}
	a.call("send", args{"id": id, "text": "go", "wait_s": 0})
	a.call("read", args{"id": id, "tail": 1, "wait_s": 4 * long}).is("state=done").has("the end")
	b.check(chromedp.Call(b.ctx, debugger.Resume, debugger.ResumeParams{}))
	b.sees(rows, strings.Repeat("0", 99)+"\nthe end")
}

func browserSaysWhatIsWrong(p *paddock, _ *agent, b tab) {
	address, token, _ := strings.Cut(strings.TrimSpace(p.cli("web", "--no-open").stdout), "?")
	b.do(chromedp.Navigate(address + "?token=stale"))
	b.sees("h1", "needs a fresh link")
	b.do(chromedp.Navigate(address + "session/nobody?" + token))
	b.sees("body.missing #missing", "no such session")
	b.click("#missing a")
	b.sees("#live", "0 live")
	p.cli("daemon", "stop")
	b.sees("#notice", "paddock web")
}
