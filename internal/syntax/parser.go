package syntax

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"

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

func (l *Language) maxDepth() uint64 {
	if l.Name == "html" {
		return maxHTMLDepth
	}
	return MaxDepth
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
// gives a tree too; see [Tree.HasErrors]. The limits give [ErrTooLarge], [ErrTooDeep] and
// [ErrTooComplex]. The parser stays usable after any error.
func (p *Parser) Parse(ctx context.Context, source string) (*Tree, error) {
	if len(source) > MaxSize {
		return nil, ErrTooLarge
	}
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize")
	module, err := p.runtime.InstantiateModule(ctx, p.module, config)
	if err != nil {
		return nil, fmt.Errorf("cannot start the grammar: %w", err)
	}
	defer module.Close(ctx)
	return (&bridge{module: module, maxDepth: p.language.maxDepth()}).parse(ctx, source)
}

// Close frees the grammar's code. The trees stay valid.
func (p *Parser) Close(ctx context.Context) error { return p.runtime.Close(ctx) }
