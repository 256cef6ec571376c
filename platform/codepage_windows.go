package platform

import (
	"bytes"
	"slices"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/sys/windows"
)

const codePageUTF8 = 65001

// withPythonUTF8 makes Python write UTF-8 to a pipe, unless env has chosen its encoding.
// Python would use the system's ANSI page, whatever the console's is.
//
// UTF-8 mode also changes the default of open(). PYTHONIOENCODING would not, but under it a
// child writes UTF-8 while the parent that captures its output still reads the ANSI page.
func withPythonUTF8(env []string) []string {
	if Getenv(env, "PYTHONIOENCODING") != "" {
		return env
	}
	return append([]string{"PYTHONUTF8=1"}, env...) // It comes first, so a value in env outranks it.
}

var isDBCSLeadByte = sync.OnceValue(func() *windows.LazyProc {
	return windows.NewLazySystemDLL("kernel32.dll").NewProc("IsDBCSLeadByteEx")
})

// A decoder makes UTF-8 of piped output, which is in the code page of the tree's console.
//
// The keeper sets that page to UTF-8, the only one on which programs can agree: cmd and
// PowerShell follow the console, while Node, Go and Git write UTF-8 regardless. The
// page is another only after a command such as chcp.
type decoder struct {
	consolePage func() uint32
	held        []byte // This is the first byte of a pair that the next read completes.
}

func (d *decoder) Feed(p []byte) []byte {
	if len(d.held) > 0 {
		p, d.held = append(d.held, p...), nil
	}
	// ASCII is the same in every page, which spares most reads a question to the keeper.
	if !slices.ContainsFunc(p, func(b byte) bool { return b >= utf8.RuneSelf }) {
		return p
	}
	page := d.consolePage()
	if page == codePageUTF8 {
		return p
	}
	whole := wholeCharacters(page, p)
	d.held = bytes.Clone(p[whole:])
	return decode(page, p[:whole])
}

func (d *decoder) Finish() []byte {
	if len(d.held) == 0 {
		return nil
	}
	return []byte(string(utf8.RuneError))
}

// wholeCharacters returns the length of text without a last byte that begins a pair. The
// second of a pair can look like a first, so it is an odd run of such bytes that ends in one.
func wholeCharacters(page uint32, text []byte) int {
	run := 0
	for run < len(text) && succeeded(isDBCSLeadByte().Call(uintptr(page), uintptr(text[len(text)-1-run]))) {
		run++
	}
	return len(text) - run%2
}

func decode(page uint32, text []byte) []byte {
	if len(text) == 0 {
		return nil
	}
	wide := make([]uint16, len(text))
	// It cannot fail: a console takes only installed pages, and no byte gives two units.
	n, _ := windows.MultiByteToWideChar(page, 0, &text[0], int32(len(text)), &wide[0], int32(len(wide)))
	return []byte(string(utf16.Decode(wide[:n])))
}
