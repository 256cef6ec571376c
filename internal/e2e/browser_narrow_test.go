//go:build linux

package e2e

import (
	"fmt"
	"testing"
)

// showsWhole waits until nothing that matches selector is clipped or beside the window.
func (b tab) showsWhole(selector string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`[...document.querySelectorAll(%q)].every(e =>
		e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight + 1 && e.getBoundingClientRect().right <= innerWidth)`, selector))
}

func TestBrowserCutsNothingOffAtPhoneWidth(t *testing.T) {
	_, a, b := browse(t)
	b.phone(320, 640)
	b.preload(unsteadyLink)
	b.watch(a, a.call("run", args{"name": "worker", "command": showsLines, "tty": true, "background": true, "until": "ready"}).id)
	b.cutLink()
	b.types("lost")
	b.mendLink()
	b.sees("#notice", "the connection was down")
	b.showsWhole("#notice, #stop, h1")
	b.screenshot("narrow-notice")
	b.click("#open-log")
	b.sees("#name", "worker")
	b.showsWhole("#name")
}

func TestBrowserKeepsItsPlaceInTheLogAtAnotherWidth(t *testing.T) {
	p, a, b := browse(t)
	id := a.call("run", args{"command": `seq -f 'Compiling unit %g of a project whose lines wrap several times on a phone' 2000`}).id
	b.open(p, "/session/"+id+"/log?line=1200")
	b.seesMarked(1200, "unit 1200")
	for _, width := range []int64{320, 1400} {
		b.viewport(width, 640)
		b.seesMarked(1200, "unit 1200")
		b.until(`(([first, last]) => first <= 1200 && last >= 1200)(document.querySelector('#range').textContent.replaceAll(',', '').match(/\d+/g))`)
	}
}
