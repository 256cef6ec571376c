package keeper

import (
	"strconv"
	"syscall"
	"unsafe"
)

// The orders that a keeper takes once its program has started. It answers each
// with an event of the same kind, or with Failed.
const (
	RaiseCtrlC Kind = iota + Empty + 1 // It raises Ctrl-C in every process of the console.
	TypeCtrlC                          // It types Ctrl-C as a key event.
	InputState                         // The answer's Value is a sum of the flags below.
	CodePage                           // The answer's Value is the code page of the console's output.
	SetTitle                           // It sets the console's title to Title(Value).
)

// The flags in the answer to InputState.
const (
	Unread = 1 << iota // Typed characters wait for a reader.
	Hidden             // Lines are read without echo.
)

// Title is the console's title after a SetTitle order.
func Title(n int) string { return "paddock " + strconv.Itoa(n) }

type console struct {
	kernel  *syscall.LazyDLL
	in, out syscall.Handle
}

func openConsole() (c console, err error) {
	c.kernel = syscall.NewLazyDLL("kernel32.dll") // Go loads this name from System32 only.
	open := func(name string) (syscall.Handle, error) {
		return syscall.CreateFile(&wide(name)[0], syscall.GENERIC_READ|syscall.GENERIC_WRITE,
			syscall.FILE_SHARE_READ|syscall.FILE_SHARE_WRITE, nil, syscall.OPEN_EXISTING, 0, 0)
	}
	c.in, err = open("CONIN$")
	if err != nil {
		return c, err
	}
	c.out, err = open("CONOUT$")
	if err != nil {
		return c, err
	}
	// The daemon has a process group of its own, so it ignores Ctrl-C, and its
	// descendants would inherit that.
	_, _, _ = c.kernel.NewProc("SetConsoleCtrlHandler").Call(0, 0)
	// In any other code page, shells lose characters on their way into a pipe.
	_, _, _ = c.kernel.NewProc("SetConsoleOutputCP").Call(codePageUTF8)
	// Shells read a piped stdin in the input page. A terminal keeps its own, because
	// older consoles turn every typed character beyond ASCII into NUL under UTF-8.
	if kind, _ := syscall.GetFileType(syscall.Stdin); kind == syscall.FILE_TYPE_PIPE {
		_, _, _ = c.kernel.NewProc("SetConsoleCP").Call(codePageUTF8)
	}
	// As on any terminal, escape sequences work and a full row does not wrap
	// until another character comes.
	const virtualTerminalProcessing = 0x4
	var mode uint32
	if syscall.GetConsoleMode(c.out, &mode) == nil {
		_, _, _ = c.kernel.NewProc("SetConsoleMode").Call(uintptr(c.out), uintptr(mode|virtualTerminalProcessing))
	}
	return c, nil
}

// keyRecord is an INPUT_RECORD that holds a KEY_EVENT_RECORD.
type keyRecord struct {
	kind                    uint16
	down                    int32
	repeat, key, scan, char uint16
	modifiers               uint32
}

const keyEvent = 1

func (c console) obey(order Event) (int, error) {
	switch order.Kind {
	case RaiseCtrlC:
		return outcome(c.kernel.NewProc("GenerateConsoleCtrlEvent").Call(syscall.CTRL_C_EVENT, 0))
	case TypeCtrlC:
		const leftCtrl = 0x8
		record, written := keyRecord{kind: keyEvent, down: 1, repeat: 1, key: 'C', char: 3, modifiers: leftCtrl}, uint32(0)
		return outcome(c.kernel.NewProc("WriteConsoleInputW").Call(uintptr(c.in), uintptr(unsafe.Pointer(&record)), 1, uintptr(unsafe.Pointer(&written))))
	case InputState:
		return c.inputState()
	case CodePage:
		return outcome(c.kernel.NewProc("GetConsoleOutputCP").Call())
	case SetTitle:
		return outcome(c.kernel.NewProc("SetConsoleTitleW").Call(uintptr(unsafe.Pointer(&wide(Title(order.Value))[0]))))
	}
	return 0, syscall.EINVAL
}

// outcome reads the result of a function that returns zero when it fails.
func outcome(result, _ uintptr, err error) (int, error) {
	if uint32(result) == 0 {
		return 0, err
	}
	return int(uint32(result)), nil
}

func (c console) inputState() (state int, err error) {
	const lineInput, echoInput = 0x2, 0x4
	var mode, n uint32
	if err := syscall.GetConsoleMode(c.in, &mode); err != nil {
		return 0, err
	}
	if mode&(lineInput|echoInput) == lineInput {
		state |= Hidden
	}
	// Counting events would not do: the release of Enter stays unread.
	var records [16]keyRecord
	_, err = outcome(c.kernel.NewProc("PeekConsoleInputW").Call(uintptr(c.in), uintptr(unsafe.Pointer(&records)), uintptr(len(records)), uintptr(unsafe.Pointer(&n))))
	for _, record := range records[:n] {
		if record.kind == keyEvent && record.down != 0 && record.char != 0 {
			state |= Unread
		}
	}
	return state, err
}
