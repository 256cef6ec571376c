//go:build linux

package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

//go:embed pexpect_peer.py
var pexpectPeer string

func (m mcp) roundTrip() { m.call("eval", args{"preset": "bash", "code": "echo $((6*7))"}, "\n42") }

func (b *bench) eval() {
	m := b.mcp()
	for _, c := range []struct{ preset, program, code, sum string }{
		{"bash", "bash", "echo $((6*7))", "echo $((%d+1))"},
		{"python", "python3", "6*7", "%d+1"},
	} {
		ours := func() { m.call("eval", args{"preset": c.preset, "code": c.code}, "\n42") }
		pexpect := b.peer("/usr/bin/python3", "-c", pexpectPeer, c.preset, c.code)
		theirs := func() (s samples) {
			must(fmt.Fprintln(pexpect.in, 200))
			for word := range strings.FieldsSeq(must(pexpect.out.ReadString('\n'))) {
				s = append(s, time.Duration(must(strconv.Atoi(word))))
			}
			return s
		}
		// As agents drive tmux: type, then look at the pane until the answer is there.
		tmux, n := b.tmux(c.preset, c.program), 1_000_000
		viaTmux := func() {
			n += 2
			tmux("send-keys", fmt.Sprintf(c.sum, n), "Enter")
			for !strings.Contains(tmux("capture-pane", "-p"), strconv.Itoa(n+1)) {
				continue
			}
		}
		measures := []func() samples{times(200, ours), theirs, times(20, viaTmux)}
		inTurns(1, measures...)
		got := inTurns(10, measures...)
		compare("eval, "+c.preset+", median", got[0].median(), "pexpect in-process", got[1].median(), 3)
		compare("eval, "+c.preset+", p99", got[0].percentile(99), "tmux, median", got[2].median(), 1)
	}
}

// tmux starts a private server, and returns a way to give it commands.
func (b *bench) tmux(name, program string) func(...string) string {
	base := []string{"tmux", "-S", filepath.Join(b.dir, name+".tmux"), "-f", os.DevNull}
	run := func(words ...string) string { return string(must(b.command(append(base, words...)...).Output())) }
	run("new-session", "-d", "-x", "132", "-y", "43", program)
	b.cleanups = append(b.cleanups, func() { _ = b.command(append(base, "kill-server")...).Run() })
	return run
}

func (b *bench) runTrue() {
	m := b.mcp()
	got := inTurns(10,
		times(50, func() { m.call("run", args{"command": "true"}, "exit=0") }),
		times(50, func() { check(b.command("bash", "-c", "true").Run()) }))
	compare("`run true`", got[0].median(), "spawning bash", got[1].median(), 5)
}

func (b *bench) start() {
	n := 0
	got := inTurns(30,
		times(1, func() { b.mcp().request("tools/list", args{}) }),
		times(1, func() { n++; b.tmux(strconv.Itoa(n), "cat") }))
	compare("`paddock mcp` to tools/list, no daemon", got[0].median(), "starting a tmux server", got[1].median(), 2)
}

func (b *bench) noisy() {
	m := b.mcp()
	repeat(200, m.roundTrip)
	got := inTurns(5, times(300, m.roundTrip), func() samples {
		id := m.call("run", args{"command": "yes 'a line of the flood'", "background": true, "until": "flood", "timeout_s": 60}, "matched")
		defer m.call("stop", args{"id": id}, "stopped")
		return repeat(300, m.roundTrip)
	})
	compare("eval while another session floods", got[1].median(), "eval when quiet", got[0].median(), 5)
}

func (b *bench) idle() {
	const sessions = 500
	measure(b.binary, func(single *bench) {
		m, alone := b.mcp(), single.mcp()
		m.roundTrip()
		daemon := b.daemonPID()
		before := footprint(daemon)
		for n := range sessions {
			m.call("eval", args{"preset": "bash", "session": strconv.Itoa(n), "code": "echo ready"}, "ready")
		}
		bound("500 idle sessions, PSS each beyond the children", (footprint(daemon)-before)/sessions, 3, "MB")
		got := inTurns(10, times(300, m.roundTrip), times(300, alone.roundTrip))
		const window = 10 * time.Second
		time.Sleep(2 * time.Second)
		used := cpuTime(daemon)
		time.Sleep(window)
		bound("500 idle sessions, CPU of daemon and keepers", 100*float64(cpuTime(daemon)-used)/float64(window), 0.1, "%")
		compare("eval among 500 idle sessions", got[0].median(), "eval with one", got[1].median(), 1.2)
	})
}

// threadFiles returns a file of each of a process's threads.
func threadFiles(pid int, name string) (texts []string) {
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/%s", pid, name))) {
		texts = append(texts, string(must(os.ReadFile(path))))
	}
	return texts
}

func withKeepers(daemon int) []int {
	pids := []int{daemon}
	for word := range strings.FieldsSeq(strings.Join(threadFiles(daemon, "children"), " ")) {
		pids = append(pids, must(strconv.Atoi(word)))
	}
	return pids
}

func footprint(daemon int) (total float64) {
	for _, pid := range withKeepers(daemon) {
		total += megabytes(pid, "smaps_rollup", "Pss:")
	}
	return total
}

func cpuTime(daemon int) (total time.Duration) {
	for _, pid := range withKeepers(daemon) {
		for _, text := range threadFiles(pid, "schedstat") {
			total += time.Duration(must(strconv.Atoi(strings.Fields(text)[0])))
		}
	}
	return total
}
