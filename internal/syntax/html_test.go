package syntax

import (
	"strings"
	"testing"
)

func TestOnlyElementsThatAreSurelyOpenCount(t *testing.T) {
	for part, want := range map[string]bool{
		"<div>":                  true,
		"<x-y a='>'><p>text</p>": true,
		"<DIV></div>":            false,
		"<li><b></li>":           false,
		"<p><br><img><a/>":       false,
		"<!-- <div> -->":         false,
		"<script>'<b>'</script>": false,
	} {
		if got := hasOpenTags(strings.Repeat(part, 10), 9); got != want {
			t.Errorf("%s: got %t", part, got)
		}
	}
}
