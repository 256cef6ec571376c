package terminal

import (
	"reflect"
	"testing"

	"github.com/charmbracelet/x/vt"
)

func TestEmulatorReachesWhatVTHides(t *testing.T) {
	e := newEmulator(2, 2)
	e.sendString("ab")
	equal(t, "pending wrap", *e.pendingWrap, true)
	*e.pendingWrap = false
	e.sendString("c")
	equal(t, "row after the wrap was called off", e.text()[0], "ac")

	equal(t, "scrollback", e.term.Scrollback() == nil, true)
	screens := privateField[[2]vt.Screen](e.term, "scrs")
	equal(t, "alternate scrollback", screens != nil && screens[1].Scrollback() == nil, true)
	equal(t, "string buffer", reflect.ValueOf(e.term).Elem().FieldByName("parser").Elem().FieldByName("data").Cap(), 64)
}

func TestMovedPrivateFieldIsLeftAlone(t *testing.T) {
	term := newEmulator(2, 2).term
	equal(t, "another name", privateField[bool](term, "missing"), nil)
	equal(t, "another type", privateField[int](term, "atPhantom"), nil)
}
