//go:build linux

package e2e

import (
	"context"
	"encoding/json"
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
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/paddock/paddock/internal/testkit"
)

// screenshotsVariable names a folder. If it is set, the tests' screenshots are saved there.
const screenshotsVariable = "PADDOCK_TEST_SCREENSHOTS"

// chromium starts the one browser that all tests share. TestMain closes it.
var chromium = sync.OnceValues(func() (context.Context, error) {
	home, err := os.MkdirTemp("", "paddock-chromium")
	if err != nil {
		return nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.WindowSize(1400, 900),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Env("HOME="+home), chromedp.WSURLReadTimeout(testkit.Patience))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	closeChromium = func() {
		_ = chromedp.Cancel(ctx)
		cancel()
		stop()
		_ = os.RemoveAll(home)
	}
	return ctx, chromedp.Do(ctx)
})

// A tab is Chromium on one of Paddock's pages.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// browse makes the test parallel, and gives it a daemon, an agent and a blank tab.
func browse(t *testing.T) (*paddock, *agent, tab) {
	testkit.Need(t, "chromium")
	p := newPaddock(t)
	p.write(filepath.Join(p.userHome, ".bashrc"), "PS1='$ '")
	shared, err := chromium()
	if err != nil {
		t.Fatal(err)
	}
	return p, p.agent(), newTab(shared, t, chromedp.WithNewBrowserContext())
}

// another opens a second window, which shares the storage of the first.
func (b tab) another() tab { return newTab(b.ctx, b.t) }

// newTab fails the test on any exception in a page, or breach of its content policy.
func newTab(parent context.Context, t *testing.T, options ...chromedp.ContextOption) tab {
	ctx, cancel := chromedp.NewContext(parent, options...)
	var listening sync.WaitGroup
	t.Cleanup(func() {
		cancel()
		listening.Wait()
	})
	b := tab{t, ctx}
	b.do(chromedp.Navigate("about:blank"))
	b.viewport(1400, 800)
	// Without this, another test's window would take the focus.
	b.check(chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message := range messages {
			if message.Type == chromedp.ConsoleException || strings.Contains(message.Text, "Content Security Policy") {
				t.Errorf("the page says: %s", message.Text)
			}
		}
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

// watch opens the link that an agent gets, and waits until the page is connected.
func (b tab) watch(a *agent, id string) {
	b.t.Helper()
	b.do(chromedp.Navigate(a.call("manage", args{"id": id, "action": "url"}).status["url"]))
	b.sees("#id", id)
}

// open goes to a path such as "/" or "/session/ID/log?line=5", with the token.
func (b tab) open(p *paddock, path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(p.pageURL(path)))
}

// pageURL makes the link to a path, which may have a query.
func (p *paddock) pageURL(path string) string {
	origin, token, _ := strings.Cut(strings.TrimSpace(p.cli("web", "--no-open").stdout), "/?")
	if strings.Contains(path, "?") {
		return origin + path + "&" + token
	}
	return origin + path + "?" + token
}

// eval runs a script and returns its value, which it awaits, as text: "42", "true".
func (b tab) eval(script string) string {
	b.t.Helper()
	value, err := b.tryEval(script)
	b.check(nil, err)
	return value
}

func (b tab) tryEval(script string) (string, error) {
	ctx, cancel := context.WithTimeout(b.ctx, testkit.Patience)
	defer cancel()
	quoted, _ := json.Marshal(script) // A string always encodes.
	return chromedp.Run(ctx, chromedp.Evaluate[string](fmt.Sprintf("Promise.resolve((0, eval)(%s)).then(String)", quoted), chromedp.EvalAwaitPromise))
}

// until waits for a condition in the page to be true. It outlasts a navigation, and an exception.
func (b tab) until(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(testkit.Patience); ; time.Sleep(20 * time.Millisecond) {
		value, err := b.tryEval("Boolean(" + condition + ")")
		if value == "true" {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s (error: %v)\n%s", condition, err, b.text("body"))
		}
	}
}

// preload runs a script in each page that is opened from now on, before the page's own.
func (b tab) preload(script string) {
	b.t.Helper()
	b.check(chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script}))
}

// textScript is a script that returns the text of what a selector selects, an element to a line.
func textScript(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText.trimEnd()).join("\n").replaceAll("\u00a0", " ")`, selector)
}

func (b tab) text(selector string) string {
	text, _ := b.tryEval(textScript(selector))
	return text
}

// rows selects the terminal's lines.
const rows = ".xterm-rows > div"

func (b tab) sees(selector, text string) {
	b.t.Helper()
	awaitText(b.t, b.text, selector, text)
}

func awaitText(t *testing.T, textOf func(selector string) string, selector, text string) {
	t.Helper()
	for deadline := time.Now().Add(testkit.Patience); !strings.Contains(textOf(selector), text); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw %q in %s:\n%s", text, selector, textOf(selector))
		}
	}
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector + ":not(:disabled)")))
}

// types gives the terminal the focus, and presses keys.
func (b tab) types(keys string) {
	b.t.Helper()
	b.do(chromedp.Focus(chromedp.CSS(".xterm textarea")))
	b.presses(keys)
}

// presses sends keys to whatever has the focus.
func (b tab) presses(keys string) {
	b.t.Helper()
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

// pause holds up the page's scripts.
func (b tab) pause() (resume func()) {
	b.t.Helper()
	b.check(chromedp.Call(b.ctx, debugger.Enable, debugger.EnableParams{}))
	paused := chromedp.Events(b.ctx, debugger.Paused)
	b.check(chromedp.Call(b.ctx, debugger.Pause, cdp.Empty{}))
	for range paused {
		break
	}
	return func() { b.check(chromedp.Call(b.ctx, debugger.Resume, debugger.ResumeParams{})) }
}

// downloadsTo makes the tab save its downloads in a folder.
func (b tab) downloadsTo(folder string) {
	b.t.Helper()
	b.check(chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: folder, BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID,
	}))
}

func (b tab) viewport(width, height int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, height))
}

// phone is like viewport, with a touch screen in place of the mouse. Call it before opening a page.
func (b tab) phone(width, height int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, height, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// screenshot saves NAME-light.png and NAME-dark.png, if screenshotsVariable is set.
func (b tab) screenshot(name string) {
	b.t.Helper()
	folder := os.Getenv(screenshotsVariable)
	if folder == "" {
		return
	}
	for _, theme := range []string{"dark", "light"} {
		b.check(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
		}))
		b.eval("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
		png, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		b.check(nil, err)
		b.check(nil, os.WriteFile(filepath.Join(folder, name+"-"+theme+".png"), png, 0o600))
	}
}
