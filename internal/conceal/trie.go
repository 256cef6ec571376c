package conceal

import "unicode/utf8"

const (
	// maxShown is the most bytes of a secret's start that may show while it is in
	// doubt. It is the length of Marker, which can therefore be printed over them.
	maxShown = len(Marker)
	// lookAhead bounds the work that mayBegin does at one place.
	lookAhead = 32
)

// A trie holds words as an Aho-Corasick automaton. It never changes once it is built.
type trie struct {
	root  *node
	first [256]*node // holds the root's children
	// pairs has a bit for every two bytes with which a word or a sequence may begin.
	pairs [1 << 16 / 64]uint64
}

// A node stands for the start of one or more words.
type node struct {
	child, sibling *node
	// suffix is the node for the longest proper suffix that is the start of a word.
	suffix *node
	depth  int32
	// found is the length of the longest word that ends here, or 0.
	found int32
	last  byte
	// revealing means that this is too much of a word to show while in doubt.
	revealing bool
}

// next returns the node one byte further on, or nil.
func (n *node) next(b byte) *node {
	child := n.child
	for child != nil && child.last != b {
		child = child.sibling
	}
	return child
}

func newTrie(words []string) *trie {
	t := &trie{root: &node{}}
	for _, word := range words {
		t.insert(word)
	}
	var queue []*node
	for n := t.root.child; n != nil; n = n.sibling {
		n.suffix, t.first[n.last] = t.root, n
		queue = append(queue, n)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		for n := parent.child; n != nil; n = n.sibling {
			n.suffix = t.advance(parent.suffix, n.last)
			n.found = max(n.found, n.suffix.found)
			n.revealing = n.revealing || n.suffix.revealing
			queue = append(queue, n)
		}
	}
	for second := range 256 {
		t.addPair(esc, byte(second))
		for n := t.root.child; n != nil; n = n.sibling {
			if b := byte(second); n.next(b) != nil || isGap(b) || isInvisible(b) {
				t.addPair(n.last, b)
			}
		}
	}
	return t
}

func (t *trie) insert(word string) {
	n := t.root
	for i := range len(word) {
		child := n.next(word[i])
		if child == nil {
			child = &node{sibling: n.child, depth: n.depth + 1, last: word[i]}
			n.child = child
		}
		n = child
		if shown := i + 1; shown < len(word) && (shown > min(len(word)/2, maxShown) || !utf8.RuneStart(word[shown])) {
			n.revealing = true
		}
	}
	n.found = n.depth
}

func (t *trie) addPair(first, second byte) {
	pair := uint16(first)<<8 | uint16(second)
	t.pairs[pair/64] |= 1 << (pair % 64)
}

// advance returns the node for the longest start of a word that n and then b end with.
func (t *trie) advance(n *node, b byte) *node {
	for ; n != t.root; n = n.suffix {
		if child := n.next(b); child != nil {
			return child
		}
	}
	if child := t.first[b]; child != nil {
		return child
	}
	return t.root
}

// harmlessLength returns the length of a prefix of p in which no secret begins, and
// which does not end inside a sequence. Nearly all output takes this path alone.
func (t *trie) harmlessLength(p []byte) int {
	for i := 0; i < len(p); {
		i += t.nextPair(p[i:])
		if p[i] == esc {
			n, over := sequenceLength(p[i:])
			if !over || isString(p[i:]) {
				return i
			}
			i += n
			continue
		}
		if t.mayBegin(p[i:]) {
			return i
		}
		i++
	}
	return len(p)
}

// nextPair returns the index of the first of the pairs in p, or else of p's last byte.
func (t *trie) nextPair(p []byte) int {
	pairs := &t.pairs
	for i := 1; i < len(p); i++ {
		if pair := uint16(p[i-1])<<8 | uint16(p[i]); pairs[pair/64]&(1<<(pair%64)) != 0 {
			return i - 1
		}
	}
	return len(p) - 1
}

// mayBegin reports false if a short look shows that no secret begins where p does.
func (t *trie) mayBegin(p []byte) bool {
	n := t.first[p[0]]
	if n == nil {
		return false
	}
	p = p[:min(len(p), lookAhead)]
	gap, broken := false, false
	for i := 1; i < len(p) && n.found == 0; i++ {
		switch b := p[i]; {
		case b == esc:
			length, _ := sequenceLength(p[i:])
			i += length - 1
		case isInvisible(b) || (b == ' ' && n.next(b) != nil):
			return true
		case isGap(b):
			gap, broken = true, broken || isBreak(b)
		case broken && isGutter(b) && b != n.last && n.next(b) == nil:
		case gap:
			return broken && (b == n.last || n.next(b) != nil)
		default:
			n = n.next(b)
			if n == nil {
				return false
			}
		}
	}
	return true
}
