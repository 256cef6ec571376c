package loraxmod

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// withConsole gives PowerShell a hidden console. Under Wine the tests have none, and it then exits at once.
func withConsole() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
