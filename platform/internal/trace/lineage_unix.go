//go:build unix

package trace

// lineageNames is how many names are remembered at least, and about half of how many
// at most. A dead member's are needed only until its children have been seen.
const lineageNames = 4096

// A name is one of the two numbers by which a child knows its parent. The other is 0.
type name struct {
	unique  uint64
	version uint32
}

// A lineage remembers the scopes of members, living and dead, by their names.
// Each reading renews the living, so only the dead are forgotten.
type lineage struct{ recent, older map[name]uint64 }

func (l *lineage) remember(m Member) {
	if m.Unique == 0 {
		return
	}
	if l.recent == nil {
		l.recent = map[name]uint64{}
	}
	l.recent[name{unique: m.Unique}] = m.Scope
	if m.Version != 0 {
		l.recent[name{version: m.Version}] = m.Scope
	}
}

func (l *lineage) find(n name) (scope uint64, found bool) {
	scope, found = l.recent[n]
	if !found {
		scope, found = l.older[n]
	}
	return scope, found
}

// trim forgets the older names once there are enough recent ones.
func (l *lineage) trim() {
	if len(l.recent) >= lineageNames {
		l.recent, l.older = nil, l.recent
	}
}
