package conversation

import (
	"strings"
	"testing"
)

const testOpening, testClosing = "\x1b]7717;nonce;", "\a"

// scanned shows the text with each mark in angle brackets.
func scanned(data []byte, size int) string {
	s := scanner{opening: []byte(testOpening), closing: []byte(testClosing)}
	var out strings.Builder
	for len(data) > 0 {
		n := min(size, len(data))
		s.scan(data[:n], func(p []byte) { out.Write(p) }, func(message string) { out.WriteString("<" + message + ">") })
		data = data[n:]
	}
	return out.String() + string(s.held)
}

func TestScanner(t *testing.T) {
	foreign := "\x1b]133;D;0\a\x1b]7717;other;E;0\a"
	long := strings.Repeat("x", maxMark)
	for input, want := range map[string]string{
		"a" + testOpening + "T\ab\x1b[0m" + testOpening + "E;1;/a;b\a": "a<T>b\x1b[0m<E;1;/a;b>",
		foreign:                         foreign,
		"\x1b" + testOpening + "P\a":    "\x1b<P>",
		testOpening + long + "\a after": long + "\a after",
	} {
		for _, size := range []int{1, 2, 7, len(input)} {
			if got := scanned([]byte(input), size); got != want {
				t.Errorf("%.60q in pieces of %d: got %.60q", input, size, got)
			}
		}
	}
}

func FuzzMarks(f *testing.F) {
	f.Add([]byte("a"+testOpening+"E;0;/\ab"+testOpening+testOpening+"\a\x1b]77"), uint8(3))
	f.Fuzz(func(t *testing.T, data []byte, size uint8) {
		if whole, split := scanned(data, len(data)), scanned(data, int(size)+1); whole != split {
			t.Fatalf("whole %q, split %q", whole, split)
		}
	})
}
