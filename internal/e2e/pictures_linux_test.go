package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/paddock/paddock/internal/testkit"
)

func TestPicturesAcrossDaemons(t *testing.T) {
	p := newPaddock(t)
	inner, outer := p.agentsOfTwoDaemons()
	far, near := p.painter(inner, "session", "far"), p.painter(outer, "session", "near")
	outer.eval("bash", "show red green blue", "session", far).shows("red", "green", "blue")
	outer.eval("bash", "show red green blue", "session", near)
	if len(p.daemons()) != 2 {
		t.Fatal("want two daemons")
	}
	both := outer.call("read", args{"id": far + "," + near, "tail": 3}).shows("blue", "red", "green", "blue")
	outer.followPictureHint(both).shows("red", "green")
}

// seesPictures waits until the selected images have loaded with these widths, such as "40,50".
func (b tab) seesPictures(selector, widths string) {
	b.t.Helper()
	testkit.Eventually(b.t, "the widths of "+selector+" are "+widths, func() bool {
		got, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`[...document.querySelectorAll("`+selector+`")].map(e => e.naturalWidth).join()`))
		return got == widths
	})
}

func TestBrowserShowsPictures(t *testing.T) {
	p, a, b := browse(t)
	id := p.painter(a)
	p.paint("wide.png", "blue", 500, 30)
	a.eval("bash", "show red")
	b.watch(a, id)
	b.seesPictures("#pictures img", "40")
	a.eval("bash", "show wide")
	b.seesPictures("#pictures img", "500,40")
	b.click("#pictures li:first-child button")
	b.seesPictures("#viewer[open] img", "500")

	p.cli("daemon", "stop")
	b.watch(a, id)
	b.sees("#notice", "has ended")
	b.seesPictures("#pictures img", "500,40")
}
