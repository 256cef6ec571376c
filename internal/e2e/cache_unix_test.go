//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"sync"

	"github.com/paddock/paddock/internal/testkit"
)

var fillJuliaCache sync.Once

// withJuliaCache gives a new home the tests' shared cache, with Julia's hook in it.
func (p *paddock) withJuliaCache() *paddock {
	fillJuliaCache.Do(func() {
		first := newSerialPaddock(p.t)
		first.linkCache()
		first.cli("eval", "julia", "1")
		testkit.AwaitFills(testkit.HookCache(p.t))
	})
	p.linkCache()
	return p
}

func (p *paddock) linkCache() {
	if err := os.MkdirAll(p.home, 0o700); err != nil {
		p.t.Fatal(err)
	}
	if err := os.Symlink(testkit.HookCache(p.t), filepath.Join(p.home, "cache")); err != nil {
		p.t.Fatal(err)
	}
}
