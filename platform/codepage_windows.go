package platform

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/sys/windows"
)

const codePageUTF8 = 65001

// A decoder makes piped output UTF-8. Programs disagree on its encoding, even
// within one pipe, so each line that is not UTF-8 already is taken to be in the
// console's code page or, if that is UTF-8, in the system's ANSI one.
type decoder struct {
	consolePage func() uint32
	held        []byte // This is the start of a character that the next read completes.
}

func (d *decoder) Feed(p []byte) []byte {
	if len(d.held) > 0 {
		p = append(d.held, p...)
	}
	whole := p
	for i := max(len(p)-utf8.UTFMax+1, 0); i < len(p); i++ {
		if !utf8.FullRune(p[i:]) && utf8.Valid(p[bytes.LastIndexByte(p, '\n')+1:i]) {
			whole = p[:i]
			break
		}
	}
	d.held = bytes.Clone(p[len(whole):])
	if utf8.Valid(whole) {
		return whole
	}
	var out []byte
	page := d.page()
	for line := range bytes.Lines(whole) {
		if utf8.Valid(line) {
			out = append(out, line...)
			continue
		}
		const strict = 0x8 // MB_ERR_INVALID_CHARS
		// The last byte may be the first of a pair.
		if n := len(line) - 1; line[n] >= 0x80 && decode(page, strict, line) == nil && decode(page, strict, line[:n]) != nil {
			line, d.held = line[:n], []byte{line[n]}
		}
		out = append(out, decode(page, 0, line)...)
	}
	return out
}

func (d *decoder) Finish() []byte {
	if len(d.held) == 0 {
		return nil
	}
	return decode(d.page(), 0, d.held)
}

func (d *decoder) page() uint32 {
	if page := d.consolePage(); page != 0 && page != codePageUTF8 {
		return page
	}
	return windows.GetACP()
}

// decode returns nil if text is not valid in the code page.
func decode(page, flags uint32, text []byte) []byte {
	if len(text) == 0 {
		return []byte{}
	}
	wide := make([]uint16, len(text))
	n, err := windows.MultiByteToWideChar(page, flags, &text[0], int32(len(text)), &wide[0], int32(len(wide)))
	if err != nil {
		return nil
	}
	return []byte(string(utf16.Decode(wide[:n])))
}
