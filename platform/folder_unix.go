//go:build unix

package platform

import (
	"os"

	"golang.org/x/sys/unix"
)

const openWithoutWaiting = os.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY

func hasOneLink(file *os.File) bool {
	var stat unix.Stat_t
	return unix.Fstat(int(file.Fd()), &stat) == nil && stat.Nlink == 1
}
