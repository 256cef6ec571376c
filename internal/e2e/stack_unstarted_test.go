package e2e

import (
	"bufio"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/api"
)

// upBehindMigration brings up mig, which ends with exit once the file "go" exists, a, which
// needs its success, and b, which needs a's.
func upBehindMigration(t *testing.T, exit string) (*paddock, *agent) {
	p := newPaddock(t)
	const succeeded = "process_completed_successfully"
	p.compose(args{
		"mig": helperService([]string{"print", "migrating", "await", "go", "exit", exit}),
		"a":   helperService([]string{"print", "from a", "exit", "0"}, "depends_on", after("mig", succeeded)),
		"b":   helperService([]string{"print", "from b", "exit", "7"}, "depends_on", after("a", succeeded)),
	})
	a := p.agent()
	a.call("up", args{"wait_s": 0}).has("a: pending")
	a.call("read", args{"id": "mig", "until": "migrating", "wait_s": long})
	return p, a
}

func (p *paddock) endMigration() { p.write(filepath.Join(p.folder, "go"), "") }

func TestCallsSayThatAServiceIsPending(t *testing.T) {
	p, a := upBehindMigration(t, "0")
	const why = "waits for mig: process_completed_successfully"
	a.call("read", args{"id": "a"}).is("state=pending").has(why)
	a.call("read", args{"id": "a", "until": "from a", "wait_s": 0.05}).is("state=pending").has(why)
	a.call("read", args{"id": "mig,a", "wait_s": 0.05}).has("name=a state=pending", why)
	a.call("manage", args{"id": "a", "action": "reset"}).isRefused("pending", why)
	a.call("signal", args{"id": "mig,a", "signal": "INT"}).isRefused("pending", why)
	a.call("list", args{}).has("not started (pending: a, b)")
	for _, command := range [][]string{{"wait", "a"}, {"wait", "a", "b"}, {"wait", "a", "b", "--all"}} {
		if exit := p.exitOfCLI(append(command, "--wait", "50ms")...); exit != 75 {
			t.Errorf("%v exited with %d", command, exit)
		}
	}
	var services []api.Service
	p.json(&services, "ls", "--unstarted", "--json")
	if len(services) != 2 || services[0].State != api.Pending || services[0].WaitsFor[0].Name != "mig" {
		t.Errorf("the unstarted services are %+v", services)
	}
	var sessions []api.Session
	p.json(&sessions, "ls", "--json")
	if len(sessions) != 1 {
		t.Errorf("the sessions are %+v", sessions)
	}
}

func TestWaitsGoOnWithAServiceOnceItStarts(t *testing.T) {
	p, _ := upBehindMigration(t, "0")
	waits := map[string]int{"wait b": 7, "wait a b --all": 7, "wait a b --until from.b --all": 1, "wait b --until from.b": 0, "logs -f b": 0}
	done := make(chan struct{})
	for command, want := range waits {
		go func() {
			defer func() { done <- struct{}{} }()
			if exit := p.exitOfCLI(strings.Fields(command)...); exit != want {
				t.Errorf("%s exited with %d, not %d", command, exit, want)
			}
		}()
	}
	var outputs []*bufio.Reader
	for _, ids := range []string{"mig,a,b", "*"} {
		logs := p.command("logs", "-f", ids)
		pipe, err := logs.StdoutPipe()
		if err != nil || logs.Start() != nil {
			t.Fatal("cannot follow the logs", err)
		}
		defer func() { _ = logs.Wait() }()
		output := bufio.NewReader(pipe)
		if line, _ := output.ReadString('\n'); !strings.Contains(line, "migrating") {
			t.Errorf("the first line is %q", line)
		}
		outputs = append(outputs, output)
	}
	p.endMigration()
	for _, output := range outputs {
		if rest, _ := io.ReadAll(output); strings.Count(string(rest), "from a") != 1 || strings.Count(string(rest), "from b") != 1 {
			t.Errorf("the logs went on with %q", rest)
		}
	}
	for range waits {
		<-done
	}
}

func TestAPendingServiceIsNotItsEarlierSession(t *testing.T) {
	p, a := upBehindMigration(t, "0")
	p.endMigration()
	a.call("read", args{"id": "b", "wait_s": long}).is("exit=7")
	earlier := p.session("b").ID
	p.compose(args{
		"mig": helperService([]string{"await", "again"}),
		"b":   helperService([]string{"print", "anew", "exit", "8"}, "depends_on", after("mig", "process_completed")),
	})
	a.call("up", args{"wait_s": 0}).has("b: pending")
	a.call("read", args{"id": "b"}).is("state=pending").has(earlier)
	a.call("read", args{"id": earlier, "tail": 1}).has("from b")
	p.write(filepath.Join(p.folder, "again"), "")
	a.call("read", args{"id": "b", "wait_s": long}).is("exit=8").has("anew")
}

func TestStopCancelsAPendingStart(t *testing.T) {
	p, a := upBehindMigration(t, "0")
	a.call("stop", args{"id": "a"}).is("state=stopped")
	a.call("read", args{"id": "b"}).isRefused("skipped", "needs a", "up starts it")
	a.call("list", args{}).has("not started (skipped: b)")

	a.call("up", args{"wait_s": 0}).has("a: pending")
	if exit := p.exitOfCLI("stop", "mig", "a", "b"); exit != 0 {
		t.Errorf("stop exited with %d", exit)
	}
	a.call("list", args{}).lacks("not started")
}

func TestAWaitEndsWhenItsServiceIsSkipped(t *testing.T) {
	p, a := upBehindMigration(t, "3")
	exit := make(chan int)
	go func() { exit <- p.exitOfCLI("wait", "a", "b") }()
	p.endMigration()
	a.call("read", args{"id": "a", "wait_s": long}).isRefused("skipped", "needs mig", "up starts it")
	if got := <-exit; got != 125 {
		t.Errorf("wait exited with %d", got)
	}
}

func TestAServiceThatCannotStartSaysWhy(t *testing.T) {
	p := newPaddock(t)
	p.compose(args{"a": args{"entrypoint": []string{"no-such-program"}}})
	a := p.agent()
	a.call("up", args{"wait_s": long}).has("a: failed")
	a.call("read", args{"id": "a"}).isRefused("no-such-program", "up starts it")
	a.call("list", args{}).has("not started (failed: a)")
}

// exitOfCLI runs a command, from any goroutine, for its exit status alone.
func (p *paddock) exitOfCLI(args ...string) int {
	cmd := p.command(args...)
	_ = cmd.Run() // One that cannot start has the status -1.
	return cmd.ProcessState.ExitCode()
}
