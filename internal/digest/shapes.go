package digest

import "bytes"

const (
	shapeSlots  = 1024 // About this many shapes are counted at a time.
	commonCount = 16   // A shape is common once this many lines have had it.
	maxCount    = 256  // A count stops here, so that a shape that is no longer used gives way.
	maxLead     = 64   // A line's first plain word is looked for in this many bytes.
)

// A shape is the same for the lines that one print statement is likely to have
// written. It is a hash of the first plain word and of the number of spaces.
type shape uint32

func shapeOf(text []byte) shape {
	hash, letters, isPlain := uint64(fnvOffset), 0, true
	for _, b := range text[:min(len(text), maxLead)] {
		if b == ' ' || b == '\t' {
			if isPlain && letters > 0 {
				break
			}
			hash, letters, isPlain = fnvOffset, 0, true
		} else if isDigit(b) || b == '/' || b == '\\' {
			hash, isPlain = fnvOffset, false
		} else if isPlain && (isLetter(b) || b >= 0x80) {
			hash = (hash ^ uint64(b)) * fnvPrime
			letters++
		}
	}
	hash = (hash ^ uint64(bytes.Count(text, []byte(" ")))) * fnvPrime
	return shape(hash ^ hash>>32)
}

// shapeCounts learns which shapes are a log's routine. Shapes that share a slot
// wear each other's count down, and the commoner keeps it.
type shapeCounts [shapeSlots]struct {
	shape shape
	count int32
}

func (c *shapeCounts) add(s shape) {
	switch slot := &c[s%shapeSlots]; {
	case slot.shape == s:
		slot.count = min(slot.count+1, maxCount)
	case slot.count > 1:
		slot.count--
	default:
		slot.shape, slot.count = s, 1
	}
}

func (c *shapeCounts) isCommon(s shape) bool {
	slot := &c[s%shapeSlots]
	return slot.shape == s && slot.count >= commonCount
}
