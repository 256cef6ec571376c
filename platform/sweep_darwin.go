package platform

import (
	"os"
	"slices"

	"github.com/paddock/paddock/platform/internal/proc"
	"github.com/paddock/paddock/signals"
)

// adoptOrphans does nothing: macOS gives every orphan to launchd.
func adoptOrphans() error { return nil }

func tagEnv(spec Spec) []string { return MergeEnv(spec.Env, proc.TagVariable(uint64(spec.Tag))) }

// Sweep kills the orphans that carry one of the tags, with their sessions and
// descendants. It is for trees whose owner and keeper died together. It spares
// this process, which one of them may have started; call it before starting other
// trees. The tag is in the environment, which macOS hides for its own programs.
func Sweep(tags ...Tag) Result {
	tags = slices.DeleteFunc(slices.Clone(tags), func(tag Tag) bool { return tag == 0 })
	if len(tags) == 0 {
		return Result{}
	}
	return endTraced(proc.NewTracer(proc.ID{PID: -1}, hasAnyTag(tags...)))
}

func hasAnyTag(tags ...Tag) func(pid int) bool {
	var numbers []uint64
	for _, tag := range tags {
		if tag != 0 {
			numbers = append(numbers, uint64(tag))
		}
	}
	return func(pid int) bool { return proc.Tagged(pid, numbers...) }
}

func endTraced(tracer *proc.Tracer) Result {
	each := func(visit func(member)) {
		table, _ := proc.Table()
		for _, p := range tracer.Update(slices.DeleteFunc(table, func(p proc.Process) bool { return p.PID == os.Getpid() })) {
			visit(member{p})
		}
	}
	return killTargets{signal: func(sig signals.Signal) []int { return signalEach(each, sig, nil) }}.end(nil)
}

// endOrphans ends what a keeper may have started before it died.
func (*Host) endOrphans(tag Tag) { Sweep(tag) }

// endOrphans takes over the tracing of a keeper that has died.
func (t *Tree) endOrphans() {
	t.memberCache.mu.Lock()
	defer t.memberCache.mu.Unlock()
	tracer := proc.NewTracer(t.memberCache.root, hasAnyTag(t.tag))
	for _, id := range t.memberCache.members {
		tracer.Include(id)
	}
	endTraced(tracer)
}
