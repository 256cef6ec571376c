package platform

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// OSVersion names the OS and its version, for a person to read.
func OSVersion() string {
	// A name that the kernel does not know leaves a gap in the text.
	product, _ := unix.Sysctl("kern.osproductversion")
	kernel, _ := unix.Sysctl("kern.osrelease")
	text := fmt.Sprintf("macOS %s (Darwin %s)", product, kernel)
	if translated, _ := unix.SysctlUint32("sysctl.proc_translated"); translated == 1 {
		text += " under Rosetta"
	}
	return text
}
