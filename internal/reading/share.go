package reading

// minShare is the least room for the text of a block that has to be shortened. It holds a
// few lines, or one long match, and the notes on the rest.
const minShare = matchBytes + noteBytes/2

// A Need is the room that one session's block would take in a reply, in bytes.
type Need struct{ Status, Text int }

// Share divides a budget among blocks. It returns how many of them fit, counted from the
// first, and the most text that each of those may have. Short texts stay whole, and long ones
// share the rest equally. The first block always fits. noteSize gives the room that it takes
// to say that so many blocks were left out.
func Share(budget int, needs []Need, noteSize func(leftOut int) int) (fitting, textBytes int) {
	least := 0
	for i, need := range needs {
		least += need.Status + min(need.Text, minShare)
		if i == 0 || least+noteSize(len(needs)-i-1) <= budget {
			fitting = i + 1
		}
	}
	budget -= noteSize(len(needs) - fitting)
	var sizes []int64
	for _, need := range needs[:fitting] {
		budget -= need.Status
		sizes = append(sizes, int64(need.Text))
	}
	return fitting, max(minShare, int(fairShare(int64(budget), sizes)))
}

// MayBeShortened reports whether Share can give a block less room than a text of this size takes.
func MayBeShortened(textBytes int) bool { return textBytes > minShare }
