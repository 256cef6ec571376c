package platform

import (
	"fmt"

	"golang.org/x/sys/windows"
)

// OSVersion names the OS and its version, for a person to read.
func OSVersion() string {
	version := windows.RtlGetVersion()
	text := fmt.Sprintf("Windows %d.%d.%d", version.MajorVersion, version.MinorVersion, version.BuildNumber)
	if underWine() {
		text += " under Wine"
	}
	return text
}
