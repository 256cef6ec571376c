package platform

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock/paddock/platform/internal/attributes"
)

// Attributes are what a process inherits besides its environment, directory and
// descriptors. Each has a name and some numbers:
//
//	umask           the mask (Unix)
//	nice            the nice value (Unix)
//	cpus            the CPUs that it may run on, in order (Linux, Windows)
//	scheduler       the policy and its priority, as for sched_setscheduler (Linux)
//	ionice          the I/O class and its level (Linux)
//	oom_score_adj   how readily it is killed when memory runs out (Linux)
//	personality     as for personality(2), which setarch sets (Linux)
//	priority-class  as for SetPriorityClass (Windows)
//
// A resource limit has its soft and its hard value, with -1 for unlimited. Unix has as,
// core, cpu, data, fsize, memlock, nofile, nproc and stack. Linux adds msgqueue,
// nice-limit, rss, rtprio, rttime and sigpending.
//
// An attribute that is left out is inherited from this process, and a name that the
// OS does not have is ignored.
type Attributes map[string][]int64

// OwnAttributes returns the attributes of this process. The limit of open files is the
// one that it was started with, before Go raised it.
func OwnAttributes() Attributes { return attributes.Own() }

// ShedAttributes frees a process that serves others from what it has inherited from
// the first of them, as far as any process may: soft limits on time, memory, files and
// processes, CPU affinity, scheduling policy, I/O priority, a raised oom_score_adj,
// Windows' priority class, and the owner's bits of the umask. Hard limits and the nice
// value stay.
func ShedAttributes() { attributes.Shed() }

func (a Attributes) check() error {
	for name, values := range a {
		count, known := attributes.Count(name)
		if known && (len(values) == 0 || (count > 0 && len(values) != count)) {
			return fmt.Errorf("the attribute %s cannot have %d numbers", name, len(values))
		}
	}
	return nil
}

// known returns those attributes that this OS has.
func (a Attributes) known() Attributes {
	a = maps.Clone(a)
	maps.DeleteFunc(a, func(name string, _ []int64) bool {
		_, known := attributes.Count(name)
		return !known
	})
	return a
}

// describeShortfall words Tree.Shortfall, for a program that has got in place of want.
func describeShortfall(want, got Attributes) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(got)) {
		parts = append(parts, fmt.Sprintf("%s is %s, not %s", name, formatAttribute(name, got[name]), formatAttribute(name, want[name])))
	}
	if parts == nil {
		return ""
	}
	return "the session could not be given all of its caller's limits and priorities: " + strings.Join(parts, "; ")
}

// formatAttribute writes a limit as SOFT:HARD, as prlimit does.
func formatAttribute(name string, values []int64) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = strconv.FormatInt(value, 10)
		if value == attributes.Unlimited && name != attributes.Nice {
			words[i] = "unlimited"
		}
	}
	if name == attributes.CPUs {
		return strings.Join(words, ",")
	}
	return strings.Join(words, ":")
}
