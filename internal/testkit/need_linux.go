package testkit

import "testing"

// skipUnavailable does nothing: .ci/install provides every program.
func skipUnavailable(testing.TB, string) {}

func localName(program string) string { return program }
