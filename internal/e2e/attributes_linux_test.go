package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock/paddock/internal/testkit"
)

// attributesProbe prints all that a session should have of its caller. The limit of file
// locks is left out, because it is the session's tag.
const attributesProbe = `umask; nice; ionice; grep -v locks /proc/self/limits; grep Cpus_allowed_list /proc/self/status; chrt -p $$ | cut -d: -f2; ` +
	`cat /proc/self/oom_score_adj /proc/self/personality`

// Each of these is shell text to put before a command.
const (
	privateCaller = `umask 077; ulimit -Sn 256; `
	modestCaller  = `umask 002; ulimit -Sn 300; ulimit -St 500; ulimit -Sf 100000; ulimit -Ss 4096; ` +
		`taskset -c $(grep -Po 'Cpus_allowed_list:\s*\K\d+' /proc/self/status) ionice -c 3 chrt -b 0 choom -n 1000 -- setarch --uname-2.6 `
	confinedCaller = `ulimit -n 400; ulimit -t 900; nice -n 5 `
)

func newProbedPaddock(t *testing.T) *paddock {
	testkit.Need(t, "taskset", "chrt", "ionice", "choom", "setarch")
	p := newPaddock(t)
	p.write("probe", "#!/bin/bash\n"+attributesProbe)
	return p
}

func TestCallersAttributesReachEveryKindOfSession(t *testing.T) {
	p := newProbedPaddock(t)
	for i, caller := range []string{modestCaller, "", privateCaller, confinedCaller, ""} {
		want := p.bashPrints(caller + "./probe")
		for _, command := range []string{
			"paddock run -- ./probe",
			fmt.Sprintf("paddock run --restart on-failure -- '[ -e again%d ] && exec ./probe; touch again%[1]d; exit 1' 2>/dev/null", i),
			fmt.Sprintf("paddock eval -s repl%d bash ./probe", i),
		} {
			if got := p.bashPrints(caller + command); got != want {
				t.Errorf("%s%s:\n%s\nwant:\n%s", caller, command, got, want)
			}
		}
	}
}

func TestCallersAttributesComeWithAResetOrARevival(t *testing.T) {
	p := newProbedPaddock(t)
	const eval = "paddock eval -s repl bash ./probe 2>/dev/null"
	p.bashPrints(eval)
	p.bashPrints(modestCaller + "paddock reset repl")
	if got, want := p.bashPrints(eval), p.bashPrints(modestCaller+"./probe"); got != want {
		t.Errorf("after a reset:\n%s\nwant:\n%s", got, want)
	}
	p.bashPrints("paddock stop repl")
	if got, want := p.bashPrints(privateCaller+eval), p.bashPrints(privateCaller+"./probe"); got != want {
		t.Errorf("after a revival:\n%s\nwant:\n%s", got, want)
	}
}

func TestCallersAttributesDoNotBindTheDaemon(t *testing.T) {
	p := newProbedPaddock(t)
	p.bashPrints("ulimit -Sv 60000000000; " + modestCaller + "paddock run -- true")
	pid := p.daemonPID()
	limits, _ := os.ReadFile(fmt.Sprintf("/proc/%d/limits", pid))
	for _, name := range []string{"cpu time", "file size", "address space"} {
		if limit := regexp.MustCompile(`Max ` + name + ` +(\w+) +(\w+)`).FindStringSubmatch(string(limits)); limit[1] != limit[2] {
			t.Errorf("the daemon has %s", limit[0])
		}
	}
	cpus := p.bashPrints("grep Cpus_allowed_list /proc/self/status")
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))
	for _, path := range threads {
		status, _ := os.ReadFile(path)
		if own := regexp.MustCompile(`Cpus_allowed_list:\s*\d+\n`).Find(status); own != nil && strings.TrimSpace(string(own)) != cpus {
			t.Errorf("%s has %s", path, own)
		}
	}
}

func TestCallersAttributesThatCannotBeGivenBringAWarning(t *testing.T) {
	p := newPaddock(t)
	p.cli("run", "true")
	// The daemon cannot know that its idle keeper has lost priority since it was started.
	keeper := p.bashPrints("paddock run -- 'echo $PPID'")
	p.bashPrints("renice -n 19 -p " + keeper)
	want := p.bashPrints("nice")
	canRaise := p.bashPrints("nice -n 19 nice -n -1 nice 2>/dev/null") == "18"
	r := p.cli("run", "nice")
	if canRaise && (r.stdout != want+"\n" || r.stderr != "") {
		t.Errorf("with the right to raise it: %+v", r)
	}
	if !canRaise && (r.stdout != "19\n" || !strings.Contains(r.stderr, "nice is 19, not "+want)) {
		t.Errorf("without the right to raise it: %+v", r)
	}
}

func TestCallersAttributesOnAnotherHostAreTheProxys(t *testing.T) {
	p := newProbedPaddock(t)
	far := p.another()
	far.cli("run", "true")
	p.configure(hostEntry("box", append([]string{"bash", "-c", modestCaller + `"$@"`, "-"}, far.proxyArgv()...)...))
	got := p.bashPrints(privateCaller + `paddock run --host box -- "$PWD/probe" 3</dev/null`)
	if want := p.bashPrints(privateCaller + modestCaller + "./probe"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestCallersAttributesThatAREPLLacksBringAWarning(t *testing.T) {
	p := newPaddock(t)
	p.bashPrints("umask 027; paddock eval bash :")
	if got := p.bashPrints("umask 027; paddock eval bash : 2>&1"); got != "" {
		t.Errorf("a like caller was told %q", got)
	}
	if got := p.bashPrints("umask 077; paddock eval bash : 2>&1"); !strings.Contains(got, "differs from the caller in: umask (use another session") {
		t.Errorf("another caller was told %q", got)
	}
	a := connect(t, &mcp.CommandTransport{Command: p.wrap([]string{"sh", "-c", `umask 077; exec "$@"`, "sh"}, p.binary, "mcp")})
	a.call("read", args{"id": "bash", "wait_s": 0})
	a.eval("bash", ":", "session", "bash").has("differs from the caller in: umask")
	a.eval("bash", ":", "session", "bash").is("warning=")
}
