package platform

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// ignoresSuspension asks the kernel, because package signal does not know it of SIGTSTP.
func ignoresSuspension() bool {
	self, err := unix.SysctlKinfoProc("kern.proc.pid", os.Getpid())
	return err == nil && self.Proc.P_sigignore&(1<<(syscall.SIGTSTP-1)) != 0
}

// stopSelf uses SIGSTOP, because Go cannot restore the default action of SIGTSTP. It
// returns at once if no shell is there to resume this process.
func stopSelf(continued <-chan os.Signal) {
	self, err := unix.SysctlKinfoProc("kern.proc.pid", os.Getpid())
	if err == nil && self.Eproc.Jobc > 0 && syscall.Kill(os.Getpid(), syscall.SIGSTOP) == nil {
		<-continued
	}
}
