package conceal

import (
	"bytes"
	"slices"

	"github.com/charmbracelet/x/ansi"
)

// A Stream is one of the two outputs of a program.
type Stream uint8

// The streams. All that a program prints on a terminal is Stdout.
const (
	Stdout Stream = iota
	Stderr
	bothStreams
)

// maxHeld is how many bytes that are no part of a secret may queue up behind one.
const maxHeld = 16 << 10

// A cell is one byte of output that is held back.
type cell struct {
	at position
	// secret is where the secret began that the byte is a part of, or 0.
	secret position
	b      byte
	stream Stream
	kind   kind
}

type kind uint8

const (
	text     kind = iota
	style         // a byte of a sequence such as a colour
	question      // a byte of a sequence that may need an answer
	advance       // a byte of a move to the right, which inside a secret is a part of its wrap
	move          // a byte of any other sequence that moves the cursor or erases
	control       // any other byte that is not shown
)

// A Filter conceals the secrets of a Set in the output of one program. It finds one
// within either stream, and also one that begins on one stream and ends on the other.
// Output without a secret is passed on unchanged.
//
// What may be the start of a secret is held back, with all that follows it, until
// more output decides, or until Pause or Flush. Neither of those makes the Filter
// forget: if the rest of the secret does come, that is concealed, and Marker is
// printed over what has been shown if the cursor is still behind it.
//
// A Filter is not safe for concurrent use.
type Filter struct {
	set   *Set
	write func(Stream, []byte)
	trie  *trie // is the one that the matchers' nodes belong to

	at          position  // is that of the latest byte
	sequences   [2][]byte // holds each stream's unfinished escape sequence
	matchers    [2]matcher
	overstrikes [2]overstrike
	// mixed follows both streams together, while what is in doubt began before switched.
	mixed      matcher
	stream     Stream   // is that of the latest write
	switched   position // is the last position before that stream took over
	echo       echo
	editedEcho echo
	repaint    repaint

	held []cell
	// overdue is the length of held at which it is next relieved.
	overdue int
	// shown holds the latest text that was passed on, if the cursor is right behind it.
	shown []cell
	// concealed is the position of the latest byte that Marker stands for.
	concealed position
	out       []byte // is passed on in one piece, as outStream
	outStream Stream
}

// NewFilter returns a Filter that passes output on to write, which must not keep it.
func NewFilter(set *Set, write func(Stream, []byte)) *Filter {
	return &Filter{set: set, write: write, overdue: maxHeld}
}

// Write takes raw output. A secret, a sequence or a character may be split between calls.
func (f *Filter) Write(stream Stream, p []byte) {
	if !f.followSet() {
		f.write(stream, p)
		return
	}
	f.switchTo(stream)
	// A backspace can make a secret of text that looks harmless, also in the next write.
	hasBackspace := bytes.IndexByte(p, '\b') >= 0
	for len(p) > 0 {
		if !hasBackspace && len(p) > lookAhead && f.idle() {
			f.overstrikes[stream].reset()
			f.release(holdAll)
			if len(f.held) == 0 {
				p = p[f.passHarmless(p[:len(p)-lookAhead]):]
			}
		}
		if len(p) > 0 {
			f.take(p[0])
			p = p[1:]
		}
		if len(f.held) >= f.overdue {
			f.relieve()
		}
	}
	f.release(holdLikely)
	f.writeOut()
}

// Holding reports whether output is held back, and if so gives a number that stays
// the same for as long as the oldest of it does.
func (f *Filter) Holding() (oldest int64, holding bool) {
	if len(f.held) == 0 {
		return 0, false
	}
	return int64(f.held[0].at), true
}

// Pause passes on what is held back, unless it is more than half of a secret or more
// than eight bytes of one. That stays, but no longer holds up the other stream or a
// question to the terminal.
func (f *Filter) Pause() {
	f.judgeRun(f.at + 1)
	doubts := f.doubts(holdRevealing)
	f.releaseUnless(func(c cell) bool { return c.at >= doubts[c.stream] && c.kind != question })
	f.writeOut()
}

// Seal is Flush for a reader that then forgets any unfinished escape sequence.
func (f *Filter) Seal() {
	f.endSequence(Stdout)
	f.endSequence(Stderr)
	f.Flush()
}

// Flush passes on all that is held back, except an unfinished escape sequence. It is
// for the end of a command, after which the cursor may be anywhere.
func (f *Filter) Flush() {
	f.judgeRun(f.at + 1)
	f.repaint.end()
	f.matchers[Stdout].endLine()
	f.matchers[Stderr].endLine()
	f.mixed.endLine()
	f.releaseUnless(func(cell) bool { return false })
	f.writeOut()
	f.held, f.shown, f.out = nil, nil, nil
}

// followSet takes up any change of the secrets, and reports whether there are any.
func (f *Filter) followSet() bool {
	if t := f.set.trie.Load(); t != f.trie {
		f.trie = t
		for _, m := range []*matcher{&f.matchers[Stdout], &f.matchers[Stderr], &f.mixed} {
			m.moveTo(t)
		}
		f.overstrikes = [2]overstrike{}
	}
	return f.trie != nil
}

func (f *Filter) switchTo(stream Stream) {
	if stream == f.stream {
		return
	}
	if f.mixed.idle() {
		f.mixed = f.matchers[f.stream].clone()
	}
	f.stream, f.switched = stream, f.at
}

// idle reports whether nothing on the current stream has been begun.
func (f *Filter) idle() bool {
	return f.matchers[f.stream].idle() && f.mixed.idle() && len(f.sequences[f.stream]) == 0 &&
		len(f.echo.expected) == 0 && len(f.editedEcho.expected) == 0 && !f.repaint.active()
}

// passHarmless passes on the start of p that needs no close look, and returns its length.
func (f *Filter) passHarmless(p []byte) int {
	n := f.trie.harmlessLength(p)
	if n == 0 {
		return 0
	}
	f.emit(f.stream, p[:n]...)
	f.at += position(n)
	f.shown = f.shown[:0]
	return n
}

// take adds a byte of the current stream to what is held, and looks for a secret.
func (f *Filter) take(b byte) {
	stream := f.stream
	if sequence := f.sequences[stream]; len(sequence) > 0 {
		belongs, over := extendSequence(sequence, b)
		if belongs {
			f.sequences[stream] = append(sequence, b)
		}
		if over {
			f.endSequence(stream)
		}
		if belongs {
			return
		}
	}
	switch {
	case b == esc:
		f.sequences[stream] = append(f.sequences[stream], b)
	case isInvisible(b):
		f.hold(stream, control, b)
	default:
		f.match(f.hold(stream, text, b))
	}
}

func (f *Filter) hold(stream Stream, kind kind, b byte) cell {
	f.at++
	c := cell{at: f.at, b: b, stream: stream, kind: kind}
	f.held = append(f.held, c)
	return c
}

// endSequence moves a stream's escape sequence to what is held.
func (f *Filter) endSequence(stream Stream) {
	sequence := f.sequences[stream]
	kind := control
	switch {
	case isAdvance(sequence):
		kind = advance
	case isMove(sequence):
		kind = move
	case isStyle(sequence):
		kind = style
	case mayAsk(sequence):
		kind = question
	}
	if kind == move || (kind == control && len(sequence) > 0) {
		// A line editor that paints the line again for each key shows every start of it.
		f.mark(f.echo.unfinished(), stream)
	}
	if isString(sequence) {
		sequence = append(sequence[:2], f.set.Replace(string(sequence[2:]))...)
	}
	for _, b := range sequence {
		f.hold(stream, kind, b)
	}
	if kind == move || kind == advance {
		f.followMove(f.at + 1)
	} else if string(sequence) == enterAltScreen {
		f.judgeRun(f.at + 1)
		f.repaint.end()
	}
	f.sequences[stream] = sequence[:0]
}

func (f *Filter) match(c cell) {
	f.mark(f.matchers[c.stream].step(f.trie, c), c.stream)
	f.mark(f.overstrikes[c.stream].step(f.trie, c), c.stream)
	f.followText(c)
	if f.mixed.idle() {
		return
	}
	f.mark(f.mixed.step(f.trie, c), bothStreams)
	if f.mixed.doubt(holdAll) > f.switched {
		f.mixed = matcher{}
	}
}

// mark notes that the held text of a stream is a secret from a position on.
func (f *Filter) mark(from position, stream Stream) {
	for i := len(f.held) - 1; i >= 0 && f.held[i].at >= from; i-- {
		c := &f.held[i]
		if (c.kind != text && c.kind != advance) || (stream != bothStreams && c.stream != stream) {
			continue
		}
		if c.secret == 0 || c.secret > from {
			c.secret = from
		} else if stream != bothStreams {
			return // An overlapping secret has marked the rest.
		}
	}
}

// doubts returns, for each stream, the position from which it is to be held back.
func (f *Filter) doubts(p patience) [2]position {
	mixed := f.mixed.doubt(p)
	return [2]position{
		Stdout: min(mixed, f.matchers[Stdout].doubt(p), f.overstrikes[Stdout].doubt(p), f.echo.doubt(p), f.editedEcho.doubt(p), f.repaint.doubt()),
		Stderr: min(mixed, f.matchers[Stderr].doubt(p), f.overstrikes[Stderr].doubt(p)),
	}
}

// release passes on all that comes before the first byte in doubt.
func (f *Filter) release(p patience) {
	if len(f.held) == 0 {
		return
	}
	doubts := f.doubts(p)
	n := 0
	for ; n < len(f.held) && f.held[n].at < doubts[f.held[n].stream]; n++ {
		f.pass(f.held[n])
	}
	if n > 0 {
		f.held = slices.Delete(f.held, 0, n)
	}
}

// relieve bounds what is held, by letting everything else overtake the text in doubt.
func (f *Filter) relieve() {
	f.judgeRun(f.at + 1)
	f.release(holdAll)
	if len(f.held) >= maxHeld/2 {
		doubts := f.doubts(holdAll)
		f.releaseUnless(func(c cell) bool { return c.kind == text && c.at >= doubts[c.stream] })
	}
	f.overdue = 2*len(f.held) + maxHeld
}

func (f *Filter) releaseUnless(keep func(cell) bool) {
	kept := f.held[:0]
	for _, c := range f.held {
		if keep(c) {
			kept = append(kept, c)
		} else {
			f.pass(c)
		}
	}
	f.held = kept
}

// pass passes on a byte, or Marker if it is the first of a secret.
func (f *Filter) pass(c cell) {
	if len(f.shown) > 0 && f.shown[0].stream != c.stream {
		f.shown = f.shown[:0]
	}
	switch {
	case c.secret != 0:
		if c.secret > f.concealed {
			f.emit(c.stream, f.backTo(c.secret)...)
			f.emit(c.stream, []byte(Marker)...)
		}
		f.concealed, f.shown = c.at, f.shown[:0]
		return
	case c.kind == text && c.b >= ' ':
		if len(f.shown) == 2*maxShown {
			f.shown = slices.Delete(f.shown, 0, maxShown)
		}
		f.shown = append(f.shown, c)
	case c.kind != style && c.kind != question:
		f.shown = f.shown[:0]
	}
	f.emit(c.stream, c.b)
}

// backTo returns what takes the cursor back over the text shown from a position on.
func (f *Filter) backTo(from position) []byte {
	var shown []byte
	for _, c := range f.shown {
		if c.at >= from {
			shown = append(shown, c.b)
		}
	}
	return bytes.Repeat([]byte{'\b'}, ansi.StringWidth(string(shown)))
}

func (f *Filter) emit(stream Stream, p ...byte) {
	if stream != f.outStream {
		f.writeOut()
		f.outStream = stream
	}
	f.out = append(f.out, p...)
}

func (f *Filter) writeOut() {
	if out := f.out; len(out) > 0 {
		f.out = out[:0]
		f.write(f.outStream, out)
	}
}
