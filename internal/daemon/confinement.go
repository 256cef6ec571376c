package daemon

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/supervisor"
)

// securityModule is the confinement that only a daemon's view of its caller shows.
const securityModule = "Landlock or another security module"

// A process is a daemon or a caller, as far as it hands anything down to a session.
type process struct {
	platform.Confinement
	attributes   platform.Attributes
	mayLowerNice bool
}

func ownProcess() process {
	return process{platform.OwnConfinement(), platform.OwnAttributes(), platform.MayLowerNice()}
}

// greetingProcess describes whoever greets, which must have sent its Confinement.
func greetingProcess(greeting api.Greeting) process {
	return process{Confinement: platform.Confinement(*greeting.Confinement), attributes: greeting.Attributes}
}

// excessConfinement names each way in which the daemon is confined and the caller is not,
// and which the daemon cannot undo for a session. Of two namespaces that have no known
// order, the daemon's counts as such a way. view is the daemon's of the caller, and is
// asked for only if it matters.
func excessConfinement(daemon, caller process, view func() platform.PeerView) (excess []string) {
	namespaces := differentNamespaces(daemon.Confinement, caller.Confinement)
	for _, name := range namespaces {
		if !isOutside(name, daemon.Confinement, caller.Confinement, view) {
			excess = append(excess, namespaceWords(name))
		}
	}
	if differentRoots(daemon.Confinement, caller.Confinement) && view().Root != caller.Root {
		excess = append(excess, "chroot")
	}
	switch {
	case daemon.NoNewPrivs && !caller.NoNewPrivs:
		excess = append(excess, "no_new_privs")
	case daemon.NoNewPrivs && len(excess) == 0 && !view().Inspectable:
		// Nothing shows a Landlock domain, except that one cannot look out of it.
		excess = append(excess, securityModule)
	}
	if daemon.SeccompFilters > caller.SeccompFilters {
		excess = append(excess, "seccomp")
	}
	if lacksCapabilities(daemon.Confinement, caller.Confinement) {
		excess = append(excess, "capabilities")
	}
	// Groups have no order: they also decide who else may use the files that a session makes.
	if differentGroups(daemon.Confinement, caller.Confinement) {
		excess = append(excess, "groups")
	}
	// Even a daemon that may raise a hard limit for a session is itself bound by it.
	for _, name := range slices.Sorted(maps.Keys(daemon.attributes)) {
		ours, known := hardLimit(daemon.attributes, name)
		if theirs, given := hardLimit(caller.attributes, name); known && given && ours < theirs {
			excess = append(excess, "hard limit "+name)
		}
	}
	if nice := caller.attributes["nice"]; len(nice) == 1 && nice[0] < daemon.lowestNice() {
		excess = append(excess, "nice value")
	}
	// The daemon has shed what it could, and nothing shows how much lower a session may go.
	if ours, theirs := daemon.attributes["oom_score_adj"], caller.attributes["oom_score_adj"]; len(ours) == 1 && len(theirs) == 1 && theirs[0] < ours[0] {
		excess = append(excess, "oom_score_adj")
	}
	return excess
}

// isOutside reports whether the daemon's namespace, which differs from the caller's, is
// known to be the outer one.
func isOutside(name string, daemon, caller platform.Confinement, view func() platform.PeerView) bool {
	if daemon.IsInitial(name) || caller.IsInitial(name) {
		return daemon.IsInitial(name)
	}
	seen := view()
	switch {
	case seen.PID == 0:
		return false
	case name == "pid":
		return true
	case name == "user":
		return seen.Inspectable
	case seen.InitNamespaces[name] != 0:
		return seen.InitNamespaces[name] == daemon.Namespaces[name]
	}
	// The other kinds do not nest, but an ordinary user gets new ones only together with
	// a user namespace, which does.
	return seen.Inspectable && daemon.Namespaces["user"] != caller.Namespaces["user"]
}

// hardLimit returns the greatest number for an unlimited one. ok is false for an attribute
// that is no resource limit.
func hardLimit(attributes platform.Attributes, name string) (limit uint64, ok bool) {
	values := attributes[name]
	if len(values) != 2 || name == "cpus" || name == "scheduler" || name == "ionice" {
		return 0, false
	}
	return uint64(values[1]), true
}

// lowestNice returns the lowest nice value that the process can give a child.
func (p process) lowestNice() int64 {
	const lowest = -20
	nice := p.attributes["nice"]
	if p.mayLowerNice || len(nice) != 1 {
		return lowest
	}
	allowed, _ := hardLimit(p.attributes, "nice-limit") // It counts down from 20.
	return min(nice[0], 20-int64(min(allowed, 20-lowest)))
}

// differentNamespaces leaves out those that either side cannot tell.
func differentNamespaces(a, b platform.Confinement) (names []string) {
	for name, inode := range a.Namespaces {
		if other, known := b.Namespaces[name]; known && other != inode {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// differentRoots reports a chroot. Another mount namespace is expected to have its own root.
func differentRoots(a, b platform.Confinement) bool {
	return a.Root != b.Root && !slices.Contains(differentNamespaces(a, b), "mnt")
}

// sameUserNamespace reports whether groups and capabilities mean the same to both.
func sameUserNamespace(a, b platform.Confinement) bool {
	return !slices.Contains(differentNamespaces(a, b), "user")
}

// differentGroups is false if either side cannot tell its groups.
func differentGroups(a, b platform.Confinement) bool {
	return a.Groups != nil && b.Groups != nil && !slices.Equal(a.Groups, b.Groups) && sameUserNamespace(a, b)
}

// lacksCapabilities reports whether b is known to have a capability that a has not.
func lacksCapabilities(a, b platform.Confinement) bool {
	for set, bits := range a.Capabilities {
		if b.Capabilities[set]&^bits != 0 {
			return sameUserNamespace(a, b)
		}
	}
	return false
}

func namespaceWords(name string) string {
	if name == "mnt" {
		name = "mount"
	}
	return name + " namespace"
}

// confinementDifferences names all that differs, whichever side is the more confined.
func confinementDifferences(a, b platform.Confinement) (differences []string) {
	for _, name := range differentNamespaces(a, b) {
		differences = append(differences, namespaceWords(name))
	}
	if differentRoots(a, b) {
		differences = append(differences, "chroot")
	}
	if a.NoNewPrivs != b.NoNewPrivs {
		differences = append(differences, "no_new_privs")
	}
	if a.SeccompFilters != b.SeccompFilters {
		differences = append(differences, "seccomp")
	}
	if lacksCapabilities(a, b) || lacksCapabilities(b, a) {
		differences = append(differences, "capabilities")
	}
	if differentGroups(a, b) {
		differences = append(differences, "groups")
	}
	return differences
}

// warnOfConfinement adds to the reply of a call that began at that time whatever follows
// from the differences between its caller's confinement and this daemon's.
func (c *call) warnOfConfinement(reply any, began time.Time) any {
	const foreignPIDs = "its pids are those of another pid namespace: use signal or stop, not kill"
	differs := func(namespace string) bool { return slices.Contains(c.conn.differences, namespaceWords(namespace)) }
	switch reply := reply.(type) {
	case api.Reply:
		if slices.ContainsFunc(c.out.sessions, func(s *supervisor.Session) bool { return !s.Info().Started.Before(began) }) {
			addWarning(&reply.Status, "the session has its daemon's confinement, which differs from the caller's in: "+strings.Join(c.conn.differences, ", "))
		}
		if reply.URL != "" && differs("net") {
			addWarning(&reply.Status, "the page is in another net namespace, so the link may not open from here: use paddock attach")
		}
		if len(reply.Survivors) > 0 && differs("pid") {
			addWarning(&reply.Status, foreignPIDs)
		}
		return reply
	case api.Listing:
		for i := range reply.Sessions {
			if s := &reply.Sessions[i]; s.Live && differs("pid") {
				s.PID = 0
				addWarning(&s.Status, foreignPIDs)
			}
		}
	}
	return reply
}

// sharedREPLWarning says how a live REPL differs from one that would be started for the
// caller, or returns "". If it has started since the call began, its confinement is left
// to warnOfConfinement.
func (c *call) sharedREPLWarning(s *supervisor.Session, began time.Time) string {
	var differences []string
	for name, values := range s.Attributes() {
		if own, given := c.caller.Attributes[name]; given && !slices.Equal(own, values) {
			differences = append(differences, name)
		}
	}
	slices.Sort(differences)
	if len(c.conn.differences) > 0 && s.Info().Started.Before(began) {
		differences = slices.Concat(c.conn.differences, differences)
	}
	if len(differences) == 0 {
		return ""
	}
	wayOut := "use another session, or stop this one and eval again"
	if len(c.conn.differences) > 0 && !c.conn.greeting.Forwarded {
		// Any other REPL of this caller's would be in this daemon too.
		wayOut = "to confine a REPL as the caller is, give the caller a PADDOCK_HOME of its own"
	}
	return "the REPL differs from the caller in: " + strings.Join(differences, ", ") + " (" + wayOut + ")"
}

func addWarning(status *api.Status, warning string) {
	if status.Warning != "" {
		warning = status.Warning + "; " + warning
	}
	status.Warning = warning
}
