package terminal

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"sync"
	"time"
	"unicode/utf8"
)

const maxScreenSide = 1000

// A Screen is the raw side of a terminal session. It is safe for concurrent use.
//
// Writing only scans and copies into a ring. An emulator, which costs more, is created when
// someone needs cells or the cursor, or when the ring is about to lose output that may still show.
type Screen struct {
	mu         sync.Mutex
	cols, rows int
	parser     parser
	settings   settings

	ring      []chunk // The oldest chunk is first, and there is always one.
	partial   bool    // It is set once replaying the ring no longer gives the screen.
	lastJump  int64   // The last sequence that may have moved the cursor up ends here.
	flowStart int64   // Since this position the cursor has never moved up.
	flowRows  int     // Since flowStart it has moved down by at least this many rows.

	// These are when a full-screen program took each screen over: see Takeover.
	altTaken, mainTaken time.Time
	paging              bool // The main screen was taken by a pager, which draws by scrolling.

	resizes     []resize // These are the latest, and the oldest is first.
	resizesFrom int64    // Any before this position have been forgotten.

	emulator *emulator
	snapshot []byte // It repaints the emulator that Close freed.
	fed      int64  // The emulator or the snapshot has had the output up to this position.
	closed   bool
}

// NewScreen returns an empty screen. Each side is brought into the range 1 to 1000.
func NewScreen(cols, rows int) *Screen {
	return &Screen{cols: clampSide(cols), rows: clampSide(rows), ring: make([]chunk, 1)}
}

func clampSide(n int) int { return min(max(n, 1), maxScreenSide) }

// Write takes a program's output and returns the answers to its terminal queries, to be sent to it.
// Viewers get neither the queries nor anything that reaches beyond their window, such as the clipboard.
func (s *Screen) Write(raw []byte) (answers []byte) { return s.write(raw, false) }

// Hide is like Write, but only queries and changes of mode and style take effect.
func (s *Screen) Hide(raw []byte) (answers []byte) { return s.write(raw, true) }

func (s *Screen) write(raw []byte, hide bool) (answers []byte) {
	s.mu.Lock()
	defer s.unlock()
	for len(raw) > 0 {
		if s.parser.idle() && !hide && raw[0] != esc {
			raw = s.addText(raw)
		}
		var kind tokenKind
		var token []byte
		kind, token, raw = s.parser.next(raw)
		switch {
		case kind == tokenNone:
		case kind == tokenCSI && isSGR(token):
			s.add(token)
			s.settings.pen.apply(token)
		case kind == tokenCSI:
			answers = s.addCSI(answers, token, hide)
		case kind == tokenEscape && string(token) == "\x1bZ":
			answers = append(answers, deviceAttributes...)
		case kind == tokenEscape:
			s.addEscape(token, hide)
		case kind == tokenString:
			answers = s.answerString(answers, token)
			if !hide && isHarmlessString(token) {
				s.add(token)
			}
		case hide || token[0] == enquiry:
		default:
			s.add(token)
			if token[0] == '\n' {
				s.scrolled(1)
			}
		}
	}
	return answers
}

func (s *Screen) add(token []byte) { s.reserve(len(token)).append(token) }

// addText adds the prefix of raw that needs no parser, and returns the rest.
func (s *Screen) addText(raw []byte) []byte {
	c := s.reserve(1)
	text := raw[:min(len(raw), chunkSize-len(c.data))]
	n, wraps := PlainLen(text), 0
	if longestRow := utf8.UTFMax * s.cols; n > longestRow && s.settings.isSet(modeWrap) {
		wraps = n / longestRow
	}
	for n < len(text) && (text[n] == '\r' || text[n] == '\b') {
		n += 1 + asciiLinesLen(text[n+1:])
		n += PlainLen(text[n:])
	}
	c.append(text[:n])
	if rows := max(countLines(text[:n]), wraps); rows > 0 {
		s.scrolled(rows)
	}
	return raw[n:]
}

func (s *Screen) addEscape(token []byte, hide bool) {
	if hide && len(token) == 2 && token[1] != '=' && token[1] != '>' {
		return
	}
	s.add(token)
	wasAlt := s.settings.altScreen
	s.settings.applyEscape(token)
	s.noteSequence(tokenEscape, token, wasAlt)
	if string(token) == "\x1bc" {
		s.releaseMain()
		s.replacedFrom(s.last().end() - int64(len(token)))
	}
}

func (s *Screen) addCSI(answers, token []byte, hide bool) []byte {
	c := parseCSI(token)
	if answer, withheld := s.answerCSI(&c); withheld {
		return append(answers, answer...)
	}
	if hide && c.final != 'h' && c.final != 'l' && c.final != 'q' && !c.isSoftReset() {
		return answers
	}
	s.add(token)
	wasAlt := s.settings.altScreen
	s.settings.applyCSI(&c, s.rows)
	s.noteSequence(tokenCSI, token, wasAlt)
	s.noteTakeover(&c)
	if c.plain() && c.final == 'J' && c.params[0] == 2 {
		// The move that goes with clearing comes just before or after it.
		s.last().leavesLine = true
		s.replacedFrom(s.last().end() - maxSequence)
	}
	return answers
}

func (s *Screen) noteSequence(kind tokenKind, token []byte, wasAlt bool) {
	if jumps(kind, token) {
		s.jumped()
	}
	if wasAlt != s.settings.altScreen {
		s.last().switchesScreen = true
	}
}

// Size returns the size in cells.
func (s *Screen) Size() (cols, rows int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cols, s.rows
}

// Modes returns the current modes.
func (s *Screen) Modes() Modes {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Modes{
		AltScreen: s.settings.altScreen, AppCursor: s.settings.isSet(modeAppCursor),
		AppKeypad: s.settings.isSet(modeKeypad), BracketedPaste: s.settings.isSet(modePaste),
	}
}

// Undo returns what takes a terminal that has shown all of this back to its usual modes and style.
func (s *Screen) Undo() []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	undo := s.settings.appendChange(nil, &settings{})
	if s.settings.bottom > 0 && !s.settings.altScreen || s.settings.isSet(modeOrigin) {
		undo = cellPos{1, s.rows}.appendMove(undo) // The cursor has been sent home.
	}
	return undo
}

// Text returns every row of the visible screen without trailing spaces, and the cursor, from 1.
func (s *Screen) Text() (lines []string, col, row int) {
	s.mu.Lock()
	defer s.unlock()
	e := s.catchUp()
	return e.text(), e.cursor.col, e.cursor.row
}

// Since returns up to 64 KiB that a viewer at pos has not seen, and where it is afterwards.
// If pos is negative or not in the ring, repaint is set and data takes a freshly reset terminal of
// this size to the current state. Data never ends inside a character or sequence.
func (s *Screen) Since(pos int64) (data []byte, next int64, repaint bool) {
	return s.since(pos, sameSize)
}

// SinceAnySize is Since for a terminal that may have another size. A repaint of the main screen
// only replays the latest output, and leaves its layout to that terminal.
func (s *Screen) SinceAnySize(pos int64) (data []byte, next int64, repaint bool) {
	return s.since(pos, anySize)
}

// SinceWithResizes is Since for a terminal that takes its size from the data, by the sequences
// in resize.go. It goes through each change of size where the screen did, in a repaint too.
func (s *Screen) SinceWithResizes(pos int64) (data []byte, next int64, repaint bool) {
	return s.since(pos, toldSize)
}

// A viewerSize says how a viewer's terminal gets its size.
type viewerSize int

const (
	sameSize viewerSize = iota
	anySize
	toldSize
)

func (s *Screen) since(pos int64, size viewerSize) (data []byte, next int64, repaint bool) {
	s.mu.Lock()
	defer s.unlock()
	if end := s.last().end(); pos < s.ring[0].pos || pos > end || size == toldSize && pos < s.resizesFrom {
		return s.repaint(pos < 0, size), end, true
	}
	i := sort.Search(len(s.ring), func(i int) bool { return s.ring[i].pos > pos }) - 1
	data = slices.Clone(s.ring[i].data[pos-s.ring[i].pos:])
	if i+1 < len(s.ring) {
		data = append(data, s.ring[i+1].data...)
	}
	next = pos + int64(len(data))
	if size == toldSize {
		data = s.withRedraws(data, pos)
	}
	return data, next, false
}

// repaint replays the ring, so that the viewer's own terminal builds its scrollback, and then draws
// the screen over that. A viewer that could not keep up gets a short replay.
func (s *Screen) repaint(wholeRing bool, size viewerSize) (b []byte) {
	first := 0
	if !wholeRing {
		first = max(len(s.ring)-2, 0)
	}
	exact := !s.partial && first == 0
	if size == toldSize {
		exact = s.ring[first].pos == 0 && s.resizesFrom == 0 // It gets all that a viewer from the start got.
		cols, rows := s.sizeAt(s.ring[first].pos)
		b = fmt.Appendf(b, sizeSequence, cols, rows)
	}
	current := &settings{}
	for i := first; i < len(s.ring); i++ {
		c := &s.ring[i]
		if !exact && c.settings.altScreen && !c.switchesScreen && !c.resizes {
			continue
		}
		if *current != c.settings {
			b = current.appendChange(b, &c.settings)
		}
		data := c.data
		if size == toldSize {
			data = s.withRedraws(data, c.pos)
		}
		b, current = appendWithoutBells(b, data), &s.settings
		if i+1 < len(s.ring) {
			current = &s.ring[i+1].settings
		}
	}
	if exact || size == anySize && !s.settings.altScreen {
		return b
	}
	b = append(current.appendChange(b, &settings{}), "\x1b[r"...)
	return s.catchUp().appendPaint(b)
}

func appendWithoutBells(b, data []byte) []byte {
	if bytes.IndexByte(data, '\a') < 0 {
		return append(b, data...)
	}
	var p parser
	for len(data) > 0 {
		var token []byte
		_, token, data = p.next(data)
		if string(token) != "\a" {
			b = append(b, token...)
		}
	}
	return b
}

// Close frees the emulator. The other methods keep working, and free it again after use.
func (s *Screen) Close() {
	s.mu.Lock()
	defer s.unlock()
	s.closed = true
}

func (s *Screen) unlock() {
	defer s.mu.Unlock()
	if s.closed && s.emulator != nil {
		s.snapshot, s.emulator = s.emulator.appendPaint(nil), nil
	}
}
