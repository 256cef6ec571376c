package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func daemonizedRedis(port int) string {
	return fmt.Sprintf("redis-server --port %d --bind 127.0.0.1 --daemonize yes --pidfile redis.pid", port)
}

func TestStackDaemonThatCannotStartHasFailed(t *testing.T) {
	testkit.Need(t, "redis-server", "bash")
	p := newPaddock(t)
	held, port := freePort(t)
	defer held.Close()
	outlasting := daemonizedRedis(port) + " --logfile redis.log; until grep -q aborting redis.log; do sleep 0.02; done; sleep 0.2"
	p.compose(args{
		"plain":     args{"command": daemonizedRedis(port), "is_daemon": true},
		"outlasted": args{"command": outlasting, "is_daemon": true, "shutdown": args{"command": "true"}},
	})
	p.agent().call("up", args{"wait_s": long}).is("state=failed")
	for _, name := range []string{"plain", "outlasted"} {
		p.cli("wait", name).want(t, 1, "", "the processes that it launched have ended")
	}
}

func TestStackDaemonThatCrashesHasFailed(t *testing.T) {
	testkit.Need(t, "redis-server", "bash")
	p := newPaddock(t)
	port := unusedPort(t)
	p.compose(args{"redis": args{"command": daemonizedRedis(port), "is_daemon": true}})
	a := p.agent()
	a.call("up", args{"wait_s": long}).is("state=ready")
	testkit.Eventually(t, "Redis has written its pid", func() bool { return strings.HasSuffix(p.fileText("redis.pid"), "\n") })
	pid, err := strconv.Atoi(strings.TrimSpace(p.fileText("redis.pid")))
	if err != nil {
		t.Fatal(err)
	}
	p.kill(pid)

	if r := p.cli("wait", "redis"); r.status != 137 {
		t.Errorf("wait: %+v", r)
	}
	a.awaitNews("redis: exit 137 (the processes that it launched have ended)")
	a.call("read", args{"id": "redis", "from": 1}).has("failed: the processes that it launched have ended")
	if r := p.cli("ls", "--all"); !strings.Contains(r.stdout, "done exit=137") {
		t.Errorf("ls: %+v", r)
	}
}

func TestStackShutdownTypesItsKeys(t *testing.T) {
	p := newPaddock(t)
	p.compose(args{"pager": helperService([]string{"ask", "more? "},
		"is_tty", true, "shutdown", args{"send_keys": `\x71\r`, "timeout_seconds": 60})})
	a := p.agent()
	a.call("up", args{"wait_s": long}).is("state=ready")
	a.call("stop", args{"id": "pager"}).is("state=stopped")
	a.call("read", args{"id": "pager", "from": 1}).has("got q")
}
