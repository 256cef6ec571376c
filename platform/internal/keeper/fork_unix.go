//go:build unix

package keeper

import (
	"slices"
	"syscall"

	"github.com/paddock/paddock/platform/internal/attributes"
)

// closedFile in a ProcAttr's Files leaves that number closed.
const closedFile = ^uintptr(0)

// fork starts the program with files as its stdin, stdout, stderr and r.Descriptors. It
// returns the attributes in which the program differs from r's. None of them stays with the keeper.
func fork(r Request, files []int) (pid int, differences attributes.Set, err error) {
	process := syscall.ProcAttr{
		Dir: r.Dir, Env: r.Env, Files: numberFiles(r.Descriptors, files),
		Sys: &syscall.SysProcAttr{Setsid: true, Setctty: r.Terminal},
	}
	if r.Job {
		// The kernel lets a terminal stop a process group only if its parent is in the same
		// session. So the keeper takes the terminal, as a shell would.
		if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(files[0]), syscall.TIOCSCTTY, 0); errno != 0 {
			return 0, nil, errno
		}
		process.Sys = &syscall.SysProcAttr{Foreground: true, Ctty: files[0]}
	}
	// ForkExec may move each file above the highest number, and opens a few of its own.
	const spareFiles = 32
	restore, lent := attributes.Lend(r.Attributes, uint64(len(process.Files)+2*len(files)+spareFiles))
	if !lent {
		return forkThroughLauncher(r, process)
	}
	defer restore()
	pid, err = syscall.ForkExec(r.Path, r.Argv, &process)
	return pid, nil, err
}

// numberFiles puts each file at the index that is its number in the program.
func numberFiles(descriptors, files []int) []uintptr {
	numbers := append([]int{0, 1, 2}, descriptors...)
	table := slices.Repeat([]uintptr{closedFile}, slices.Max(numbers)+1)
	for i, number := range numbers {
		table[number] = uintptr(files[i])
	}
	return table
}
