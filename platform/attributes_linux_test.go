package platform_test

import (
	"fmt"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
)

func TestAttributesOfScheduling(t *testing.T) {
	testkit.Need(t, "taskset", "chrt", "ionice")
	const probe = `echo $(taskset -cp $$ | cut -d: -f2) $(chrt -p $$ | cut -d: -f2) $(ionice)`
	host, cpus := newHost(t), platform.OwnAttributes()["cpus"]
	_, plain := shell(t, host, platform.Spec{}, probe)
	last := cpus[len(cpus)-1]
	spec := platform.Spec{Attributes: platform.Attributes{"cpus": {last}, "scheduler": {3, 0}, "ionice": {2, 6}}}
	if _, got := shell(t, host, spec, probe); got != fmt.Sprint(last, " SCHED_BATCH 0 best-effort: prio 6") {
		t.Errorf("got %q", got)
	}
	if _, got := shell(t, host, platform.Spec{}, probe); got != plain {
		t.Errorf("the next program got %q, want %q", got, plain)
	}
}

func TestAttributesLeaveTheTag(t *testing.T) {
	attributes := platform.OwnAttributes()
	attributes["nice"] = []int64{19}
	r := start(t, platform.Spec{Argv: []string{"grep", "file locks", "/proc/self/limits"}, Attributes: attributes})
	r.await(t, fmt.Sprint(uint64(r.tag)))
}
