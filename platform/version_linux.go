package platform

import "golang.org/x/sys/unix"

// OSVersion names the OS and its version, for a person to read.
func OSVersion() string {
	var names unix.Utsname
	_ = unix.Uname(&names) // It fails only for a bad address.
	return "Linux " + unix.ByteSliceToString(names.Release[:])
}
