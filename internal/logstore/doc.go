// Package logstore keeps a session's clean text on disk, where readers find it by
// position, line, stream or pattern. Package terminal defines clean text.
//
// # On disk (format 1)
//
// A log is a series of segments in one folder. Each is a pair of files, named for the offset of its
// first byte and the number of newlines before that byte, both as 16 hexadecimal digits:
//
//	out-OFFSET-LINE.txt  clean text
//	out-OFFSET-LINE.idx  "paddock-log 0001", then marks of 24 bytes in order of offset
//
// A mark says when, and on which stream, the text from its offset to the next mark arrived. Its
// fields are little-endian:
//
//	0   uint32  offset within the segment
//	4   uint32  newlines within the segment before that offset
//	8   int64   Unix time in microseconds
//	16  uint32  stream: 1 is stdout, 2 is stderr
//	20  uint32  CRC-32 (IEEE) of the 20 bytes above
//
// The text and the names suffice to read a log: a damaged index costs only times, streams and speed.
// The end of the newest segment holds a draft of the text in memory and is rewritten in place.
// Offsets before the first segment were dropped for room; a gap between segments was lost to a
// write error. Later formats keep the index files' prefix, suffix and first 16 bytes,
// with a higher number.
//
// A picture is a file picture-OFFSET.png or picture-OFFSET.jpg beside the segments, named for the
// offset of its line in decimal. The names alone say which lines stand for pictures.
package logstore
