//go:build unix

package loraxmod

import "syscall"

func withConsole() *syscall.SysProcAttr { return nil }
