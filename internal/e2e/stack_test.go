package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/testkit"
)

// compose writes a process-compose.yaml, as JSON, which is YAML too.
func (p *paddock) compose(processes args) {
	text, err := json.MarshalIndent(args{"processes": processes}, "", "  ")
	if err != nil {
		p.t.Fatal(err)
	}
	p.write("process-compose.yaml", string(text))
}

// helperService is a process that takes the helper's steps, with more keys as name, value….
func helperService(steps []string, more ...any) args {
	return with(args{"entrypoint": testkit.Helper(steps...)}, more)
}

func after(service, condition string) args { return args{service: args{"condition": condition}} }

func unusedPort(t *testing.T) int {
	listener, port := freePort(t)
	_ = listener.Close()
	return port
}

func listens(port int) bool {
	conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

func (p *paddock) session(id string) (s api.Session) {
	p.t.Helper()
	p.json(&s, "info", "--json", id)
	return s
}

func (p *paddock) fileText(name string) string {
	data, _ := os.ReadFile(filepath.Join(p.folder, name))
	return string(data)
}

// pageOf returns the body of a web server's front page.
func pageOf(t *testing.T, port int) string {
	t.Helper()
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(fmt.Sprint("http://127.0.0.1:", port))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return strings.TrimSpace(string(body))
}

const shopStack = `processes:
  redis:
    command: exec redis-server --bind 127.0.0.1 --port ${REDIS_PORT} --appendonly yes --appendfsync always --dir .
    readiness_probe:
      exec: {command: "redis-cli -p ${REDIS_PORT} ping"}
      timeout_seconds: 60
      failure_threshold: 20
  migrate:
    command: redis-cli -p ${REDIS_PORT} incr schema
    depends_on:
      redis: {condition: process_healthy}
  web:
    command: python3 web.py
    depends_on:
      migrate: {condition: process_completed_successfully}
    readiness_probe:
      http_get: {host: 127.0.0.1, port: ${WEB_PORT}, path: /}
      timeout_seconds: 60
      failure_threshold: 20
`

// shopServer answers with the schema's version, as Redis has it.
const shopServer = `import http.server, os, socketserver, subprocess

class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        found = subprocess.run(["redis-cli", "-p", os.environ["REDIS_PORT"], "get", "schema"], capture_output=True)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(found.stdout if found.returncode == 0 else b"no database")

socketserver.TCPServer(("127.0.0.1", int(os.environ["WEB_PORT"])), Page).serve_forever()
`

func TestStackWithRedisSurvivesItsDeath(t *testing.T) {
	testkit.Need(t, "redis-server", "redis-cli", "python3", "bash", "ps")
	p := newPaddock(t)
	redisPort, webPort := unusedPort(t), unusedPort(t)
	p.write(".env", fmt.Sprintf("REDIS_PORT=%d\nWEB_PORT=%d\n", redisPort, webPort))
	p.write("process-compose.yaml", shopStack)
	p.write("web.py", shopServer)
	wantPage := func(want string) {
		t.Helper()
		if got := pageOf(t, webPort); got != want {
			t.Fatalf("the page says %q, want %q", got, want)
		}
	}
	a := p.agent()

	a.call("up", args{"wait_s": long}).is("state=ready").
		prints(fmt.Sprintf("redis: ready ports=%d\nmigrate: done exit=0\nweb: ready ports=%d", redisPort, webPort))
	wantPage("1")
	a.call("list", nil).lacks("redis-cli -p " + strconv.Itoa(redisPort) + " ping")

	p.kill(p.session("redis").PID)
	if r := p.cli("wait", "redis"); r.status != 137 {
		t.Fatalf("%+v", r)
	}
	wantPage("no database")
	if r := a.call("read", args{"id": "web"}).is("state=running"); !strings.Contains(r.status["news"], "redis: exit 137") {
		r.fail("want the news of redis")
	}
	a.call("read", args{"id": "web"}).is("news=")

	a.call("manage", args{"id": "redis", "action": "reset"}).is("")
	a.call("read", args{"id": "redis", "until_port": redisPort, "wait_s": long}).is("matched=true")
	a.call("up", args{"wait_s": long}).is("state=ready")
	wantPage("1") // The data is back, and the migration has not run again.

	pids := []int{p.session("redis").PID, p.session("web").PID}
	if r := p.cli("down"); r.status != 0 || strings.Index(r.stdout, "web: stopped") > strings.Index(r.stdout, "redis: stopped") || !strings.Contains(r.stdout, "web: stopped") {
		t.Fatalf("%+v", r)
	}
	if listens(redisPort) || listens(webPort) {
		t.Error("a port is still in use")
	}
	for _, pid := range pids {
		if err := exec.Command("ps", "-p", strconv.Itoa(pid)).Run(); err == nil {
			t.Errorf("process %d is left", pid)
		}
	}
}

// TestSmallStack needs no interpreter, and runs on every OS.
func TestSmallStack(t *testing.T) {
	p := newPaddock(t)
	db, app, port := testkit.NewChild(t, "db"), testkit.NewChild(t, "app"), unusedPort(t)
	cue := filepath.Join(p.folder, "cue")
	p.compose(args{
		"db": helperService([]string{"hold", string(db), "await", cue, "listen", strconv.Itoa(port), "print", "accepting", "sleep"}, "ready_log_line", "accepting"),
		"app": helperService([]string{"hold", string(app), "env", "FRUIT", "print", "serving", "sleep"},
			"ready_log_line", "serving", "depends_on", after("db", "process_log_ready")),
	})
	a := p.agent()
	a.call("up", args{"wait_s": 0, "env": args{"FRUIT": "fig"}}).is("state=running").has("app: pending (waits for db: process_log_ready)")
	p.write("cue", "")
	testkit.Eventually(t, "app starts although no call waits", app.Started)
	a.call("up", args{"wait_s": long, "env": args{"FRUIT": "fig"}}).is("state=ready").has("db: ready", "app: ready (unchanged)")
	a.call("read", args{"id": "app", "from": 1}).prints("fig\nserving")

	a.call("stop", args{"id": "*"}).has("name=db", "name=app")
	if db.Alive() || app.Alive() || listens(port) {
		t.Errorf("left: db %v, app %v, port %v", db.Alive(), app.Alive(), listens(port))
	}
}

func TestProcfileInTheForegroundEndsWithItsServices(t *testing.T) {
	p := newPaddock(t)
	p.write("Procfile", "web: echo served\nworker: exit 3\n")
	r := p.cli("up")
	if r.status != 3 || r.stdout != "web    | served\n" || !strings.Contains(r.stderr, "web: done exit=0") || !strings.Contains(r.stderr, "worker: done exit=3") {
		t.Errorf("%+v", r)
	}
	// The lines of the earlier run are not shown again.
	if r := p.cli("up", "web"); r.status != 0 || r.stdout != "web | served\n" {
		t.Errorf("%+v", r)
	}
}

func TestKilledUpLeavesNothing(t *testing.T) {
	p := newPaddock(t)
	runaways := testkit.NewRunaways(t)
	p.compose(args{"wild": args{"entrypoint": runaways.Argv, "shutdown": args{"timeout_seconds": 1}}})
	up := p.command("up")
	if err := up.Start(); err != nil {
		t.Fatal(err)
	}
	runaways.AwaitStart(t)
	p.kill(up.Process.Pid)
	exitOf(up)
	runaways.AwaitGone(t)
}

func TestTwoClientsStartEachServiceOnce(t *testing.T) {
	p := newPaddock(t)
	processes := args{}
	for n := range 5 {
		name := fmt.Sprint("s", n)
		// The first step adds a byte to the file at each start.
		processes[name] = helperService([]string{"fail-until", name, "1", "print", "up", "sleep"}, "ready_log_line", "up")
	}
	p.compose(processes)
	agents, replies := []*agent{p.agent(), p.agent()}, make([]reply, 2)
	var calls sync.WaitGroup
	for i, a := range agents {
		calls.Go(func() { replies[i] = a.call("up", args{"wait_s": long}) })
	}
	calls.Wait()
	for name := range processes {
		replies[0].is("state=ready").has(name + ": ready")
		replies[1].is("state=ready").has(name + ": ready")
		if starts := len(p.fileText(name)); starts != 1 {
			t.Errorf("%s was started %d times", name, starts)
		}
	}
}

func TestUpKeepsFailuresWhenItsReplyIsCut(t *testing.T) {
	p := newPaddock(t)
	const budget, waiting = 2000, 100
	p.configure(fmt.Sprint("reply_bytes = ", budget))
	processes := args{"migrate": helperService([]string{"seq", "5000", "print", "error: table orders exists", "exit", "4"})}
	for n := range waiting {
		processes[fmt.Sprint("api", n)] = helperService([]string{"sleep"}, "depends_on", after("migrate", "process_completed_successfully"))
	}
	p.compose(processes)
	r := p.agent().call("up", args{"wait_s": long}).is("state=failed").has("  error: table orders exists", " skipped; list shows")
	if !strings.HasPrefix(r.out, "migrate: failed exit=4\n") || len(r.text) > budget {
		r.fail("want the failure first, within %d bytes and not %d", budget, len(r.text))
	}
	if r := p.cli("up", "-d"); r.status != 1 || strings.Count(r.stdout, ": skipped (needs migrate") != waiting {
		t.Errorf("the command line must list every service: %+v", r)
	}
}

func TestUpAndDownOnTheCommandLine(t *testing.T) {
	p := newPaddock(t)
	expect := func(r result, status int, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if r.status != status || !strings.Contains(r.stdout+r.stderr, part) {
				t.Fatalf("want status %d and %q, got %+v", status, part, r)
			}
		}
	}
	expect(p.cli("up", "-d"), 125, "Procfile", "process-compose.yaml")
	expect(p.cli("down"), 0, "state=stopped")
	p.compose(args{
		"quick": helperService([]string{"env", "FRUIT", "sleep"}, "ready_log_line", "fig"),
		"slow":  helperService([]string{"sleep"}, "ready_log_line", "never"),
	})
	expect(p.cli("__complete", "up", ""), 0, "quick\nslow\n")
	expect(p.cli("up", "--wait", "1"), 125, "needs -d")
	expect(p.cli("up", "-d", "quack"), 125, "quack", "quick")

	var stack api.StackReply
	p.json(&stack, "up", "-d", "--json", "-e", "FRUIT=fig", "quick")
	if stack.State != api.Ready || len(stack.Services) != 1 || stack.Services[0].ID != p.session("quick").ID {
		t.Fatalf("%+v", stack)
	}
	expect(p.cli("up", "-d", "--wait", "0.1", "-e", "FRUIT=fig"), 75, "quick: ready (unchanged)", "[state=running]")

	expect(p.cli(append([]string{"run", "-d", "--name", "bystander", "--"}, testkit.Helper("sleep")...)...), 0, "\n")
	expect(p.cli("down", "--grace", "0", "-f", "process-compose.yaml"), 0, "quick: stopped", "slow: stopped")
	if p.session("quick").Live || !p.session("bystander").Live {
		t.Error("down must stop the stack, and nothing else")
	}
}
