package proc

import (
	"bytes"
	"strconv"
	"sync"
	"syscall"
)

// maxPasses bounds a walk of a tree that makes orphans as fast as we read.
const maxPasses = 64

var hasChildrenFiles = sync.OnceValue(func() bool {
	pid := syscall.Getpid()
	return syscall.Access(Path(pid, "/task/"+strconv.Itoa(pid)+"/children"), 0) == nil
})

// Walk visits every live process below root, parents first. A process's
// children are read before it is visited, so visit may kill it. Root must be a
// subreaper: a process whose parent exits during the walk moves there, and is
// found when root's children are read again.
func Walk(root int, visit func(Process)) { walk(root, hasChildrenFiles(), visit) }

// WalkFrom is Walk for p and what is below it. It can miss orphans.
func WalkFrom(p Process, visit func(Process)) {
	w := walker{files: hasChildrenFiles(), seen: map[int]bool{p.Parent: true}, visit: visit}
	w.descend(p.PID)
}

// Table is a snapshot of every process.
func Table() (table []Process, err error) {
	for _, pid := range Numbers("/proc") {
		if p, ok := Read(pid); ok {
			table = append(table, p)
		}
	}
	return table, nil
}

// Children lists the pids whose parent is pid, zombies too.
func Children(pid int) []int {
	w := walker{files: hasChildrenFiles()}
	return w.children(pid, 0)
}

func walk(root int, files bool, visit func(Process)) {
	w := walker{files: files, seen: map[int]bool{root: true}, visit: visit}
	for range maxPasses {
		w.table = nil
		before := len(w.seen)
		for _, pid := range w.children(root, 0) {
			w.descend(pid)
		}
		if len(w.seen) == before {
			return
		}
	}
}

type walker struct {
	files bool          // The kernel has /proc/PID/task/TID/children.
	table map[int][]int // Without those files, a scan finds every process's children.
	seen  map[int]bool
	visit func(Process)
}

func (w *walker) descend(pid int) {
	if w.seen[pid] {
		return
	}
	p, ok := Read(pid)
	if ok && !w.seen[p.Parent] {
		return // The pid was reused outside the tree.
	}
	w.seen[pid] = true
	if !ok || !p.Alive() {
		return
	}
	children := w.children(pid, p.Threads)
	w.visit(p)
	for _, child := range children {
		w.descend(child)
	}
}

func (w *walker) children(pid, threads int) []int {
	if !w.files {
		if w.table == nil {
			w.table = map[int][]int{}
			table, _ := Table()
			for _, p := range table {
				w.table[p.Parent] = append(w.table[p.Parent], p.PID)
			}
		}
		return w.table[pid]
	}
	tasks := []int{pid}
	if threads != 1 {
		tasks = Numbers(Path(pid, "/task"))
	}
	var pids []int
	for _, task := range tasks {
		data, _ := ReadFile(Path(pid, "/task/"+strconv.Itoa(task)+"/children"))
		for word := range bytes.FieldsSeq(data) {
			if child, err := strconv.Atoi(string(word)); err == nil {
				pids = append(pids, child)
			}
		}
	}
	return pids
}
