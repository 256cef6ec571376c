package reading

import (
	"hash/maphash"
	"slices"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
)

const (
	// maxBlock is the most lines in a block whose repeats are folded.
	maxBlock = 64
	// Repeats are folded if there are minRepeats of them, and they take minFoldBytes.
	minRepeats   = 3
	minFoldBytes = 2 * shortNoteBytes
)

var hashSeed = maphash.MakeSeed()

// A folder takes lines, and puts a note in the place of those that repeat the block of lines
// before them. Its memory grows only with what it keeps.
type folder struct {
	stream logstore.Stream
	kept   pieces
	cost   int // of kept

	// seen has the latest lines since the last note.
	seen []seenLine
	// alike[n] is about the latest lines that each repeat the line n before it.
	alike [maxBlock + 1]struct{ lines, bytes int }
	// open is the fold that is taking lines, if there is one.
	open *fold
	key  []byte // is a buffer
}

// A seenLine is the hash of a line's key, and its counters.
type seenLine struct {
	hash uint64
	counters
}

// A fold is a block of lines and its repeats so far.
type fold struct {
	block pieces
	keys  []string
	// latest has the counters of the latest repeat of each line of the block.
	latest []counters
	// hidden has the repeats before last, which is the latest whole one. begun is the start of the next.
	hidden      api.Omission
	start       logstore.Pos
	last, begun pieces
	// varied says that a line of a whole repeat differs from the block's.
	varied bool
}

func (f *folder) add(line logstore.Line) {
	p := piece{start: line.Start, size: int64(len(line.Text)) + line.Cut}
	if line.Open || line.Cut > 0 { // These are not whole, so nothing shows that they are repeats.
		f.close()
		p.text = string(line.Text)
		if !line.Open {
			p.size++
		}
		f.keep(p)
		return
	}
	p.size++
	var counted counters
	f.key, counted = appendKey(f.key[:0], line.Text)
	if f.open != nil && f.open.goesOnWith(f.key, counted) {
		// Sharing the block's text saves an allocation for each line of a flood.
		p.text = f.open.block[len(f.open.begun)].text
		if string(line.Text) != p.text[:len(p.text)-1] {
			p.text = string(line.Text) + "\n"
		}
		f.open.add(p, counted)
		return
	}
	if f.open != nil {
		f.close()
	}
	p.text = string(line.Text) + "\n"
	f.keep(p)
	f.lookBack(seenLine{maphash.Bytes(hashSeed, f.key), counted}, len(p.text))
}

func (f *folder) keep(ps ...piece) {
	f.kept = append(f.kept, ps...)
	f.cost += pieces(ps).cost()
}

// lookBack compares the line that was just kept with those before it, and begins a fold
// with the shortest block that has repeated enough.
func (f *folder) lookBack(line seenLine, size int) {
	for n := 1; n <= min(maxBlock, len(f.seen)); n++ {
		alike := &f.alike[n]
		if earlier := f.seen[len(f.seen)-n]; earlier.hash != line.hash || !line.follow(earlier.counters) {
			alike.lines, alike.bytes = 0, 0
			continue
		}
		alike.lines++
		alike.bytes += size
		if alike.lines >= minRepeats*n && alike.bytes >= minFoldBytes {
			f.begin(n, alike.lines)
			return
		}
	}
	f.seen = append(f.seen, line)
}

// begin moves the latest lines into a fold of the block before them.
func (f *folder) begin(blockLines, lines int) {
	first := len(f.kept) - lines
	repeats := f.kept[first:]
	f.open = &fold{block: slices.Clone(f.kept[first-blockLines : first]), start: repeats[0].start}
	f.open.hidden = omissionAt(api.OmittedRepeats, f.open.start, f.stream, 0)
	f.open.hidden.Block = blockLines
	for _, p := range f.open.block {
		key, counted := keyOf(p)
		f.open.keys, f.open.latest = append(f.open.keys, string(key)), append(f.open.latest, counted)
	}
	for _, p := range repeats {
		_, counted := keyOf(p)
		f.open.add(p, counted)
	}
	f.kept, f.cost = f.kept[:first], f.cost-repeats.cost()
}

func keyOf(line piece) ([]byte, counters) {
	return appendKey(nil, []byte(line.text[:len(line.text)-1]))
}

// close ends the open fold, if there is one. What follows is not compared with what came before.
func (f *folder) close() {
	f.seen = f.seen[:0]
	clear(f.alike[:])
	open := f.open
	if open == nil {
		return
	}
	f.open = nil
	if !open.varied {
		open.hideLast()
	}
	open.hidden.Varied = open.varied
	f.keep(piece{note: &open.hidden, start: open.start, size: open.hidden.Bytes})
	f.keep(open.last...)
	f.keep(open.begun...)
}

// goesOnWith reports whether a line with this key and these counters is the next of the block.
func (f *fold) goesOnWith(key []byte, counted counters) bool {
	next := len(f.begun)
	return string(key) == f.keys[next] && counted.follow(f.latest[next])
}

func (f *fold) add(p piece, counted counters) {
	f.latest[len(f.begun)] = counted
	f.begun = append(f.begun, p)
	if len(f.begun) < len(f.block) {
		return
	}
	f.varied = f.varied || !slices.EqualFunc(f.begun, f.block, func(a, b piece) bool { return a.text == b.text })
	f.hideLast()
	f.last, f.begun = f.begun, f.last
}

func (f *fold) hideLast() {
	if len(f.last) == 0 {
		return
	}
	f.hidden.Count++
	f.hidden.Lines += int64(len(f.last))
	f.hidden.Bytes += f.last.size()
	f.last = f.last[:0]
}
