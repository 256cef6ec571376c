package platform

import (
	"github.com/paddock/paddock/platform/internal/proc"
	"github.com/paddock/paddock/platform/internal/trace"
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
	var numbers []uint64
	for _, tag := range tags {
		if tag != 0 {
			numbers = append(numbers, uint64(tag))
		}
	}
	if len(numbers) == 0 {
		return Result{}
	}
	return endTraced(trace.New(trace.Kernel(numbers...), 0))
}

func endTraced(tracer *trace.Tracer) Result {
	var members []trace.Member
	each := func(visit func(member)) {
		if fresh, err := tracer.Update(); err == nil {
			members = fresh
		}
		for _, m := range members {
			visit(member{m.Process, m.Scope})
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
	root := t.memberCache.root
	if !t.isRunning() {
		root.Session = 0 // It may have ended long ago, and its number be another's.
	}
	tracer := trace.New(trace.Kernel(uint64(t.tag)), root.Start)
	tracer.Include(root)
	for _, m := range t.memberCache.members {
		tracer.Include(m)
	}
	endTraced(tracer)
}
