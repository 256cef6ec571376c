package daemon

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/platform"
)

// A change turns a process of the host into a confined one.
type change func(*process)

// hostProcess is an ordinary user's, on a kernel that has no fixed numbers for mnt and net.
func hostProcess(changes ...change) process {
	p := process{
		Confinement: platform.Confinement{Root: "1:2", Namespaces: map[string]uint64{
			"cgroup": 0xEFFFFFFB, "ipc": 0xEFFFFFFF, "mnt": 0xF0000001, "net": 0xF0000000, "pid": 0xEFFFFFFC, "user": 0xEFFFFFFD, "uts": 0xEFFFFFFE,
		}},
		attributes: platform.Attributes{"oom_score_adj": {0}, "nice": {0}, "nice-limit": {0, 0}, "cpu": {-1, -1}, "nofile": {1024, 4096}, "cpus": {0, 1}, "ionice": {2, 7}},
	}
	p.Groups, p.Capabilities = []int{1000, 27}, map[string]uint64{"CapPrm": 0, "CapBnd": 0xFF}
	for _, apply := range changes {
		apply(&p)
	}
	return p
}

func inNamespaces(sandbox uint64, names ...string) change {
	return func(p *process) {
		for _, name := range names {
			p.Namespaces[name] = 0xF0000100 + sandbox
		}
	}
}

func withAttribute(name string, values ...int64) change {
	return func(p *process) { p.attributes[name] = values }
}

func withRoot(root string) change { return func(p *process) { p.Root = root } }

func withFilters(count int) change { return func(p *process) { p.SeccompFilters = count } }

func inGroups(groups ...int) change { return func(p *process) { p.Groups = groups } }

func withCapabilities(set string, bits uint64) change {
	return func(p *process) { p.Capabilities[set] = bits }
}

func noNewPrivs(p *process) { p.NoNewPrivs = true }

func privileged(p *process) { p.mayLowerNice = true }

func TestExcessConfinement(t *testing.T) {
	host := hostProcess()
	bubblewrap := func(sandbox uint64) process {
		return hostProcess(inNamespaces(sandbox, "mnt", "pid", "user"), noNewPrivs, withRoot("9:1"))
	}
	container := inNamespaces(7, "mnt", "pid", "net", "ipc", "uts")
	var hidden platform.PeerView
	visible := platform.PeerView{PID: 9}
	inspectable := platform.PeerView{PID: 9, Inspectable: true, Root: "1:2"}
	underInit := func(init process) platform.PeerView {
		return platform.PeerView{PID: 9, Inspectable: true, InitNamespaces: init.Namespaces}
	}
	for _, test := range []struct {
		name           string
		daemon, caller process
		view           platform.PeerView
		want           string
	}{
		{"alike", host, host, hidden, ""},
		{"alike in one sandbox", bubblewrap(1), bubblewrap(1), inspectable, ""},
		{"the caller is in a sandbox", host, bubblewrap(1), inspectable, ""},
		{"the daemon is in a sandbox", bubblewrap(1), host, hidden, "mount namespace, pid namespace, user namespace, no_new_privs"},
		{"two sandboxes", bubblewrap(1), bubblewrap(2), hidden, "mount namespace, pid namespace, user namespace"},
		{"a sandbox within the daemon's", bubblewrap(1), bubblewrap(2), inspectable, ""},
		{"two user namespaces", hostProcess(inNamespaces(1, "user", "net")), hostProcess(inNamespaces(2, "user", "net")), visible, "net namespace, user namespace"},
		{"an initial namespace", hostProcess(inNamespaces(1, "uts")), host, inspectable, "uts namespace"},
		{"no known order", host, hostProcess(inNamespaces(1, "mnt")), inspectable, "mount namespace"},
		{"the daemon is with its pid 1", hostProcess(container), hostProcess(container, inNamespaces(1, "net")), underInit(hostProcess(container)), ""},
		{"the daemon has left its pid 1", hostProcess(container, inNamespaces(1, "net")), hostProcess(container), underInit(hostProcess(container)), "net namespace"},
		{"a caller without /proc", host, process{Confinement: platform.Confinement{Root: "1:2"}}, hidden, ""},
		{"the daemon is in a chroot", hostProcess(withRoot("1:50")), host, platform.PeerView{PID: 9, Inspectable: true, Root: "1:50"}, "chroot"},
		{"the caller is in a chroot", host, hostProcess(withRoot("1:50")), platform.PeerView{PID: 9, Inspectable: true, Root: "1:50"}, ""},
		{"no_new_privs and seccomp", hostProcess(noNewPrivs, withFilters(1)), host, inspectable, "no_new_privs, seccomp"},
		{"the caller has more filters", hostProcess(withFilters(1)), hostProcess(noNewPrivs, withFilters(2)), inspectable, ""},
		{"two Landlock domains", hostProcess(noNewPrivs), hostProcess(noNewPrivs), visible, "Landlock or another security module"},
		{"lower hard limits", hostProcess(withAttribute("cpu", 100, 100), withAttribute("nofile", 64, 64)), host, hidden, "hard limit cpu, hard limit nofile"},
		{"a lower soft limit", hostProcess(withAttribute("cpu", 100, -1)), host, hidden, ""},
		{"the caller's hard limit", host, hostProcess(withAttribute("cpu", 100, 100)), hidden, ""},
		{"pairs that are no limits", host, hostProcess(withAttribute("cpus", 0, 5), withAttribute("ionice", 2, 8)), hidden, ""},
		{"the daemon has dropped capabilities", hostProcess(withCapabilities("CapBnd", 0x0F)), host, hidden, "capabilities"},
		{"the caller has dropped capabilities", host, hostProcess(withCapabilities("CapBnd", 0x0F)), hidden, ""},
		{"the caller was given a capability", host, hostProcess(withCapabilities("CapPrm", 1)), hidden, "capabilities"},
		{"another effective group", host, hostProcess(inGroups(27, 1000)), hidden, "groups"},
		{"the caller has joined a group", host, hostProcess(inGroups(1000, 27, 999)), hidden, "groups"},
		{"the caller has left a group", host, hostProcess(inGroups(1000)), hidden, "groups"},
		{"root of a user namespace", host, hostProcess(inNamespaces(1, "user"), inGroups(0), withCapabilities("CapPrm", 0xFF)), inspectable, ""},
		{"a daemon that is killed sooner", hostProcess(withAttribute("oom_score_adj", 200)), host, hidden, "oom_score_adj"},
		{"a caller that is killed sooner", host, hostProcess(withAttribute("oom_score_adj", 200)), hidden, ""},
		{"a nicer daemon", hostProcess(withAttribute("nice", 5)), host, hidden, "nice value"},
		{"a nicer caller", host, hostProcess(withAttribute("nice", 5)), hidden, ""},
		{"a nicer daemon with privilege", hostProcess(withAttribute("nice", 5), privileged), host, hidden, ""},
		{"a nicer daemon whose limit allows", hostProcess(withAttribute("nice", 5), withAttribute("nice-limit", 0, 20)), host, hidden, ""},
		{"a nicer daemon whose limit falls short", hostProcess(withAttribute("nice", 5), withAttribute("nice-limit", 0, 19)), host, hidden, "nice value"},
	} {
		got := excessConfinement(test.daemon, test.caller, func() platform.PeerView { return test.view })
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestMergeListings(t *testing.T) {
	listing := func(ids string) (l api.Listing) { // A capital is live, and a later letter is newer.
		for _, id := range strings.Split(ids, "") {
			lower := strings.ToLower(id)
			l.Sessions = append(l.Sessions, api.Session{Status: api.Status{ID: lower}, Live: id != lower, Created: time.Unix(int64(lower[0]), 0)})
		}
		l.More = 1
		return l
	}
	for _, test := range []struct {
		all  bool
		want api.Listing
		more int
	}{{false, listing("DBihgfe"), 4}, {true, listing("DBihgfeca"), 2}} {
		got := mergeListings(listing("Bhfda"), []api.Listing{listing("Dihgec")}, test.all)
		if !slices.EqualFunc(got.Sessions, test.want.Sessions, func(a, b api.Session) bool { return a.ID == b.ID && a.Live == b.Live }) || got.More != test.more {
			t.Errorf("with all=%v: got %+v", test.all, got)
		}
	}
}
