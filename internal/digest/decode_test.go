package digest

import (
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestDecode(t *testing.T) {
	check := func(name, data, want string) {
		got, err := io.ReadAll(Decode(iotest.OneByteReader(strings.NewReader(data))))
		if err != nil || string(got) != want {
			t.Errorf("%s: got %.60q, %v; want %.60q", name, got, err, want)
		}
	}
	for _, text := range []string{"", "ok\n", strings.Repeat("a.c:1: error: ‘é’ 💥 ошибка\r\n", 300)} {
		check("UTF-8", text, text)
		check("UTF-8 with a mark", "\ufeff"+text, text)
		check("UTF-16LE", inUTF16("\ufeff"+text, binary.LittleEndian), text)
		check("UTF-16BE", inUTF16("\ufeff"+text, binary.BigEndian), text)
	}
	for _, raw := range []string{"x", "o\x00k\x00\n\x00", "one\x00two\x00three\x00", "caf\xe9", "\x00\x00\x00\x00error: no"} {
		check("other bytes", raw, raw)
	}
	check("cut short", inUTF16("\ufeffok", binary.LittleEndian)+"x", "ok\ufffd")
}

func TestDecodePassesOnErrors(t *testing.T) {
	broken := errors.New("broken")
	got, err := io.ReadAll(Decode(io.MultiReader(strings.NewReader("so far"), iotest.ErrReader(broken))))
	if string(got) != "so far" || !errors.Is(err, broken) {
		t.Errorf("got %q, %v", got, err)
	}
}
