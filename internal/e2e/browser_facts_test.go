//go:build linux

package e2e

import (
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/testkit"
)

// inRow selects something in a session's row of the dashboard.
func inRow(id, selector string) string { return fmt.Sprintf(`tr[data-key="%s"] %s`, id, selector) }

// lists waits until the session's line in ls matches a pattern.
func (p *paddock) lists(id, pattern string) {
	p.t.Helper()
	line := regexp.MustCompile(`(?m)^` + id + ` .*` + pattern)
	testkit.Eventually(p.t, "ls says "+pattern, func() bool { return line.MatchString(p.cli("ls", "-a").stdout) })
}

func TestBrowserCountsSharedMemoryOnce(t *testing.T) {
	testkit.Need(t, "python3")
	p, a, b := browse(t)
	const pool = `import os, time
shared = b"x" * (100 << 20)
for _ in range(7):
    if os.fork() == 0: break
else: print("forked", flush=True)
time.sleep(600)`
	id := a.call("run", args{"argv": []string{"python3", "-c", pool}, "background": true, "until": "forked", "wait_s": long, "memory_mb": 200}).id
	const once = `1\d\d` // Eight resident sizes add up to more than 800 MB.
	p.lists(id, " "+once+`\.\dMB`)
	a.call("list", args{"id": id}).is("state=running")
	var listed []api.Session
	p.json(&listed, "tree", id, "--json")
	var sum int64
	for _, process := range listed[0].Processes {
		sum += process.Memory
	}
	if len(listed[0].Processes) != 8 || sum != listed[0].Memory || sum > 200<<20 {
		t.Errorf("the processes add up to %d in %+v", sum, listed[0])
	}
	b.open(p, "/")
	b.until(fmt.Sprintf(`/^%s MB$/.test(%s)`, once, textScript(inRow(id, ".memory"))))
	b.watch(a, id)
	b.until(fmt.Sprintf(`/^%s MB$/.test(%s)`, once, textScript("#details .memory")))
}

func TestBrowserSaysWhatIsDoneToASession(t *testing.T) {
	p, a, b := browse(t)
	p.write("process-compose.yaml", `processes:
  flaky: {command: "exit 3", availability: {restart: always, backoff_seconds: 600}}
  hopeless: {command: "exit 4", availability: {restart: always, backoff_seconds: 1, max_restarts: 1}}
  sick:
    command: "trap '' TERM; touch deaf; until test -e released; do sleep 0.2; done"
    liveness_probe: {exec: {command: "test ! -e deaf"}, period_seconds: 1, failure_threshold: 1, timeout_seconds: 600}
    shutdown: {timeout_seconds: 600}
`)
	defer p.write("released", "")
	p.cli("up", "-d")
	a.serve("paused", []string{"sleep"})
	p.cli("signal", "paused", "STOP")
	a.call("run", args{"name": "deaf", "background": true, "until": "up", "wait_s": long,
		"argv": []string{"sh", "-c", "trap '' TERM; echo up; until test -e released; do sleep 0.2; done"}})
	stop := p.command("stop", "deaf", "--grace", "600s")
	if err := stop.Start(); err != nil {
		t.Fatal(err)
	}

	ids := map[string]string{}
	b.open(p, "/")
	for _, c := range []struct{ name, label, listed string }{
		{"flaky", "Restarting", `\(restarting\) +- `}, {"hopeless", "Gave up, exit 4", "gave_up"}, {"sick", "Unhealthy", `\(unhealthy\)`},
		{"paused", "Suspended", `\(suspended\)`}, {"deaf", "Stopping", `running \(stopping\)`},
	} {
		ids[c.name] = a.call("list", args{"id": c.name}).id
		b.sees(inRow(ids[c.name], ".badge"), c.label)
		p.lists(ids[c.name], c.listed)
	}
	b.screenshot("conditions")
	b.watch(a, ids["paused"])
	b.sees("#state", "Suspended")
	p.cli("signal", "paused", "CONT")
	b.sees("#state", "Running")
	p.write("released", "")
	if err := stop.Wait(); err != nil {
		t.Error(err)
	}
	p.lists(ids["sick"], `done .*\(unhealthy\)`)
}

func TestBrowserGivesALostSessionNoEnd(t *testing.T) {
	p, a, b := browse(t)
	id := a.eval("bash", "sleep 600", "wait_s", 0).id
	left := a.call("run", args{"command": "sleep 600 &", "wait_s": long}).is("left=1").id
	p.kill(p.daemonPID())
	p.lists(id, `lost +- `)
	p.lists(left, `done exit=0.* +-( +-){4} `)
	var lost map[string]any
	p.json(&lost, "info", id, "--json")
	if lost["ended"] != nil || lost["uptime_seconds"] != 0.0 {
		t.Errorf("info --json gives %v", lost)
	}
	if info := p.cli("info", id).stdout; strings.Contains(info, "uptime") || !regexp.MustCompile(`lost +- `).MatchString(info) {
		t.Errorf("info gives:\n%s", info)
	}

	b.open(p, "/")
	b.sees(inRow(id, ".badge"), "Lost")
	times := b.text(inRow(id, ".uptime")) + b.text(inRow(left, ".uptime"))
	if row := b.text(inRow(id, "")) + b.text(inRow(left, "")); strings.TrimSpace(times) != "" || strings.Contains(row, " ago") {
		t.Errorf("the rows say %q", row)
	}
	b.open(p, "/session/"+id)
	b.sees("#notice", "Lost.")
	b.sees("#history", "sleep 600\nLost")
	if times := b.text("#details .uptime") + b.text("#history .took"); strings.TrimSpace(times) != "" {
		t.Errorf("the page gives the times %q", times)
	}
	b.screenshot("lost")
}

func TestBrowserShowsTheEndOfAQuestion(t *testing.T) {
	p, a, b := browse(t)
	onTerminal := func(script string) string {
		return a.call("run", args{"argv": []string{"bash", "-c", script}, "tty": true, "wait_s": long}).is("state=input").id
	}
	wordy := onTerminal(`read -p "Start $(printf 'of a long list, %.0s' {1..30})go on? [y/N] "`)
	questions := map[string]string{
		onTerminal(`echo building; echo 'Overwrite it? [y/N]'; read`):      "Overwrite it? [y/N]",
		onTerminal(`echo 'Deploy to:'; select _ in test live; do :; done`): "Deploy to:  1) test  2) live  #?",
	}
	p.write("long.txt", strings.Repeat("Really? [y/N]\n", 200))
	var fullScreen []string
	for _, command := range []string{"top -d 600", "watch -n 600 echo Name:", "less long.txt", "less -X long.txt", "vim -u NONE -N -n long.txt"} {
		testkit.Need(t, strings.Fields(command)[0])
		id := a.call("run", args{"command": command, "tty": true, "background": true, "wait_s": 0}).id
		testkit.Eventually(t, command+" is ready for keys", func() bool {
			status := a.call("read", args{"id": id, "wait_s": 0.3}).status
			return status["view"] == "screen"
		})
		fullScreen = append(fullScreen, id)
	}

	b.open(p, "/")
	for id, question := range questions {
		b.until(fmt.Sprintf(`document.querySelector(%q).textContent === %q`, inRow(id, ".question"), question))
	}
	for _, id := range fullScreen {
		if got := b.text(inRow(id, ".badge")); got != "Running" {
			t.Errorf("%s is %q", b.text(inRow(id, ".command")), got)
		}
	}
	b.sees("#asking", "3 need")
	if got := b.text(inRow(wordy, ".question")); !strings.HasPrefix(got, "…") || !strings.HasSuffix(got, "go on? [y/N]") {
		t.Errorf("the long question is %q", got)
	}
	for _, width := range []int64{1400, 320} {
		b.viewport(width, 800)
		b.until(fmt.Sprintf(`(() => {
			const question = document.querySelector(%q), text = document.createTreeWalker(question, NodeFilter.SHOW_TEXT).nextNode();
			const range = new Range();
			range.setStart(text, text.length - "[y/N]".length);
			range.setEnd(text, text.length);
			const end = range.getBoundingClientRect(), box = question.getBoundingClientRect();
			return end.left >= box.left - 1 && end.right <= Math.min(box.right + 1, innerWidth) && end.bottom <= box.bottom + 1;
		})()`, inRow(wordy, ".question")))
		b.screenshot(fmt.Sprint("questions-", width))
	}
}

func TestBrowserLinksPortsToTheirAddresses(t *testing.T) {
	testkit.Need(t, "python3")
	p, a, b := browse(t)
	hosts := strings.Fields(strings.Repeat("127.0.0.1 127.0.0.2 ", 8))
	if probe, err := net.Listen("tcp", "[::1]:0"); err == nil {
		probe.Close()
		hosts = append(hosts, "[::1]")
	}
	const server = `import socket, sys, time
held = [socket.create_server((h.strip("[]"), 0), family=socket.AF_INET6 if ":" in h else socket.AF_INET) for h in sys.argv[1:]]
print(*[s.getsockname()[1] for s in held], "up", flush=True)
time.sleep(600)`
	id := a.call("run", args{"argv": append([]string{"python3", "-c", server}, hosts...), "background": true, "until": "up", "wait_s": long}).id
	ports := strings.Fields(p.cli("logs", id).stdout)
	var listed api.Session
	p.json(&listed, "info", id, "--json")
	for _, port := range listed.Ports {
		if !strings.Contains(fmt.Sprint(ports), strconv.Itoa(port)) {
			t.Errorf("info has the ports %v, and the program %v", listed.Ports, ports)
		}
	}
	for path, links := range map[string]string{"/": inRow(id, ".port"), "/session/" + id: "#ports .port"} {
		b.viewport(1400, 800)
		b.open(p, path)
		b.until(fmt.Sprintf(`document.querySelectorAll(%q).length === %d`, links, len(listed.Ports)))
		got := b.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(link => link.href).join()`, links))
		for i, host := range hosts {
			// The kernel may give out one number on two addresses, and a port has one link.
			if strings.Count(fmt.Sprint(ports), ports[i]) == 1 && !strings.Contains(got, "http://"+host+":"+ports[i]+"/") {
				t.Errorf("%s has no link to %s:%s among %s", path, host, ports[i], got)
			}
		}
		for _, width := range []int64{1400, 320} {
			b.viewport(width, 800)
			b.screenshot(fmt.Sprint("ports-", len(path), "-", width))
			b.until(fmt.Sprintf(`[...document.querySelectorAll(%q)].every(link => {
				const port = link.getBoundingClientRect(), box = link.parentElement.getBoundingClientRect();
				return port.right <= Math.min(box.right + 1, innerWidth) && port.bottom <= box.bottom + 1;
			})`, links))
		}
	}
}
