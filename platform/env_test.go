package platform_test

import (
	"runtime"
	"testing"

	"github.com/paddock/paddock/platform"
)

func TestMatchVariable(t *testing.T) {
	for name, want := range map[string]bool{
		"SHOP_TOKEN": true, "_TOKEN": true, "SHOP_TOKENS": false, "Shop_Token": runtime.GOOS == "windows",
	} {
		if got := platform.MatchVariable("*_TOKEN", name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
