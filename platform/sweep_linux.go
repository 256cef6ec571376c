package platform

import (
	"bytes"
	"os"
	"slices"
	"syscall"

	"github.com/paddock/paddock/platform/internal/proc"
	"github.com/paddock/paddock/signals"
)

func adoptOrphans() error { return proc.Adopt() }

func (tag Tag) owns(value uint64) bool { return value>>scopeBits == uint64(tag)>>scopeBits }

func (tag Tag) variable() string { return proc.TagVariable(uint64(tag)) }

// tagEnv falls back on a variable where processes cannot be tagged. It is
// second best: env -i drops it.
func tagEnv(spec Spec) []string {
	if _, taggable := proc.Tag(0); taggable {
		return spec.Env
	}
	return MergeEnv(spec.Env, spec.Tag.variable())
}

// isTagged reports whether a process carries one of the tags. It asks the kernel once,
// because a sweep can be for thousands.
func isTagged(pid int, tags []Tag) bool {
	value, taggable := proc.Tag(pid)
	if taggable {
		return slices.ContainsFunc(tags, func(tag Tag) bool { return tag.owns(value) })
	}
	env, _ := proc.ReadFile(proc.Path(pid, "/environ"))
	return slices.ContainsFunc(tags, func(tag Tag) bool { return bytes.Contains(env, []byte(tag.variable()+"\x00")) })
}

// Sweep kills the processes that carry one of the tags, and their descendants.
// It is for trees whose owner and keeper died together. It spares this process,
// which one of them may have started; call it before starting other trees.
func Sweep(tags ...Tag) Result {
	tags = slices.DeleteFunc(slices.Clone(tags), func(tag Tag) bool { return tag == 0 })
	if len(tags) == 0 {
		return Result{}
	}
	self := os.Getpid()
	each := func(visit func(member)) {
		seen := map[int]bool{self: true}
		// A process that forks and exits all the time is gone before its turn in
		// a listing comes, so look again at the pids that are new, until none is.
		listed := map[int]bool{}
		for pass, fresh := 0, true; fresh && pass < 64; pass++ {
			fresh = false
			for _, pid := range slices.Backward(proc.Numbers("/proc")) {
				if listed[pid] {
					continue
				}
				listed[pid], fresh = true, true
				p, ok := proc.Read(pid)
				if !ok || !isTagged(pid, tags) {
					continue
				}
				proc.WalkFrom(p, func(p proc.Process) {
					if !seen[p.PID] {
						seen[p.PID] = true
						visit(member{p})
					}
				})
			}
		}
	}
	return killTargets{signal: func(sig signals.Signal) []int { return signalEach(each, sig, nil) }}.end(nil)
}

func (t *Tree) endOrphans() { t.host.endOrphans(t.tag) }

// endOrphans ends the tree of a keeper that has died.
func (h *Host) endOrphans(tag Tag) {
	if !h.adopt {
		Sweep(tag)
		return
	}
	killTargets{signal: func(sig signals.Signal) (pids []int) {
		h.starting.Lock() // Otherwise a keeper that is starting would be taken for an orphan.
		defer h.starting.Unlock()
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, pid := range proc.Children(os.Getpid()) {
			if h.keepers[pid] != nil {
				continue
			}
			// Only this function reaps orphans, so the pid is still this child's.
			// Its own children come to us when it dies, for the next round.
			pids = append(pids, pid)
			if sig != "" {
				_ = syscall.Kill(pid, sig.Number())
			}
			_, _ = syscall.Wait4(pid, nil, syscall.WNOHANG, nil)
		}
		return pids
	}}.end(nil)
}
