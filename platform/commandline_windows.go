package platform

import "golang.org/x/sys/windows"

// CommandLine writes argv as Windows passes it to a program.
func CommandLine(argv []string) string { return windows.ComposeCommandLine(argv) }
