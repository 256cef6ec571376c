package problem

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestQualify(t *testing.T) {
	busy := Errorf("session %s is busy", Session("abc"))
	for _, c := range []struct {
		err  error
		want string
	}{
		{io.EOF, "EOF"},
		{busy, "session far:abc is busy"},
		{Errorf("%q, not %s, after %d%%", Session("abc"), "abc", 5), `"far:abc", not abc, after 5%`},
		{Errorf("live: %s", Sessions{{"a, b", ""}, {"c", "make"}}), "live: far:a, b, far:c (make)"},
		{Errorf("%s: %w", Session("x"), Errorf("then: %w", busy)), "far:x: then: session far:abc is busy"},
		{Errorf("outer: %w", fmt.Errorf("abc: %w; wait", busy)), "outer: abc: session far:abc is busy; wait"},
		{errors.Join(busy, io.EOF, busy), "session far:abc is busy\nEOF\nsession far:abc is busy"},
	} {
		if got := Qualify(c.err, func(id string) string { return "far:" + id }); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
		if want := strings.ReplaceAll(c.want, "far:", ""); c.err.Error() != want {
			t.Errorf("the plain message is %q, want %q", c.err, want)
		}
	}
}

func TestErrorfWraps(t *testing.T) {
	err := Errorf("%s: %w and %w", Session("abc"), io.EOF, io.ErrClosedPipe)
	if !errors.Is(err, io.EOF) || !errors.Is(err, io.ErrClosedPipe) || errors.Is(err, io.ErrShortWrite) {
		t.Errorf("%v wraps the wrong errors", err)
	}
}
