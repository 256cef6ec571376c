package platform

import (
	"os"

	"golang.org/x/sys/windows"
)

// openWithoutWaiting needs no flag, because no pipe has its name in a folder.
const openWithoutWaiting = os.O_RDONLY

func hasOneLink(file *os.File) bool {
	var info windows.ByHandleFileInformation
	return windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) == nil && info.NumberOfLinks == 1
}
