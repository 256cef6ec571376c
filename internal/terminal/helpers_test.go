package terminal

import "fmt"

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T comparable](t fataler, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %.600q\nwant %.600q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}
