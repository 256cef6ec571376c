package platform

import (
	"os"
	"slices"
)

// A Confinement is what a process hands down to all that it starts, and cannot take off
// again, apart from its hard limits and its nice value. macOS has only the groups, and
// Windows none of it.
type Confinement struct {
	// Namespaces has the inode number of each, by its name in /proc/self/ns.
	Namespaces map[string]uint64 `json:"namespaces,omitempty"`
	// Root identifies the root directory, which chroot changes.
	Root           string `json:"root,omitempty"`
	NoNewPrivs     bool   `json:"no_new_privs,omitempty"`
	SeccompFilters int    `json:"seccomp_filters,omitempty"`
	// Groups has the effective group, and then the other groups in order.
	Groups []int `json:"groups,omitempty"`
	// Capabilities has the bits of each set, by its name in /proc/self/status.
	Capabilities map[string]uint64 `json:"capabilities,omitempty"`
}

// ownGroups returns Confinement.Groups, or nil if the OS does not tell them.
func ownGroups() []int {
	others, err := os.Getgroups()
	if err != nil {
		return nil
	}
	effective := os.Getegid()
	others = slices.DeleteFunc(others, func(group int) bool { return group == effective })
	slices.Sort(others)
	return append([]int{effective}, slices.Compact(others)...)
}

// IsInitial reports whether a namespace is known to be the one that the kernel started
// with, outside all others. Those have fixed numbers just below the ones that are handed
// out, but older kernels have none for "mnt" and "net".
func (c Confinement) IsInitial(namespace string) bool {
	const firstFixed, firstHandedOut = 0xEFFFFFF0, 0xF0000000
	return c.Namespaces[namespace] >= firstFixed && c.Namespaces[namespace] < firstHandedOut
}

// A PeerView is what this process can see of the one at the other end of a socket. It
// tells which of the two is inside the other's confinement, since the kernel lets a
// process look inwards only.
type PeerView struct {
	// PID is the peer's in this pid namespace, or 0 if it has none here.
	PID int
	// Inspectable means that this process may read the peer's links in /proc. That is
	// refused from another user namespace or Landlock domain, unless it is further out.
	Inspectable bool
	// Root is the peer's Confinement.Root, if a path leads there from this process's root.
	Root string
	// InitNamespaces are those of this process's pid 1, if it may read them.
	InitNamespaces map[string]uint64
}
