package platform

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/paddock/paddock/platform/internal/proc"
)

// A member is a live process of a tree.
type member struct{ proc.Process }

func (m member) suspended() bool { return m.State == 'T' }

func (m member) ignores(sig syscall.Signal) bool {
	mask, _ := strconv.ParseUint(procField(m.PID, "/status", "SigIgn:"), 16, 64)
	return mask&(1<<(sig-1)) != 0
}

// procField returns the word after key in one of a process's files.
func procField(pid int, file, key string) string {
	data, _ := proc.ReadFile(proc.Path(pid, file))
	_, rest, _ := bytes.Cut(data, []byte("\n"+key))
	for word := range bytes.FieldsSeq(rest) {
		return string(word)
	}
	return ""
}

// A memberCache is empty here: the kernel knows a tree's members.
type memberCache struct{}

func (memberCache) begin(int) {}

// each visits the members, parents first.
func (t *Tree) each(visit func(member)) {
	t.withKeeper(func(k *keeperProcess) {
		proc.Walk(k.pid, func(p proc.Process) { visit(member{p}) })
	})
}

// find returns the member with this pid. It climbs to the keeper, which costs
// less than a walk.
func (t *Tree) find(pid int) (m member, found bool) {
	t.withKeeper(func(k *keeperProcess) {
		p, ok := proc.Read(pid)
		m = member{p}
		for ok && p.Parent != k.pid {
			p, ok = proc.Read(p.Parent)
		}
		found = ok && m.Alive()
	})
	return m, found
}

// pipe names the pipe that is open under a descriptor, or is "".
func (m member) pipe(descriptor int) string {
	name, _ := os.Readlink(proc.Path(m.PID, "/fd/"+strconv.Itoa(descriptor)))
	if !strings.HasPrefix(name, "pipe:") {
		return ""
	}
	return name
}
