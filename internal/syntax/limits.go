package syntax

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/experimental"
)

// The limits on one source.
const (
	// MaxSize is the most bytes, both as they are read and as UTF-8.
	MaxSize = 16 << 20
	// MaxDepth is the most ancestors that a node may have, so code may recurse over a [Tree].
	MaxDepth = 4000
	// maxHTMLDepth is lower because that grammar restores every open tag at each token, so
	// that it would take minutes to reach the depth at which a parse is given up.
	maxHTMLDepth = 512
	// maxMemory is the most that the parser's WebAssembly memory may grow to.
	maxMemory = 1 << 30
	// A source of more than maxBinarySize bytes may have at most maxNULs NULs. Recovering from
	// an error at nearly every byte takes seconds for each megabyte.
	maxBinarySize, maxNULs = 1 << 20, 1000
	// A source of more than minSampledSize bytes has its need for memory estimated first,
	// from one part in sampleShare.
	minSampledSize, sampleShare = 2 << 20, 128
)

// The errors for a source that is beyond a limit.
var (
	ErrTooLarge   = fmt.Errorf("too large: the limit is %d MiB", MaxSize>>20)
	ErrTooDeep    = errors.New("nested too deeply")
	ErrTooComplex = fmt.Errorf("too complex: its tree needs more than %d MiB of memory", maxMemory>>20)
	ErrBinary     = errors.New("not text: it is binary, or UTF-16 without a byte order mark")
)

func tooDeep(limit uint64) error { return fmt.Errorf("%w: the limit is %d levels", ErrTooDeep, limit) }

func (l *Language) maxDepth() uint64 {
	if l.Name == "html" {
		return maxHTMLDepth
	}
	return MaxDepth
}

// checkLimits refuses what is beyond a limit and can be seen to be so without parsing.
func (l *Language) checkLimits(source string) error {
	switch {
	case len(source) > maxBinarySize && strings.Count(source, "\x00") > maxNULs:
		return ErrBinary
	case len(source) > MaxSize:
		return fmt.Errorf("%w as UTF-8", ErrTooLarge)
	case l.Name == "html" && hasOpenTags(source, maxHTMLDepth):
		return tooDeep(maxHTMLDepth)
	}
	return nil
}

// estimateMemory parses the start of a large source, and scales what that took by the number
// of tokens in the whole. It returns 0 for a small source, and if the start cannot be parsed.
func (p *Parser) estimateMemory(ctx context.Context, source string) uint64 {
	if len(source) <= minSampledSize {
		return 0
	}
	sample := source[:len(source)/sampleShare]
	// A start that is deep already is left to the whole parse, which tells if it is too deep.
	_, used, err := p.run(ctx, sample, p.language.maxDepth()/16, 0)
	if err != nil {
		return 0
	}
	// A start with few tokens, such as one long string, says little about the cost of each.
	const fewestTokens = 10_000
	return used * countTokens(source) / max(countTokens(sample), fewestTokens)
}

// countTokens counts words and punctuation marks, which is roughly what any grammar's lexer finds.
func countTokens(text string) uint64 {
	var count uint64
	inWord := false
	for i := range len(text) {
		isWord := IsWordByte(text[i])
		if text[i] > ' ' && (!isWord || !inWord) {
			count++
		}
		inWord = isWord
	}
	return count
}

// IsWordByte reports whether a byte of UTF-8 can be part of a name or a number.
func IsWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// A reservedMemory is a WebAssembly memory that starts with room to grow. Wazero's own grows
// by copying, which leaves the process with several copies of a large one.
type reservedMemory struct{ data []byte }

func withReservedMemory(ctx context.Context, size uint64) context.Context {
	return experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(func(least, _ uint64) experimental.LinearMemory {
		return &reservedMemory{make([]byte, 0, max(least, size))}
	}))
}

// Reallocate relies on WebAssembly's memories never shrinking, so that spare capacity is still zero.
func (m *reservedMemory) Reallocate(size uint64) []byte {
	m.data = slices.Grow(m.data, int(size)-len(m.data))[:size]
	return m.data
}

func (m *reservedMemory) Free() { m.data = nil }
