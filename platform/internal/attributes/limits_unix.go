//go:build unix

package attributes

import (
	"syscall"

	"github.com/paddock/paddock/platform/internal/filelimit"
)

// A resource is something that setrlimit limits.
type resource struct {
	name   string
	number int
	// bindsOwner is set if a low soft limit would harm a process that serves others.
	bindsOwner bool
}

func (r resource) get() (limit syscall.Rlimit) {
	_ = syscall.Getrlimit(r.number, &limit) // It cannot fail for a resource that exists.
	return limit
}

func (r resource) set(limit syscall.Rlimit) error { return syscall.Setrlimit(r.number, &limit) }

// raiseSoft sets the soft limit to the hard one, which anybody may do.
func (r resource) raiseSoft() {
	if limit := r.get(); limit.Cur != limit.Max {
		_ = r.set(syscall.Rlimit{Cur: limit.Max, Max: limit.Max})
	}
}

func limitValues(limit syscall.Rlimit) []int64 {
	values := []int64{int64(limit.Cur), int64(limit.Max)}
	for i, value := range values {
		if uint64(value) == infinity {
			values[i] = Unlimited
		}
	}
	return values
}

func limitOf(values []int64) syscall.Rlimit {
	return syscall.Rlimit{Cur: min(uint64(values[0]), infinity), Max: min(uint64(values[1]), infinity)}
}

// readLimits adds this process's limits to set. That of open files is the one that it
// was started with.
func readLimits(set Set) {
	for _, r := range resources {
		limit := r.get()
		if r.name == OpenFiles {
			limit.Cur = min(filelimit.SoftAtStart(), limit.Max)
		}
		set[r.name] = limitValues(limit)
	}
}

// A pendingLimit is one that this process is known to be allowed to set.
type pendingLimit struct {
	resource
	limit syscall.Rlimit
}

// nearestLimits raises the hard limits that are below want's where that is allowed, and
// returns the limits that then come nearest to want's. It lowers none.
func nearestLimits(want Set) (pending []pendingLimit) {
	for _, r := range resources {
		values, given := want[r.name]
		if !given {
			continue
		}
		own, limit := r.get(), limitOf(values)
		if limit.Max > own.Max && r.set(syscall.Rlimit{Cur: own.Cur, Max: limit.Max}) != nil {
			limit.Max = own.Max
		}
		limit.Cur = min(limit.Cur, limit.Max)
		pending = append(pending, pendingLimit{r, limit})
	}
	return pending
}
