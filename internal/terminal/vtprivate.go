package terminal

import (
	"reflect"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// This file holds every access to x/vt's private fields, for three things that its API
// does not offer. If an upgrade moves a field, the emulator goes on without it and a test
// in vtprivate_test.go fails.

// privateField returns the address of a field, or nil if term has none of that name and type.
func privateField[T any](term *vt.Emulator, name string) *T {
	field := reflect.ValueOf(term).Elem().FieldByName(name)
	if !field.IsValid() || field.Type() != reflect.TypeFor[T]() {
		return nil
	}
	return (*T)(field.Addr().UnsafePointer())
}

// pendingWrapOf returns term's flag that the next character goes to a new row. x/vt gets it
// wrong after wide characters and some cursor moves, so the emulator corrects it.
func pendingWrapOf(term *vt.Emulator) *bool {
	if flag := privateField[bool](term, "atPhantom"); flag != nil {
		return flag
	}
	return new(bool)
}

// dropUnusedMemory frees term's 4 MiB buffer for escape strings, which it is never sent,
// and turns off the scrollback of both its screens, which nothing reads.
func dropUnusedMemory(term *vt.Emulator) {
	if parser := privateField[*ansi.Parser](term, "parser"); parser != nil {
		(*parser).SetDataSize(64)
	}
	if screens := privateField[[2]vt.Screen](term, "scrs"); screens != nil {
		screens[0].SetScrollback(nil)
		screens[1].SetScrollback(nil)
	}
}
