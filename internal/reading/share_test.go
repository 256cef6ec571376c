package reading

import (
	"slices"
	"testing"
)

func TestShare(t *testing.T) {
	note := func(leftOut int) int { return min(leftOut, 1)*100 + 7*leftOut }
	short, long := Need{Status: 40, Text: 20}, Need{Status: 90, Text: 16000}
	for name, c := range map[string]struct {
		budget             int
		needs              []Need
		fitting, textBytes int
	}{
		"long ones share equally":         {16000, []Need{long, long}, 2, 7910},
		"a short one leaves its room":     {16000, []Need{short, long}, 2, 15850},
		"200 short ones all fit":          {16000, slices.Repeat([]Need{short}, 200), 200, minShare},
		"200 long ones take turns":        {16000, slices.Repeat([]Need{long}, 200), 18, 722},
		"the first always fits":           {500, []Need{long, short}, 1, minShare},
		"no note is needed for the whole": {180, []Need{short, short, short}, 3, minShare},
	} {
		fitting, textBytes := Share(c.budget, c.needs, note)
		if fitting != c.fitting || (textBytes != c.textBytes && slices.Contains(c.needs, long)) || textBytes < short.Text {
			t.Errorf("%s: %d fit with %d bytes, want %d with %d", name, fitting, textBytes, c.fitting, c.textBytes)
		}
	}
}
