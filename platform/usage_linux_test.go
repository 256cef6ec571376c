package platform

import "testing"

func TestParseKernelAddress(t *testing.T) {
	for text, want := range map[string]string{
		"0200007F": "127.0.0.2", "00000000": "0.0.0.0", "050200C0": "192.0.2.5",
		"00000000000000000000000000000000": "::",
		"00000000000000000000000001000000": "::1",
		"0000000000000000FFFF00000100007F": "127.0.0.1",
		"B80D0120000000000000000005000000": "2001:db8::5",
	} {
		if got := parseKernelAddress(text).String(); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
