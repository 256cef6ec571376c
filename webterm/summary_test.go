package webterm

import (
	"net/netip"
	"slices"
	"testing"
)

func TestPortsHaveTheHostOfTheirAddress(t *testing.T) {
	var addresses []netip.AddrPort
	for _, text := range []string{"0.0.0.0:1", "[::]:2", "127.0.0.1:3", "[::1]:3", "127.0.0.2:4", "[::1]:5", "192.0.2.5:6", "[2001:db8::5]:7"} {
		addresses = append(addresses, netip.MustParseAddrPort(text))
	}
	want := []port{{1, "localhost"}, {2, "localhost"}, {3, "127.0.0.1"}, {4, "127.0.0.2"}, {5, "[::1]"}, {6, "192.0.2.5"}, {7, "[2001:db8::5]"}}
	if got := portsOf(addresses); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestALongQuestionLosesItsStart(t *testing.T) {
	for text, want := range map[string]string{"消す? [y/N]": "消す? [y/N]", "全部を消す? [y/N]": "…す? [y/N]"} {
		if got := endOf(text, 9); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
