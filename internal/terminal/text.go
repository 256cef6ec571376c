package terminal

import "bytes"

// MaxEditable is about the most bytes at the end of a Text that can still change.
const MaxEditable = maxEditable

// A Text is clean text that grows as raw output is written to it. Its start is
// final, and its last screenful is editable: later output may still change it.
// It is not safe for concurrent use.
type Text struct{ editor editor }

// NewText returns an empty Text whose last rows lines are editable, or 43 if rows
// is 0. It continues earlier text that had this many newlines, and that ended in
// an unfinished line if midLine is set.
func NewText(rows int, newlines int64, midLine bool) Text {
	t := Text{newEditor(rows)}
	t.editor.lines, t.editor.midLine = newlines, midLine
	return t
}

// Bytes returns the text that has not been discarded. It is valid until the next change.
func (t *Text) Bytes() []byte { return t.editor.buf }

// FinalLen is how many of Bytes can no longer change.
func (t *Text) FinalLen() int { return t.editor.floor }

// Rows is the height of the editable screenful.
func (t *Text) Rows() int { return t.editor.rows }

// Newlines counts the newlines in the whole text, including what was discarded.
func (t *Text) Newlines() int64 { return t.editor.lines }

// FinalNewlines counts the newlines before the editable text.
func (t *Text) FinalNewlines() int64 { return t.editor.lines - int64(t.editor.held) }

// StartsMidLine reports whether Bytes begins in the middle of a line.
func (t *Text) StartsMidLine() bool { return t.editor.midLine }

// Unfinished reports whether the last line has text but no newline.
func (t *Text) Unfinished() bool { return t.editor.unfinished() }

// Track runs edit, and returns the lowest index of Bytes that it changed in place.
// If edit only appended, that is the length that Bytes had before.
func (t *Text) Track(edit func()) (changedFrom int) {
	t.editor.dirty = len(t.editor.buf)
	edit()
	return t.editor.dirty
}

// Freeze makes all text final.
func (t *Text) Freeze() { t.editor.freeze() }

// NewPage makes all text final, ends an unfinished line, and puts the cursor on the
// screen's first row.
func (t *Text) NewPage() {
	t.editor.newPage()
	t.editor.height = 1
}

// Discard forgets the first n of Bytes, which must be final.
func (t *Text) Discard(n int) { t.editor.discard(n) }

// Compact gives back the memory that the text does not use.
func (t *Text) Compact() { t.editor.buf = bytes.Clone(t.editor.buf) }

// A Cleaner interprets one stream's raw bytes as changes to a Text. Several may
// share a Text. The zero Cleaner is ready for use.
type Cleaner struct{ cleaner cleaner }

// Write applies raw to t. A sequence or character may be split between calls.
func (c *Cleaner) Write(t *Text, raw []byte) { c.cleaner.write(&t.editor, raw) }

// InCharacter reports whether the bytes so far end in the middle of a character.
func (c *Cleaner) InCharacter() bool { return c.cleaner.parser.state == inChar }

// Finish ends the stream: a character that was cut short shows as invalid, and the
// state of escape sequences is forgotten.
func (c *Cleaner) Finish(t *Text) { c.cleaner.finish(&t.editor) }

// Compact gives back the memory of a Cleaner that has been finished.
func (c *Cleaner) Compact() { c.cleaner.parser = parser{} }
