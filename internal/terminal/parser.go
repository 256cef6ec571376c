package terminal

import (
	"bytes"
	"unicode/utf8"
)

const (
	esc = 0x1b

	maxSequence = 4 << 10 // Longer sequences are skipped instead of reported.
	maxString   = 1 << 20 // A string with no terminator or newline is given up after this many bytes.
	maxParam    = 65535
	maxParams   = 16

	replacement = "\uFFFD"
)

type tokenKind uint8

const (
	tokenNone    tokenKind = iota
	tokenChar              // This is one valid, printable character.
	tokenControl           // This is one C0 control.
	tokenEscape            // This is ESC, any intermediates and a final byte.
	tokenCSI
	tokenString // This is an OSC, DCS, APC, PM or SOS string with its terminator.
)

type parserState uint8

const (
	inText parserState = iota
	inChar
	inEscape
	inCSI
	inString
	inStringEscape
)

// A parser splits terminal output into whole characters and sequences, across writes.
type parser struct {
	state parserState
	seq   []byte // This is the unfinished character or sequence, cut at maxSequence.
	size  int    // This is its length before it was cut.
}

func (p *parser) idle() bool { return p.state == inText }

// next consumes raw up to the end of one token, whose bytes are valid until the next call.
// A call that consumes nothing changes the state, so a loop over next always advances.
func (p *parser) next(raw []byte) (kind tokenKind, token, rest []byte) {
	for i, b := range raw {
		switch p.state {
		case inText:
			switch {
			case b == esc:
				p.begin(inEscape, b)
			case b < ' ':
				return tokenControl, raw[i : i+1], raw[i+1:]
			case b < 0x7f:
				return tokenChar, raw[i : i+1], raw[i+1:]
			case b == 0x7f:
				return tokenNone, nil, raw[i+1:]
			case b < 0xc2 || b > 0xf4:
				return p.invalid(raw[i+1:])
			default:
				p.begin(inChar, b)
			}
		case inChar:
			p.add(b)
			if !utf8.FullRune(p.seq) {
				continue
			}
			r, size := utf8.DecodeRune(p.seq)
			if size == 1 {
				return p.invalid(raw[i:])
			}
			if r < 0xa0 {
				return p.end(tokenNone, raw[i+1:])
			}
			return p.end(tokenChar, raw[i+1:])
		case inEscape, inCSI:
			switch {
			case b == esc:
				p.begin(inEscape, b)
			case b == 0x18 || b == 0x1a || b >= 0x7f || p.size > maxSequence:
				return p.end(tokenNone, raw[i:])
			case b < ' ':
				return tokenControl, raw[i : i+1], raw[i+1:]
			default:
				p.add(b)
				if kind := p.afterSequenceByte(b); kind != tokenNone {
					return p.end(kind, raw[i+1:])
				}
			}
		case inString:
			switch {
			case b == '\n' || b == 0x18 || b == 0x1a || p.size > maxString && utf8.RuneStart(b), p.size > maxString+utf8.UTFMax:
				return p.end(tokenNone, raw[i:])
			case b == '\a':
				p.add(b)
				return p.end(tokenString, raw[i+1:])
			case b == esc:
				p.state = inStringEscape
			}
			p.add(b)
		case inStringEscape:
			if b != '\\' {
				p.begin(inEscape, esc)
				return tokenNone, nil, raw[i:]
			}
			p.add(b)
			return p.end(tokenString, raw[i+1:])
		}
	}
	return tokenNone, nil, nil
}

// afterSequenceByte returns the kind of token that b completes, if any.
func (p *parser) afterSequenceByte(b byte) tokenKind {
	switch {
	case p.state == inCSI:
		if b >= '@' {
			return tokenCSI
		}
	case p.size == 2 && b == '[':
		p.state = inCSI
	case p.size == 2 && (b == ']' || b == 'P' || b == '_' || b == '^' || b == 'X'):
		p.state = inString
	case b >= '0':
		return tokenEscape
	}
	return tokenNone
}

func (p *parser) begin(state parserState, b byte) {
	p.state, p.seq, p.size = state, append(p.seq[:0], b), 1
}

func (p *parser) add(b byte) {
	p.size++
	if p.size <= maxSequence {
		p.seq = append(p.seq, b)
	}
}

func (p *parser) end(kind tokenKind, rest []byte) (tokenKind, []byte, []byte) {
	p.state = inText
	if p.size > maxSequence {
		kind = tokenNone
	}
	return kind, p.seq, rest
}

func (p *parser) invalid(rest []byte) (tokenKind, []byte, []byte) {
	p.state, p.seq = inText, append(p.seq[:0], replacement...)
	return tokenChar, p.seq, rest
}

// A csi is a decoded control sequence. Sub-parameters are skipped.
type csi struct {
	private, inter, final byte
	n                     int
	params                [maxParams]int
}

func parseCSI(token []byte) (c csi) {
	c.final = token[len(token)-1]
	for param := range bytes.SplitSeq(token[2:len(token)-1], []byte{';'}) {
		value, sub := 0, false
		for _, b := range param {
			switch {
			case b < '0':
				c.inter = b
			case b > ';':
				c.private = b
			case b == ':':
				sub = true
			case !sub:
				value = min(value*10+int(b-'0'), maxParam)
			}
		}
		if c.n < maxParams {
			c.params[c.n] = value
			c.n++
		}
	}
	return c
}

// count returns parameter i where a missing one, or zero, means one.
func (c *csi) count(i int) int { return max(c.params[i], 1) }

func (c *csi) plain() bool { return c.private == 0 && c.inter == 0 }

func (c *csi) setsPrivateModes() bool {
	return c.private == '?' && c.inter == 0 && (c.final == 'h' || c.final == 'l')
}

func isAltScreenMode(mode int) bool { return mode == 47 || mode == 1047 || mode == 1049 }
