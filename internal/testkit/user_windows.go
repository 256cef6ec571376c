package testkit

import (
	"strings"
	"testing"

	"golang.org/x/sys/windows"
)

// Quote makes argv into text for cmd. No word may hold a quote or a percent sign.
func Quote(argv []string) string { return `"` + strings.Join(argv, `" "`) + `"` }

// A child inherits only the handles that it is given.
func holdForks() (release func()) { return func() {} }

// SkipUnderWine skips a test that only real Windows can run.
func SkipUnderWine(t testing.TB, why string) {
	t.Helper()
	if underWine() {
		t.Skip("under Wine " + why)
	}
}

// OnlyUnderWine skips a test that may run only on a Windows that is thrown away.
func OnlyUnderWine(t testing.TB, why string) {
	t.Helper()
	if !underWine() {
		t.Skip("outside Wine " + why)
	}
}

func underWine() bool {
	return windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil
}
