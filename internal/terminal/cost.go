package terminal

// Work is counted in bytes that are measured for their width. Searching and copying are cheaper.
const (
	searchedPerUnit = 8
	copiedPerUnit   = 128

	// workPerByte is the work that each byte of output pays for. It is enough for a
	// program that redraws a full screen without a pause.
	workPerByte = 48
	// maxOwed is how much work may be done ahead of that.
	maxOwed = 16 * MaxEditable
	// freshPageWork is how much of that is left when the text has had to become final.
	freshPageWork = 4 << 10
)

// An editCost keeps the work of editing a Text in proportion to the output. No index can
// make every mix of moves and edits on lines of 64 KiB cheap, so a Cleaner makes the text
// final when too much is owed. The count does not depend on how the output is split.
type editCost struct {
	owed  int
	total int64 // This is all the work so far.
}

func (c *editCost) earn(bytes int) { c.owed = max(c.owed-bytes*workPerByte, 0) }

func (c *editCost) charge(work int) {
	c.owed += work
	c.total += int64(work)
}

func (c *editCost) chargeSearch(bytes int) { c.charge(1 + bytes/searchedPerUnit) }

func (c *editCost) chargeCopy(bytes int) { c.charge(bytes / copiedPerUnit) }
