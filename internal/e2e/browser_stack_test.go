//go:build linux

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
)

const gatedStack = `
processes:
  cache:
    command: echo accepting; sleep 300
    ready_log_line: accepting
  migrate:
    command: echo migrating; until [ -e migrated ]; do sleep 0.05; done; printf 'no newline'
  web:
    command: echo '<b>booting</b>'; echo deprecated >&2; until [ -e booted ]; do sleep 0.05; done; echo listening; while read -r n; do seq $n; done
    ready_log_line: listening
    depends_on:
      migrate: {condition: process_completed_successfully}
`

const failingStack = `
processes:
  seed:
    command: echo no database >&2; exit 3
  worker:
    command: sleep 300
    depends_on:
      seed: {condition: process_completed_successfully}
`

// stackReads waits until a stack's heading has these words, and no others.
func (b tab) stackReads(name, words string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`[...document.querySelectorAll('.stack')].some(s => s.innerText.replace('Combined log', '').replace(/\s+/g, ' ').trim() === %q)`, name+" "+words))
}

// logReads waits until the combined log has these lines in a row, each as name, number, stream and text.
func (b tab) logReads(lines ...string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`[...document.querySelector('#lines').children].map(e => e.innerText.replace(/\s+/g, ' ')).join('|').includes(%q)`, strings.Join(lines, "|")))
}

func TestBrowserGroupsStacks(t *testing.T) {
	p, _, b := browse(t)
	testkit.Need(t, "bash")
	p.write("shop.yaml", gatedStack)
	p.write("jobs.yaml", failingStack)
	p.cli("up", "-d", "-f", "shop.yaml", "--wait", "0")
	p.cli("up", "-d", "-f", "jobs.yaml")
	b.open(p, "/")
	b.stackReads("jobs.yaml", "Failed seed Failed exit 3 worker Skipped needs seed: process_completed_successfully")
	b.stackReads("shop.yaml", "Starting cache Ready migrate Running web Pending waits for migrate")
	b.screenshot("stack-group")
	b.filters("pending web")
	b.until(`document.querySelectorAll('tbody tr').length === 1`)
	b.sees(".stack-name", "shop.yaml")
	b.filters("jobs.yaml skipped")
	b.sees(".stack-name", "jobs.yaml")
	b.filters("")
	p.write("migrated", "")
	b.stackReads("shop.yaml", `Starting cache Ready migrate Done web Starting it has not printed "listening"`)
	p.write("booted", "")
	b.stackReads("shop.yaml", "Ready cache Ready migrate Done web Ready")
	p.cli("signal", "cache", "STOP")
	b.stackReads("shop.yaml", "Suspended cache Suspended migrate Done web Ready")
	p.cli("signal", "cache", "CONT")
	p.cli("down", "-f", "shop.yaml")
	b.stackReads("shop.yaml", "Stopped cache Stopped migrate Done web Stopped")

	p.cli("daemon", "stop")
	b.open(p, "/")
	b.stackReads("shop.yaml", "Readiness unknown cache migrate web")
	b.eval(`[...document.querySelectorAll('.stack')].find(s => s.innerText.includes('shop.yaml')).querySelector('.stack-log').click()`)
	// cache and migrate start together, so either can print first.
	b.logReads("cache 1 accepting")
	b.logReads("migrate 1 migrating")
	b.logReads("migrate 2 no newline")
}

func TestBrowserMergesWhatWasPrintedBeforeItOpened(t *testing.T) {
	p, _, b := browse(t)
	p.write("Procfile", "api: cat\ndb: cat\n")
	p.cli("up", "-d")
	for _, turn := range [][2]string{{"api", "query"}, {"db", "deadlock"}, {"api", "crash"}} {
		p.cli("send", turn[0], turn[1])
		testkit.Eventually(t, "it has printed", func() bool { return strings.Contains(p.cli("logs", turn[0]).stdout, turn[1]) })
		printed := time.Now()
		testkit.Eventually(t, "the clock moves on", func() bool { return time.Since(printed) > 20*time.Millisecond })
	}
	b.open(p, "/")
	b.click(".stack-log")
	b.logReads("api 1 query", "db 1 deadlock", "api 2 crash")

	b.viewport(320, 500)
	p.kill(p.daemonPID())
	b.until(`outage.checkVisibility() && document.querySelector('main').getBoundingClientRect().bottom <= outage.getBoundingClientRect().top + 1`)
}

func TestBrowserCombinesLogs(t *testing.T) {
	p, _, b := browse(t)
	testkit.Need(t, "bash")
	p.write("process-compose.yaml", gatedStack)
	p.cli("up", "-d", "--wait", "0")
	testkit.Eventually(t, "migrate has printed", func() bool { return p.cli("logs", "migrate").stdout != "" })
	b.open(p, "/")
	b.click(".stack-log")
	b.logReads("migrate 1 migrating")
	b.logReads("cache 1 accepting")

	p.write("migrated", "")
	const newOutput = ".divider ~ .line:not(.stderr) .text"
	b.sees(newOutput, "no newline")
	b.sees(newOutput, "<b>booting</b>")
	b.sees(".line.stderr .text", "deprecated")
	p.write("booted", "")
	b.logReads("web 3 listening")
	p.cli("reset", "cache")
	b.until(`[...document.querySelectorAll('.text')].filter(e => e.textContent === 'accepting').length === 2`)
	b.screenshot("stack-log")

	p.cli("send", "web", "50000")
	b.logReads("web 50002 49999", "web 50003 50000")
	b.sees("#lines .gap", "lines left out here")
	b.until(`document.querySelector('#lines .gap a').href.endsWith('&to=' + (document.querySelector('#lines .gap + .line .number').textContent - 1))`)
	b.viewport(340, 700)
	b.until("innerWidth === 340 && document.querySelector('.line:last-child').getBoundingClientRect().top < innerHeight")
	b.screenshot("stack-log-phone")

	// A reader who has scrolled up keeps their lines, and the page pauses once it is full.
	const first = "document.querySelector('.line').innerText"
	b.eval("document.querySelector('#view').scrollTop = 0")
	b.sees("#position", "Newer lines")
	kept, last := b.eval(first), 50003
	for !strings.Contains(b.text("#position"), "Paused") {
		p.cli("send", "web", "300")
		last += 300
		b.until(fmt.Sprintf(`document.querySelector('#position').innerText.includes('Paused') || document.querySelector('.line:last-child .number').textContent === '%d'`, last))
	}
	p.cli("send", "web", "7")
	if now := b.eval(first); now != kept {
		t.Errorf("the first line was %q, and is %q", kept, now)
	}
	b.click("#follow")
	b.logReads(fmt.Sprintf("web %d 7", last+7))
	b.sees("#trimmed", "Older lines have left")
	if count := b.eval("document.querySelector('#lines').childElementCount"); count != "2000" {
		t.Errorf("the page holds %s lines", count)
	}

	b.click(".line:last-child .number")
	b.sees(".line.marked .number", fmt.Sprint(last+7))
	b.open(p, "/stack/0000/log")
	b.until("document.querySelector('#missing').checkVisibility()")
}
