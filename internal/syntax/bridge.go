package syntax

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/sys"
)

// These constants and the two records repeat those of wasm/bridge.c.
const (
	exitOutOfMemory = 10
	exitTooDeep     = 11

	flagNamed   = 1
	flagMissing = 2

	resultSize, nodeSize, linkSize = 20, 24, 8
)

type nodeRecord struct {
	start, end, next, firstLink     uint32
	linkCount, symbol, field, flags uint16
}

type fieldLink struct {
	field uint16
	node  uint32
}

var errBadAddress = errors.New("the grammar gave an address outside its memory")

// A bridge is one instance of a grammar's module, which is good for one source.
// After its first failure, which err holds, its methods do nothing and return zeros.
type bridge struct {
	module   api.Module
	maxDepth uint64
	err      error
}

func (b *bridge) call(ctx context.Context, name string, arguments ...uint64) uint32 {
	if b.err != nil {
		return 0
	}
	results, err := b.module.ExportedFunction(name).Call(ctx, arguments...)
	exit, exited := errors.AsType[*sys.ExitError](err)
	switch {
	case err == nil:
		return api.DecodeU32(results[0])
	case exited && exit.ExitCode() == exitOutOfMemory:
		b.err = ErrTooComplex
	case exited && exit.ExitCode() == exitTooDeep:
		b.err = tooDeep(b.maxDepth)
	default:
		// The lines after the first are a stack of numbered WebAssembly functions.
		cause, _, _ := strings.Cut(err.Error(), "\n")
		b.err = fmt.Errorf("the grammar failed on this source: %s", cause)
	}
	return 0
}

// memory returns a view that lasts until the next call.
func (b *bridge) memory(address, size uint32) []byte {
	if b.err != nil {
		return nil
	}
	data, ok := b.module.Memory().Read(address, size)
	if !ok {
		b.err = errBadAddress
	}
	return data
}

// learnName adds to names what the function calls id, unless it is there already.
func (b *bridge) learnName(ctx context.Context, function string, names map[uint16]string, id uint16) {
	if _, known := names[id]; known {
		return
	}
	address := b.call(ctx, function, uint64(id))
	name, _, _ := bytes.Cut(b.memory(address, b.module.Memory().Size()-address), []byte{0})
	names[id] = string(name)
}

func (b *bridge) parse(ctx context.Context, source string) (*Tree, error) {
	size := uint32(len(source))
	address := b.call(ctx, "allocate", uint64(size))
	copy(b.memory(address, size), source)
	result := b.memory(b.call(ctx, "parse", uint64(address), uint64(size), b.maxDepth), resultSize)
	if b.err != nil {
		return nil, b.err
	}
	word := binary.LittleEndian.Uint32
	tree := &Tree{
		source:      source,
		positions:   newPositionIndex(source),
		nodes:       decodeNodes(b.memory(word(result), word(result[4:])*nodeSize)),
		links:       decodeLinks(b.memory(word(result[8:]), word(result[12:])*linkSize)),
		hasErrors:   word(result[16:]) != 0,
		symbolNames: map[uint16]string{},
		fieldNames:  map[uint16]string{0: ""},
	}
	for _, node := range tree.nodes {
		b.learnName(ctx, "symbol_name", tree.symbolNames, node.symbol)
		b.learnName(ctx, "field_name", tree.fieldNames, node.field)
	}
	for _, link := range tree.links {
		b.learnName(ctx, "field_name", tree.fieldNames, link.field)
	}
	if b.err != nil {
		return nil, b.err
	}
	return tree, nil
}

func decodeNodes(data []byte) []nodeRecord {
	word, half := binary.LittleEndian.Uint32, binary.LittleEndian.Uint16
	nodes := make([]nodeRecord, 0, len(data)/nodeSize)
	for r := range slices.Chunk(data, nodeSize) {
		nodes = append(nodes, nodeRecord{
			start: word(r), end: word(r[4:]), next: word(r[8:]), firstLink: word(r[12:]),
			linkCount: half(r[16:]), symbol: half(r[18:]), field: half(r[20:]), flags: half(r[22:]),
		})
	}
	return nodes
}

func decodeLinks(data []byte) []fieldLink {
	links := make([]fieldLink, 0, len(data)/linkSize)
	for r := range slices.Chunk(data, linkSize) {
		links = append(links, fieldLink{field: binary.LittleEndian.Uint16(r), node: binary.LittleEndian.Uint32(r[4:])})
	}
	return links
}
