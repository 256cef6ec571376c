package stack

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/stack/plan"
)

func needs(name, dependency string, condition plan.Condition) plan.Service {
	return plan.Service{Name: name, DependsOn: []plan.Dependency{{Name: dependency, Condition: condition}}}
}

func TestEachConditionIsMetAwaitedOrLost(t *testing.T) {
	conditions := []plan.Condition{plan.Started, plan.Completed, plan.Succeeded, plan.Healthy, plan.LogReady}
	for _, test := range []struct {
		dependency progress
		want       [5]stage // in the order of conditions
	}{
		{progress{stage: starting}, [5]stage{pending, pending, pending, pending, pending}},
		{progress{stage: running}, [5]stage{starting, pending, pending, pending, pending}},
		{progress{stage: running, healthy: true}, [5]stage{starting, pending, pending, starting, pending}},
		{progress{stage: running, printed: true}, [5]stage{starting, pending, pending, pending, starting}},
		{progress{stage: succeeded}, [5]stage{starting, starting, starting, skipped, skipped}},
		{progress{stage: succeeded, printed: true}, [5]stage{starting, starting, starting, skipped, starting}},
		{progress{stage: failed, healthy: true}, [5]stage{starting, starting, skipped, skipped, skipped}},
		{progress{stage: stopped}, [5]stage{skipped, skipped, skipped, skipped, skipped}},
		{progress{stage: unstartable}, [5]stage{skipped, skipped, skipped, skipped, skipped}},
	} {
		for i, condition := range conditions {
			var s schedule
			s.add([]plan.Service{{Name: "db"}, needs("api", "db", condition)})
			s.observe("db", test.dependency)
			if got := s.entries["api"].stage; got != test.want[i] {
				t.Errorf("%s of %+v: api is %s, not %s", condition, test.dependency, got, test.want[i])
			}
		}
	}
}

func TestScheduleEvents(t *testing.T) {
	type event func(*schedule) steps
	add := func(services ...plan.Service) event { return func(s *schedule) steps { return s.add(services) } }
	see := func(name string, now progress) event { return func(s *schedule) steps { return s.observe(name, now) } }
	is := func(name string, now stage) event { return see(name, progress{stage: now}) }
	hold := func(s *schedule) steps { s.hold(); return steps{} }
	cancel := func(s *schedule) steps { s.cancel(); return steps{} }
	with := func(service plan.Service, availability plan.Availability) plan.Service {
		service.Availability = availability
		return service
	}
	a, b := plan.Service{Name: "a"}, plan.Service{Name: "b"}
	afterA := needs("b", "a", plan.Succeeded)
	both := plan.Service{Name: "c", DependsOn: []plan.Dependency{{Name: "a", Condition: plan.Healthy}, {Name: "b", Condition: plan.Succeeded}}}

	// In steps, each event's starts come between bars, and "!" marks who ends the stack.
	for _, test := range []struct {
		name          string
		events        []event
		steps, stages string
	}{
		{"independent services start together", []event{add(a, b)}, "a b", "starting starting"},
		{"a service starts once", []event{add(a, needs("b", "a", plan.Started)), is("a", running), is("a", failed), is("a", running)}, "a|b||", "running starting"},
		{"a met condition stays met", []event{add(a, b, both), see("a", progress{stage: running, healthy: true}), is("a", running), is("b", succeeded)}, "a b|||c", "running succeeded starting"},
		{"skipping spreads", []event{add(a, afterA, needs("c", "b", plan.Completed)), is("a", failed)}, "a|", "failed skipped skipped"},
		{"a reset revives no dependant", []event{add(a, afterA), is("a", failed), is("a", succeeded)}, "a||", "succeeded skipped"},
		{"a later up builds on what has run", []event{add(a), is("a", succeeded), add(afterA)}, "a||b", "succeeded starting"},
		{"a replaced dependency is waited for", []event{add(a), is("a", succeeded), add(a, afterA)}, "a||a", "starting pending"},
		{"a replaced pending service starts once", []event{add(a, afterA), add(afterA), is("a", succeeded)}, "a||b", "succeeded starting"},
		{"nothing starts under a hold", []event{hold, hold, add(a), (*schedule).release, (*schedule).release}, "||||a", "starting"},
		{"cancelled is not skipped", []event{add(a, afterA), cancel, is("a", stopped)}, "a||", "stopped cancelled"},
		{"exit_on_failure", []event{add(with(a, plan.Availability{ExitOnFailure: true}), needs("b", "a", plan.Completed)), is("a", failed)}, "a|!a", "failed cancelled"},
		{"exit_on_failure spares success", []event{add(with(a, plan.Availability{ExitOnFailure: true}), afterA), is("a", succeeded)}, "a|b", "succeeded starting"},
		{"exit_on_failure of what cannot start", []event{add(with(a, plan.Availability{ExitOnFailure: true}), afterA), is("a", unstartable)}, "a|!a", "unstartable skipped"},
		{"exit_on_end", []event{add(with(a, plan.Availability{ExitOnEnd: true}), afterA), is("a", succeeded)}, "a|!a", "succeeded cancelled"},
		{"exit_on_end spares a stop", []event{add(with(a, plan.Availability{ExitOnEnd: true})), is("a", stopped)}, "a|", "stopped"},
		{"exit_on_skipped", []event{add(a, with(afterA, plan.Availability{ExitOnSkipped: true}), needs("c", "a", plan.Completed)), is("a", failed)}, "a|!b", "failed skipped cancelled"},
	} {
		var s schedule
		var taken, stages []string
		for _, happen := range test.events {
			next := happen(&s)
			if next.endedBy != "" {
				next.start = append(next.start, "!"+next.endedBy)
			}
			taken = append(taken, strings.Join(next.start, " "))
		}
		for _, name := range []string{"a", "b", "c"}[:len(s.entries)] {
			stages = append(stages, string(s.entries[name].stage))
		}
		if got := strings.Join(taken, "|"); got != test.steps {
			t.Errorf("%s: the steps are %q, not %q", test.name, got, test.steps)
		}
		if got := strings.Join(stages, " "); got != test.stages {
			t.Errorf("%s: the stages are %q, not %q", test.name, got, test.stages)
		}
	}
}
