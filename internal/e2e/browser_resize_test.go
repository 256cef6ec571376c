//go:build linux

package e2e

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/paddock/paddock/internal/terminal"
	"github.com/paddock/paddock/internal/testkit"
)

// inView is a function for the page: whether an element is wholly inside the terminal's place and the window.
const inView = `(element => {
	const box = element.getBoundingClientRect(), host = document.querySelector('#terminal').getBoundingClientRect();
	return box.top >= Math.max(host.top, 0) - 1 && box.bottom <= Math.min(host.bottom, innerHeight) + 1 && box.left >= host.left - 1 && box.right <= host.right + 1;
})`

// seesInView waits until a run of text in one style is in view, and not merely drawn.
func (b tab) seesInView(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`[...document.querySelectorAll('.xterm-rows span')].filter(span => span.textContent.trim() === %q).some(%s)`, text, inView))
}

// seesWrapped waits for text on the terminal, wherever its rows end.
func (b tab) seesWrapped(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.querySelector('.xterm-rows').textContent.replace(/\s/g, '').includes(%q)`, strings.ReplaceAll(text, " ", "")))
}

// swipe drags a finger straight down the window, or up.
func (b tab) swipe(fromY, toY float64) {
	b.t.Helper()
	touch := func(params input.DispatchTouchEventParams) {
		b.check(chromedp.Call(b.ctx, input.DispatchTouchEvent, params))
	}
	touch(input.DispatchTouchEventParams{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: 150, Y: fromY}}})
	for step := 1.0; step <= 5; step++ {
		touch(input.DispatchTouchEventParams{Type: "touchMove", TouchPoints: []*input.TouchPoint{{X: 150, Y: fromY + (toY-fromY)*step/5}}})
	}
	touch(input.DispatchTouchEventParams{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}})
}

func TestBrowserShrinksInVim(t *testing.T) {
	_, a, b := browse(t)
	testkit.Need(t, "vim")
	id := a.eval("bash", "true").id
	b.watch(a, id)
	b.types("seq -f 'line %g' 60; vim -u NONE -N -n; echo left $?\r")
	b.sees(rows, "~\n~")
	before := b.text("#size")
	b.viewport(900, 400)
	b.until(fmt.Sprintf("document.querySelector('#size').textContent !== %q", before))
	b.types(":q\r")
	const last = "line 58\nline 59\nline 60\nleft 0\n$"
	b.sees(rows, last)
	live := b.text(rows)
	b.do(chromedp.Reload())
	b.sees(rows, live)
	a.call("read", args{"id": id, "view": "screen"}).has(last)
}

func TestBrowserOnAPhone(t *testing.T) {
	_, a, b := browse(t)
	const question = "The migration drops the tables orders, invoices and 顧客 from the production database. Go on? [y/N] "
	script := fmt.Sprintf(`seq -f 'line %%g' 80; printf %q; read answer; echo "got $answer"; read end`, question)
	for _, tty := range []bool{true, false} {
		b.phone(600, 800)
		b.watch(a, a.call("run", args{"command": script, "tty": tty, "background": true, "until": "Go on"}).id)
		b.seesWrapped(question)
		b.phone(360, 380) // The keyboard is up.
		b.types("y")
		b.until(`parseInt(document.querySelector('#size').textContent) < 50`)
		b.seesWrapped(question + "y")
		b.until(`[...document.querySelectorAll('.xterm-rows > div')].every(` + inView + `)`)
		b.screenshot(fmt.Sprint("phone-keyboard-", tty))
		b.types("\r")
		b.seesWrapped(question + "y got y")

		b.swipe(110, 280)
		b.swipe(110, 280)
		b.seesInView("line 60")
	}
}

func TestBrowserInASmallWindow(t *testing.T) {
	_, a, b := browse(t)
	b.viewport(420, 420)
	script := `seq -f 'line %g' 80; printf '%110s\033[1mneedle\033[m\n' ''; seq -f 'more %g' 30; printf '%100s\033[1mName?\033[m ' ''; read name`
	b.watch(a, a.call("run", args{"command": script, "tty": true, "background": true, "until": "Name"}).id)
	b.seesInView("Name?")
	b.click("#find")
	b.presses("needle")
	const match = `[...document.querySelectorAll('.xterm-selection div')].filter(mark => mark.offsetWidth && mark.offsetHeight).some(` + inView + `)`
	b.sees("#search output", "1 of 1")
	b.until(match)
	b.screenshot("small-find")
	b.eval("document.querySelector('#query').select()")
	b.presses("line 7")
	b.sees("#search output", "of 11")
	b.until(match)
	b.click("#close-search")

	// The wheel goes through the scrollback, and on to the bottom of the screen.
	testkit.Eventually(t, "the wheel reaches the last rows", func() bool {
		b.check(chromedp.Call(b.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseWheel", X: 150, Y: 200, DeltaX: 1, DeltaY: 300}))
		return b.eval(`[...document.querySelectorAll('.xterm-rows span')].filter(span => span.textContent === 'more 30').some(`+inView+`)`) == "true"
	})

	top := `printf '\033[?1049h\033[?25l\033[Hheading\033[43H'; read end`
	b.watch(a, a.call("run", args{"command": top, "tty": true, "background": true}).id)
	b.seesInView("heading")
}

// drawFrames is a function for the page. It draws each list of frames on a terminal of its own, and
// returns for each its rows, scrollback included, and its cursor.
const drawFrames = `(async lists => {
	const { Screen } = await import('/page/screen.js');
	const host = document.body.appendChild(document.createElement('div'));
	host.style.display = 'none';
	const screen = new Screen(host);
	screen.layOut = () => {};
	const shown = [];
	for (const frames of lists) {
		const all = frames.map(frame => Uint8Array.from(atob(frame), byte => byte.charCodeAt(0)).buffer);
		await Promise.all(all.map(frame => screen.draw(frame)));
		const buffer = screen.terminal.buffer.active, lines = [];
		for (let y = 0; y < buffer.length; y++) lines.push(buffer.getLine(y).translateToString(true).trimEnd());
		shown.push(lines.join('|') + ' @' + Math.min(buffer.cursorX + 1, screen.terminal.cols) + ',' + (buffer.cursorY + 1));
	}
	return JSON.stringify(shown);
})`

// frameSince returns what webterm would send to a page at pos.
func frameSince(s *terminal.Screen, pos int64) (frame []byte, next int64) {
	data, next, repaint := s.SinceWithResizes(pos)
	frame = []byte{0}
	if repaint {
		frame[0] = 1
	}
	cols, height := s.Size()
	frame = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(frame, uint16(cols)), uint16(height))
	return append(binary.BigEndian.AppendUint64(frame, uint64(next)), data...), next
}

// printAndResize makes random output and changes of size, and ends on the main screen.
func printAndResize(s *terminal.Screen, random *rand.Rand) (steps []string) {
	for i := range 30 {
		word := fmt.Sprint("w", i)
		pieces := []string{
			"\r\n", word + "\r\n", word + "\r\n", strings.Repeat(word+" ", random.IntN(12)) + ".", strings.Repeat("山", random.IntN(20)) + word,
			"\x1b[31m" + word + "\x1b[m", "\r\x1b[K", "\x1b7" + word + "\x1b8", "\x1b7\r\n" + word + "\x1b8", "\x1b[s\n\n\x1b[u",
			"\x1b[?1049h\x1b[Hvim", "\x1b[?1049l",
		}
		step := pieces[random.IntN(len(pieces))]
		inVim := s.Modes().AltScreen
		switch {
		case random.IntN(4) == 0:
			cols, height := 5+random.IntN(25), 2+random.IntN(8)
			s.Resize(cols, height)
			steps = append(steps, fmt.Sprint(cols, "x", height))
		case strings.Contains(step, "1049h") && inVim, strings.Contains(step, "1049l") && !inVim:
		default:
			s.Write([]byte(step + "\x1b[m"))
			steps = append(steps, step)
		}
	}
	if s.Modes().AltScreen {
		s.Write([]byte("\x1b[?1049l"))
	}
	return steps
}

// TestBrowserAgreesWithTheEmulator compares the screen, the scrollback and the cursor of a page
// that was open throughout, of one opened at the end, and of the daemon.
func TestBrowserAgreesWithTheEmulator(t *testing.T) {
	p, _, b := browse(t)
	b.open(p, "/")
	var lists [][][]byte
	var wants, cases []string
	for seed := range uint64(40) {
		s := terminal.NewScreen(20, 6)
		first, pos := frameSince(s, -1)
		steps := printAndResize(s, rand.New(rand.NewPCG(seed, 0)))
		rest, _ := frameSince(s, pos)
		reloaded, _ := frameSince(s, -1)
		lists = append(lists, [][]byte{first, rest}, [][]byte{reloaded})
		_, col, row := s.Text()
		wants = append(wants, fmt.Sprintf("%s @%d,%d", strings.Join(s.TextWithScrollback(1000), "|"), col, row))
		cases = append(cases, fmt.Sprintf("%q", steps))
	}
	encoded, err := json.Marshal(lists)
	b.check(nil, err)
	var shown []string
	b.check(nil, json.Unmarshal([]byte(b.eval(fmt.Sprintf("%s(%s)", drawFrames, encoded))), &shown))
	for i, want := range wants {
		if live, reloaded := shown[2*i], shown[2*i+1]; live != want || reloaded != want {
			t.Errorf("after %s\n    live: %s\nreloaded: %s\n  daemon: %s", cases[i], live, reloaded, want)
		}
	}
}
