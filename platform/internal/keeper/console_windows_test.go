package keeper

import (
	"slices"
	"testing"
)

func TestOrdersKeepTheFirstReleasesNumbers(t *testing.T) {
	got := []Kind{RaiseCtrlC, TypeCtrlC, InputState, CodePage, SetTitle}
	if want := []Kind{5, 6, 7, 8, 9}; !slices.Equal(got, want) {
		t.Errorf("the orders are %v, want %v", got, want)
	}
}
