package platform

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/paddock/paddock/platform/internal/conpty"
)

// These are the files of Microsoft's redistributable pseudoconsole. The library
// starts the host that stands beside it.
const (
	conptyLibrary = "conpty.dll"
	conptyHost    = "OpenConsole.exe"
)

// A renderer is an implementation of pseudoconsoles.
type renderer struct {
	name    string
	dialect conpty.Dialect
	// closesEarly is set if close returns before the console has sent its last output.
	closesEarly bool

	create func(size windows.Coord, in, out windows.Handle, flags uint32, console *windows.Handle) error
	resize func(console windows.Handle, size windows.Coord) error
	close  func(console windows.Handle)
}

// TerminalRenderer says in a few words which pseudoconsole terminals use, and on
// which build of Windows. If none can be used, it starts with "unusable" and says
// why. It is empty on other systems.
func TerminalRenderer() string {
	build := windows.RtlGetVersion().BuildNumber
	r, err := findRenderer()
	if err != nil {
		return fmt.Sprintf("unusable on Windows build %d: %v", build, err)
	}
	return fmt.Sprintf("%s, Windows build %d", r.name, build)
}

// findRenderer chooses the redistributable pseudoconsole if it stands beside this
// program, and otherwise the system's. It looks anew for each terminal, so a
// daemon need not restart when the files arrive. Its errors name no folder,
// because they go into bug reports.
func findRenderer() (renderer, error) {
	program, err := os.Executable()
	if err != nil {
		return renderer{}, err
	}
	dir, name := filepath.Split(program)
	_, libraryErr := os.Stat(dir + conptyLibrary)
	_, hostErr := os.Stat(dir + conptyHost)
	const half = "%s stands beside %s without %s: add that from the same package, or remove %[1]s"
	switch {
	case libraryErr != nil && hostErr != nil:
		return systemRenderer(), nil
	case libraryErr != nil:
		return renderer{}, fmt.Errorf(half, conptyHost, name, conptyLibrary)
	case hostErr != nil: // The library would silently start the system's host, whose dialect is another.
		return renderer{}, fmt.Errorf(half, conptyLibrary, name, conptyHost)
	}
	r, err := loadRenderer(dir + conptyLibrary)
	if err != nil {
		// The cause is not wrapped, or it would be taken for a fault of the session's program.
		cause := strings.ReplaceAll(err.Error(), "%1", conptyLibrary)
		return renderer{}, fmt.Errorf("%s beside %s does not load (%s): replace it and %s with Microsoft's for this processor, or remove both",
			conptyLibrary, name, cause, conptyHost)
	}
	return r, nil
}

func systemRenderer() renderer {
	const windows11Version24H2 = 26100
	build := windows.RtlGetVersion().BuildNumber // Unlike GetVersionEx, this does not depend on the program's manifest.
	dialect := unlessWine(conpty.SystemDialect(build))
	return renderer{
		name: fmt.Sprintf("the system's ConPTY (%s)", dialect), dialect: dialect, closesEarly: build >= windows11Version24H2,
		create: windows.CreatePseudoConsole, resize: windows.ResizePseudoConsole, close: windows.ClosePseudoConsole,
	}
}

// unlessWine allows for Wine, where every pseudoconsole is Wine's own.
func unlessWine(dialect conpty.Dialect) conpty.Dialect {
	if underWine() {
		return conpty.Wine
	}
	return dialect
}

// loadRenderer loads the library at an absolute path, for good. What that needs
// in turn comes from System32 alone.
func loadRenderer(path string) (renderer, error) {
	module, err := windows.LoadLibraryEx(path, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if err != nil {
		return renderer{}, err
	}
	library := &windows.DLL{Name: conptyLibrary, Handle: module}
	var procs [3]*windows.Proc
	for i, name := range []string{"ConptyCreatePseudoConsole", "ConptyResizePseudoConsole", "ConptyClosePseudoConsole"} {
		procs[i], err = library.FindProc(name)
		if err != nil {
			_ = library.Release() // A loaded file could not be replaced.
			return renderer{}, fmt.Errorf("it has no %s", name)
		}
	}
	create, resize, closeConsole := procs[0], procs[1], procs[2]
	// Versions before 1.22 repaint. The filter knows the later ones by their greeting.
	return renderer{
		name: conptyLibrary + " with " + conptyHost, dialect: unlessWine(conpty.Repainting), closesEarly: true,
		create: func(size windows.Coord, in, out windows.Handle, flags uint32, console *windows.Handle) error {
			return resultError(create.Call(packCoord(size), uintptr(in), uintptr(out), uintptr(flags), uintptr(unsafe.Pointer(console))))
		},
		resize: func(console windows.Handle, size windows.Coord) error {
			return resultError(resize.Call(uintptr(console), packCoord(size)))
		},
		close: func(console windows.Handle) { _, _, _ = closeConsole.Call(uintptr(console)) },
	}, nil
}

// packCoord passes a COORD by value.
func packCoord(c windows.Coord) uintptr { return uintptr(uint16(c.X)) | uintptr(uint16(c.Y))<<16 }

// resultError reads an HRESULT.
func resultError(result, _ uintptr, _ error) error {
	if int32(result) < 0 {
		return windows.Errno(uint32(result))
	}
	return nil
}
