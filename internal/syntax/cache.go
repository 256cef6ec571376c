package syntax

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tetratelabs/wazero"
)

// sumsFile lists the checksums of the other files in a language's cache. Wazero's own checksum
// leaves out the functions' addresses, and it would jump to a damaged one.
//
// Another version of the grammar or of wazero adds a file that is not listed. The next run
// then makes the folder anew, so old versions do not pile up.
const sumsFile = "sums"

// compileCached loads the machine code from dir, which it first fills unless it is intact.
func compileCached(ctx context.Context, language *Language, dir string) (*Parser, error) {
	if isIntact(dir) {
		return compileIn(ctx, language, dir)
	}
	// Other processes see the folder only when it is complete.
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(draft)
	parser, err := compileIn(ctx, language, draft)
	if err == nil && !isIntact(dir) {
		_ = publish(draft, dir) // The parser works anyway, and a later run tries again.
	}
	return parser, err
}

func compileIn(ctx context.Context, language *Language, dir string) (*Parser, error) {
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return nil, err
	}
	return compile(ctx, language, wazero.NewRuntimeConfig().WithCompilationCache(cache))
}

func publish(draft, dir string) error {
	sums, err := checksums(draft)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(draft, sumsFile), []byte(sums), 0o600); err != nil {
		return err
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(draft, dir)
}

func isIntact(dir string) bool {
	want, err := os.ReadFile(filepath.Join(dir, sumsFile))
	if err != nil {
		return false
	}
	got, err := checksums(dir)
	return err == nil && got == string(want)
}

func checksums(dir string) (string, error) {
	var sums string
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == sumsFile {
			return err
		}
		data, err := fs.ReadFile(files, name)
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(data), name)
		return err
	})
	return sums, err
}
