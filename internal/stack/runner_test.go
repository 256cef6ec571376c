package stack

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/repls"
	"github.com/paddock/paddock/internal/stack/plan"
	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// A project is a folder with a stack file that is never read, and a Runner.
type project struct {
	*testing.T
	runner    *Runner
	dir, file string
}

func newProject(t *testing.T) project {
	t.Parallel()
	dir := t.TempDir()
	sup, err := supervisor.Open(supervisor.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sup.Close)
	return project{t, NewRunner(t.Context(), sup), dir, filepath.Join(dir, "Procfile")}
}

func (p project) command(steps ...string) *plan.Command {
	return &plan.Command{Argv: testkit.Helper(steps...), Dir: p.dir}
}

// service notes each of its runs in a file of its name, and then takes the steps.
func (p project) service(name string, steps ...string) plan.Service {
	command := p.command(append([]string{"fail-until", name + ".runs", "1"}, steps...)...)
	return plan.Service{Name: name, Digest: strings.Join(steps, " "), Command: *command}
}

// server is a service that is ready when it has said so.
func (p project) server(name string, steps ...string) plan.Service {
	service := p.service(name, append(steps, "print", "serving", "sleep")...)
	service.ReadyLine = "serving"
	return service
}

func (p project) probe(steps ...string) *plan.Probe {
	return &plan.Probe{Exec: p.command(steps...), Period: testkit.Patience, Timeout: testkit.Patience, FailureThreshold: 1}
}

func after(service plan.Service, dependency string, condition plan.Condition) plan.Service {
	service.DependsOn = append(service.DependsOn, plan.Dependency{Name: dependency, Condition: condition})
	return service
}

func (p project) runs(name string) int {
	data, _ := os.ReadFile(filepath.Join(p.dir, name+".runs"))
	return len(data)
}

func (p project) touch(name string) {
	if err := os.WriteFile(filepath.Join(p.dir, name), nil, 0o600); err != nil {
		p.Fatal(err)
	}
}

func (p project) request(services ...plan.Service) Request {
	caller := repls.Caller{Dir: p.dir, Workspace: p.dir, Env: testkit.Env(p)}
	return Request{Plan: &plan.Plan{File: p.file, Services: services}, Services: services, Caller: caller}
}

func (p project) launch(services ...plan.Service) *Launch {
	p.Helper()
	launch, err := p.runner.Up(p.Context(), p.request(services...))
	if err != nil {
		p.Fatal(err)
	}
	return launch
}

func states(reports []Report) string {
	var words []string
	for _, report := range reports {
		words = append(words, fmt.Sprintf("%s:%s", report.Name, report.State))
	}
	return strings.Join(words, " ")
}

func (p project) expect(launch *Launch, want string) Summary {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.Context(), testkit.Patience)
	defer cancel()
	summary := launch.Await(ctx)
	if got := states(summary.Services); got != want {
		p.Fatalf("the services are %s, not %s: %+v", got, want, summary)
	}
	return summary
}

func (p project) up(want string, services ...plan.Service) []Report {
	p.Helper()
	return p.expect(p.launch(services...), want).Services
}

func (p project) eventually(launch *Launch, want string) {
	p.Helper()
	testkit.Eventually(p, want, func() bool { return states(launch.Summary().Services) == want })
}

func TestUpAgainChangesOnlyWhatItMust(t *testing.T) {
	p := newProject(t)
	db := p.server("db")
	migrate := after(p.service("migrate"), "db", plan.LogReady)
	api := after(p.server("api"), "migrate", plan.Succeeded)
	const allReady = "db:ready migrate:ready api:ready"
	first := p.up(allReady, db, migrate, api)
	p.up(allReady, db, migrate, api)
	changed := p.up(allReady, db, migrate, after(p.server("api", "print", "new"), "migrate", plan.Succeeded))
	if p.runs("db") != 1 || p.runs("migrate") != 1 || p.runs("api") != 2 || !changed[0].Unchanged || changed[2].Unchanged {
		t.Errorf("they ran %d, %d and %d times: %+v", p.runs("db"), p.runs("migrate"), p.runs("api"), changed)
	}
	if got := states(p.runner.Down(p.file, Stopping{})); got != "api:ended db:ended" {
		t.Errorf("down ended %s", got)
	}
	for i, again := range p.up(allReady, db, migrate, api) {
		if again.Session != first[i].Session {
			t.Errorf("%s has a new session", again.Name)
		}
	}
	if p.runs("migrate") != 2 {
		t.Error("the one-off did not run again after down")
	}
}

func TestCallsAtOnceStartEachServiceOnce(t *testing.T) {
	p := newProject(t)
	services := []plan.Service{p.service("seed"), p.server("db", "await", "go"), after(p.server("api"), "db", plan.LogReady)}
	launches := make([]*Launch, 8)
	var calls sync.WaitGroup
	for i := range launches {
		calls.Go(func() { launches[i] = p.launch(services...) })
	}
	calls.Wait()
	p.eventually(launches[0], "seed:ready db:starting api:pending")
	launches = append(launches, p.launch(services...))
	p.touch("go")
	for _, launch := range launches {
		p.expect(launch, "seed:ready db:ready api:ready")
	}
	for _, service := range services {
		if runs := p.runs(service.Name); runs != 1 {
			t.Errorf("%s ran %d times", service.Name, runs)
		}
	}
}

func TestStartsGoOnWithoutTheCaller(t *testing.T) {
	p := newProject(t)
	launch := p.launch(p.service("build", "await", "go"), after(p.server("api"), "build", plan.Succeeded))
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	if api := launch.Await(gone).Services[1]; api.State != Pending || api.WaitsFor[0].Name != "build" || !p.runner.Busy() {
		t.Errorf("api is %+v", api)
	}
	p.touch("go")
	var started []string
	for report := range launch.Starts(t.Context(), false) {
		started = append(started, report.Name)
	}
	if !slices.Equal(started, []string{"build", "api"}) || p.runner.Busy() {
		t.Errorf("%v started, and busy is %v", started, p.runner.Busy())
	}
}

func TestFailuresAreExplained(t *testing.T) {
	p := newProject(t)
	missing := plan.Service{Name: "missing", Command: plan.Command{Argv: []string{"paddock-no-such-program"}, Dir: p.dir}}
	silent, accepted := p.service("silent"), p.service("accepted", "exit", "7")
	silent.ReadyLine, accepted.SuccessCodes = "serving", []int{7}
	launch := p.launch(missing, after(p.service("api"), "missing", plan.Started), silent, accepted,
		p.service("lint", "exit", "2"), after(p.service("report"), "lint", plan.Completed))
	p.eventually(launch, "missing:failed api:skipped silent:failed accepted:ready lint:tolerated report:ready")
	got := launch.Summary().Services
	if !strings.Contains(got[0].Problem, "paddock-no-such-program") || got[1].SkippedFor.Name != "missing" || !strings.Contains(got[2].Problem, "serving") {
		t.Errorf("the reasons are %+v", got)
	}
}

func TestTheLastWordsMayBeTheReadyLine(t *testing.T) {
	p := newProject(t)
	hello := p.service("hello", "seq", "20000", "print", "a+b (ready)")
	hello.ReadyLine = "a+b (ready)"
	p.up("hello:ready world:ready", hello, after(p.server("world"), "hello", plan.LogReady))
}

func TestReadinessBeginsAfreshAfterAReset(t *testing.T) {
	p := newProject(t)
	probed := p.service("probed", "sleep")
	probed.Readiness = p.probe("await", "go")
	services := []plan.Service{probed, p.server("printing", "await", "go")}
	p.touch("go")
	first := p.up("probed:ready printing:ready", services...)
	if err := os.Remove(filepath.Join(p.dir, "go")); err != nil {
		t.Fatal(err)
	}
	for _, report := range first {
		if err := report.Session.Rerun(); err != nil {
			t.Fatal(err)
		}
	}
	launch := p.launch(services...)
	if got := states(launch.Summary().Services); got != "probed:starting printing:starting" {
		t.Errorf("after the reset they are %s", got)
	}
	p.touch("go")
	p.expect(launch, "probed:ready printing:ready")
}

func TestAFailingProbeLeadsToThePolicy(t *testing.T) {
	p := newProject(t)
	sick := p.service("sick", "sleep")
	sick.Readiness = p.probe("print", "no quorum", "exit", "3")
	sick.Readiness.Period = time.Millisecond
	sick.Availability = plan.Availability{Restart: plan.OnFailure, Backoff: time.Millisecond, MaxRestarts: 2}
	status := p.up("sick:failed api:skipped", sick, after(p.service("api"), "sick", plan.Healthy))[0].Session.Info().Status
	if !status.GaveUp || status.Restarts != 2 || !strings.Contains(status.Warning, "exit 3: no quorum") {
		t.Errorf("the status is %+v", status)
	}
}

func TestADependantOutwaitsRestarts(t *testing.T) {
	p := newProject(t)
	db := p.server("db", "fail-until", "tries", "3")
	db.Availability = plan.Availability{Restart: plan.OnFailure, Backoff: time.Millisecond}
	p.up("db:ready api:ready", db, after(p.server("api"), "db", plan.LogReady))
}

func TestEndlessCrashesAreAFailure(t *testing.T) {
	p := newProject(t)
	db := p.server("db", "exit", "1")
	db.Availability = plan.Availability{Restart: plan.Always, Backoff: 20 * time.Millisecond}
	p.up("db:failed", db)
}

func TestAProbeEndsWithItsService(t *testing.T) {
	p := newProject(t)
	child := testkit.NewChild(t, "probe")
	web := p.service("web", "sleep")
	web.Liveness = p.probe("hold", string(child), "sleep")
	p.up("web:ready", web)
	testkit.Eventually(t, "the probe's start", child.Alive)
	p.runner.Down(p.file, Stopping{})
	if child.Alive() {
		t.Error("the probe has outlived down")
	}
}

func TestAnEndBringsTheStackDown(t *testing.T) {
	p := newProject(t)
	tests := after(p.server("tests", "exit", "4"), "db", plan.LogReady)
	tests.Availability.ExitOnEnd = true
	ending := p.expect(p.launch(p.server("db"), tests), "db:ended tests:failed").Ending
	if ending == nil || *ending != (Ending{"tests", 4}) {
		t.Errorf("the ending is %+v", ending)
	}
}

func TestDownLeavesNothingWheneverItComes(t *testing.T) {
	p := newProject(t)
	bystander, err := p.runner.sup.Start(supervisor.Spec{Workspace: p.dir, Service: true, Argv: testkit.Helper("sleep"), Env: testkit.Env(t)})
	if err != nil {
		t.Fatal(err)
	}
	services := []plan.Service{p.service("0", "sleep")}
	for i := range 5 {
		services = append(services, after(p.service(fmt.Sprint(i+1), "sleep"), fmt.Sprint(i), plan.Started))
	}
	for pause := range 10 {
		launch := p.launch(services...)
		time.Sleep(time.Duration(pause) * 2 * time.Millisecond)
		p.runner.Down(p.file, Stopping{Grace: new(time.Duration)})
		for _, report := range launch.Await(t.Context()).Services {
			if report.State != Ended && report.State != Cancelled {
				t.Errorf("after down: %+v", report)
			}
		}
		if live := p.runner.sup.Live(); len(live) != 1 || live[0] != bystander || p.runner.Busy() {
			t.Fatalf("%d sessions are live after down", len(live))
		}
	}
}

func TestRefusalsComeBeforeAnyStart(t *testing.T) {
	p := newProject(t)
	if _, err := p.runner.sup.Start(supervisor.Spec{Name: "mine", Workspace: p.dir, Argv: testkit.Helper("sleep"), Env: testkit.Env(t)}); err != nil {
		t.Fatal(err)
	}
	other := p
	other.file = filepath.Join(p.dir, "other", "Procfile")
	other.eventually(other.launch(p.server("slow", "await", "never"), after(p.server("later"), "slow", plan.LogReady)), "slow:starting later:pending")
	for name, want := range map[string]string{"mine": "up did not start", "slow": other.file, "later": other.file, "free": "max_sessions"} {
		request := p.request(p.server("first"), p.server(name))
		request.MaxSessions = 4
		if _, err := p.runner.Up(t.Context(), request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	p.runner.Down(p.file, Stopping{})
	if sessions := p.runner.sup.Sessions(); len(sessions) != 2 || !p.runner.Active(other.file) {
		t.Errorf("there are %d sessions, or the other stack has ended", len(sessions))
	}
	if got := p.runner.FilesIn(p.dir); !slices.Equal(got, []string{other.file}) {
		t.Errorf("down would mean %v", got)
	}
}

func TestPortsMoveAndThenStay(t *testing.T) {
	p := newProject(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	base := listener.Addr().(*net.TCPAddr).Port
	web := p.server("web")
	web.Port, web.Env = base, []string{fmt.Sprint("PORT=", base)}
	twin := p
	twin.dir = t.TempDir()
	twin.file = filepath.Join(twin.dir, "Procfile")
	ours, theirs := p.up("web:ready", web)[0].Port, twin.up("web:ready", web)[0].Port
	if ours <= base || theirs <= ours {
		t.Fatalf("from %d, the ports are %d and %d", base, ours, theirs)
	}
	p.runner.Down(p.file, Stopping{})
	web.Digest = "changed"
	if got := twin.up("web:ready", web)[0].Port; got != theirs {
		t.Errorf("the port has moved from %d to %d", theirs, got)
	}
}
