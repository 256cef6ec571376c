package syntax

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// selfEndingTags are the elements that the HTML grammar can end without an end tag.
var selfEndingTags = strings.Fields(`area base basefont bgsound br col command embed frame hr image img input isindex
	keygen link menuitem meta nextid param source track wbr colgroup dd dt li optgroup p rb rp rt td th tr`)

// hasOpenTags reports whether more than limit elements are surely open at some point of a page.
// The grammar would take seconds to find that out. Where in doubt, an element counts as closed.
func hasOpenTags(page string, limit int) bool {
	var open []string
	depth := 0 // of those that need an end tag
	for tokens := html.NewTokenizer(strings.NewReader(page)); depth <= limit; {
		kind := tokens.Next()
		name, _ := tokens.TagName()
		switch kind {
		case html.ErrorToken:
			return false
		case html.StartTagToken:
			open = append(open, string(name))
			if !slices.Contains(selfEndingTags, string(name)) {
				depth++
			}
		case html.EndTagToken:
			for closed := ""; len(open) > 0 && closed != string(name); open = open[:len(open)-1] {
				closed = open[len(open)-1]
				if !slices.Contains(selfEndingTags, closed) {
					depth--
				}
			}
		default: // Text, comments and tags such as <a/> leave the depth as it is.
		}
	}
	return true
}
