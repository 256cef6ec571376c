package syntax

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

// A Parser parses one language. It may be used by several goroutines at once.
type Parser struct {
	language *Language
	runtime  wazero.Runtime
	module   wazero.CompiledModule
}

// NewParser compiles the grammar to machine code, or loads that from cacheDir. A cache that
// is damaged or cannot be written only costs time. With an empty cacheDir, none is used.
func NewParser(ctx context.Context, language *Language, cacheDir string) (*Parser, error) {
	if cacheDir != "" {
		if parser, err := compileCached(ctx, language, filepath.Join(cacheDir, language.Name)); err == nil {
			return parser, nil
		}
	}
	return compile(ctx, language, wazero.NewRuntimeConfig())
}

// NewInterpretedParser returns a parser that is ready much sooner than that of [NewParser]
// without a cache, and parses much more slowly. It suits a few short sources.
func NewInterpretedParser(ctx context.Context, language *Language) (*Parser, error) {
	return compile(ctx, language, wazero.NewRuntimeConfigInterpreter())
}

func (l *Language) wasm() ([]byte, error) {
	file, err := l.open("parser.wasm.gz")
	if err != nil {
		return nil, err
	}
	return io.ReadAll(file)
}

func compile(ctx context.Context, language *Language, config wazero.RuntimeConfig) (*Parser, error) {
	wasm, err := language.wasm()
	if err != nil {
		return nil, err
	}
	const pageSize = 64 << 10
	r := wazero.NewRuntimeWithConfig(ctx, config.WithMemoryLimitPages(maxMemory/pageSize))
	// The C library needs WASI in order to exit. The module gets no files, streams or variables.
	_, wasiErr := wasi_snapshot_preview1.Instantiate(ctx, r)
	module, err := r.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), wasm)
	if err := errors.Join(wasiErr, err); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot load the grammar: %w", err), r.Close(ctx))
	}
	return &Parser{language, r, module}, nil
}

// Parse returns the tree of a source from [ReadSource]. A source that breaks the grammar
// gives a tree too; see [Tree.HasErrors]. The limits give [ErrTooLarge], [ErrTooDeep],
// [ErrTooComplex] and [ErrBinary]. The parser stays usable after any error.
func (p *Parser) Parse(ctx context.Context, source string) (*Tree, error) {
	if err := p.language.checkLimits(source); err != nil {
		return nil, err
	}
	// Most grammars do not take CR alone as a line end. The offsets are the same with LF.
	parsed := source
	if !strings.Contains(source, "\n") {
		parsed = strings.ReplaceAll(source, "\r", "\n")
	}
	estimate := p.estimateMemory(ctx, parsed)
	// The margin leaves a close case to the parse itself.
	if estimate > maxMemory*5/4 {
		return nil, ErrTooComplex
	}
	tree, _, err := p.run(ctx, parsed, p.language.maxDepth(), min(estimate*3/2, maxMemory))
	if err != nil {
		return nil, err
	}
	tree.language, tree.source = p.language, source
	return tree, nil
}

// run parses in a new instance of the grammar, whose memory has room for reserve bytes from
// the start. It also returns by how many bytes that memory grew.
func (p *Parser) run(ctx context.Context, source string, maxDepth, reserve uint64) (*Tree, uint64, error) {
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize")
	module, err := p.runtime.InstantiateModule(withReservedMemory(ctx, reserve), p.module, config)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot start the grammar: %w", err)
	}
	defer module.Close(ctx)
	before := module.Memory().Size()
	tree, err := (&bridge{module: module, maxDepth: maxDepth}).parse(ctx, source)
	return tree, uint64(module.Memory().Size() - before), err
}

// Close frees the grammar's code. The trees stay valid.
func (p *Parser) Close(ctx context.Context) error { return p.runtime.Close(ctx) }
