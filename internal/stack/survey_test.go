package stack

import (
	"testing"

	"github.com/paddock/paddock/internal/stack/plan"
	"github.com/paddock/paddock/internal/testkit"
)

func (p project) surveys(want string) {
	p.Helper()
	all := p.runner.Survey()
	if len(all) != 1 || all[0].File != p.file || all[0].Workspace != p.dir || states(all[0].Services) != want {
		p.Fatalf("the survey is not %s: %+v", want, all)
	}
}

func TestSurveyAgreesWithUp(t *testing.T) {
	p := newProject(t)
	launch := p.launch(
		p.service("lint", "exit", "1"), p.service("migrate", "await", "go", "exit", "1"),
		after(p.server("docs"), "lint", plan.Completed), after(p.server("web"), "migrate", plan.Succeeded),
	)
	testkit.Eventually(t, "docs is ready", func() bool { return launch.Summary().Services[2].State == Ready })
	p.surveys("lint:tolerated migrate:starting docs:ready web:pending")
	p.touch("go")
	const outcome = "lint:tolerated migrate:failed docs:ready web:skipped"
	p.expect(launch, outcome)
	p.surveys(outcome)
}

func TestSurveyCountsEarlierServicesThatWereLive(t *testing.T) {
	p := newProject(t)
	web := after(p.server("web"), "migrate", plan.Succeeded)
	web.Group = "web" // Otherwise it would pass for a surplus replica of the others.
	p.expect(p.launch(p.service("migrate"), web), "migrate:ready web:ready")
	p.expect(p.launch(p.server("broken", "exit", "1")), "broken:failed")
	p.surveys("broken:failed migrate:ready web:ready")
	p.expect(p.launch(p.server("worker")), "worker:ready")
	p.surveys("worker:ready migrate:ready web:ready")
	p.runner.Down(p.file, Stopping{})
	p.surveys("worker:ended migrate:ready web:ended")
	p.expect(p.launch(p.server("worker")), "worker:ready")
	p.surveys("worker:ready")
}
