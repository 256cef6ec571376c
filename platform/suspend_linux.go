package platform

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

// A signalAction is the kernel's struct sigaction. The zero value is the default action.
// Package signal can neither restore that for SIGTSTP, nor tell whether it was ignored at the start.
type signalAction struct{ handler, flags, restorer, mask uint64 }

func suspensionAction(set, get *signalAction) {
	const maskBytes = 8
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGTSTP),
		uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)), maskBytes, 0, 0)
}

func ignoresSuspension() bool {
	const ignore = 1 // SIG_IGN
	var action signalAction
	suspensionAction(nil, &action)
	return action.handler == ignore
}

// stopSelf returns at once if no shell is there to resume this process, because the kernel
// then discards the signal. One that a thread sends to itself acts before the call returns.
func stopSelf(<-chan os.Signal) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	suspensionAction(&signalAction{}, nil)
	_ = syscall.Tgkill(os.Getpid(), syscall.Gettid(), syscall.SIGTSTP)
}
