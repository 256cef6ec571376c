package diff

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/syntax"
)

const (
	// minLikeness is the least likeness of two versions of one declaration.
	minLikeness = 0.6
	// maxLineDifference is by how many lines their lengths may differ.
	maxLineDifference = 2
	// maxTokens is how much of a body is compared.
	maxTokens = 1000
)

var tokenSeed = maphash.MakeSeed()

// likeness is the share, from 0 to 1, of pairs of adjacent tokens that two bodies have in
// common. Single tokens would not do: unrelated code shares its keywords and brackets.
func likeness(a, b *declaration) float64 {
	if max(a.lineCount()-b.lineCount(), b.lineCount()-a.lineCount()) > maxLineDifference {
		return 0
	}
	left, right := a.bodyTokenPairs(), b.bodyTokenPairs()
	total, shared := len(left)+len(right), 0
	for len(left) > 0 && len(right) > 0 {
		switch {
		case left[0] < right[0]:
			left = left[1:]
		case left[0] > right[0]:
			right = right[1:]
		default:
			left, right = left[1:], right[1:]
			shared += 2
		}
	}
	return float64(shared) / float64(max(total, 1))
}

// bodyTokenPairs returns the sorted hashes of each token of the body with the one before
// it. A body of one token has only that. The declaration's own name counts as the same
// token in every declaration, so that a recursive function is like itself when renamed.
func (d *declaration) bodyTokenPairs() []uint64 {
	if d.tokenPairs != nil {
		return d.tokenPairs
	}
	var tokens []string
	for node := range d.body.Walk() {
		if len(tokens) == maxTokens {
			break
		}
		if !node.Leaf() {
			continue
		}
		if token := node.Text(); token == d.name {
			tokens = append(tokens, "")
		} else {
			tokens = append(tokens, token)
		}
	}
	if len(tokens) < 2 {
		tokens = append(tokens, "")
	}
	d.tokenPairs = make([]uint64, len(tokens)-1)
	for i := range d.tokenPairs {
		d.tokenPairs[i] = maphash.Comparable(tokenSeed, [2]string{tokens[i], tokens[i+1]})
	}
	slices.Sort(d.tokenPairs)
	return d.tokenPairs
}

// textWithoutName returns the text with a NUL wherever the declaration's own name is a whole word.
func (d *declaration) textWithoutName() string {
	text := d.comparedText()
	if d.name == "" {
		return text
	}
	var result strings.Builder
	for from := 0; ; {
		found := strings.Index(text[from:], d.name)
		if found < 0 {
			return result.String() + text[from:]
		}
		start := from + found
		end := start + len(d.name)
		if isWordByte(text, start-1) || isWordByte(text, end) {
			result.WriteString(text[from:end])
		} else {
			result.WriteString(text[from:start])
			result.WriteByte(0)
		}
		from = end
	}
}

// isWordByte reports whether text has a byte at index that can be part of a name.
func isWordByte(text string, index int) bool {
	return index >= 0 && index < len(text) && syntax.IsWordByte(text[index])
}
