package syntax

// A Position is a place in a source. Columns and offsets count UTF-16 code units, as the
// strings of .NET, Java and JavaScript do. A line feed ends a line, and in a source that has
// none, a carriage return does.
type Position struct {
	Line   int // from 1
	Column int // from 0
	Offset int // from 0
}

// after returns the position that follows text, which may begin or end inside a character.
func (p Position) after(text string) Position {
	for i := range len(text) {
		switch b := text[i]; {
		case b == '\n':
			p = Position{Line: p.Line + 1, Offset: p.Offset + 1}
		case b >= 0xF0: // It starts a character that takes a surrogate pair.
			p.Column += 2
			p.Offset += 2
		case b < 0x80 || b >= 0xC0: // It starts any other character.
			p.Column++
			p.Offset++
		}
	}
	return p
}

const checkpointSpacing = 64

// A positionIndex turns byte offsets into positions in constant time, however long the lines are.
type positionIndex struct {
	source      string
	checkpoints []Position // one for every checkpointSpacing bytes
}

func newPositionIndex(source string) positionIndex {
	checkpoints := make([]Position, 1+len(source)/checkpointSpacing)
	checkpoints[0].Line = 1
	for i := 1; i < len(checkpoints); i++ {
		checkpoints[i] = checkpoints[i-1].after(source[(i-1)*checkpointSpacing : i*checkpointSpacing])
	}
	return positionIndex{source, checkpoints}
}

func (x positionIndex) at(offset uint32) Position {
	i := offset / checkpointSpacing
	return x.checkpoints[i].after(x.source[i*checkpointSpacing : offset])
}
