package repls

import (
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/paddock/paddock/internal/agentblocks"
	"github.com/paddock/paddock/internal/loraxmod"
	"github.com/paddock/paddock/internal/psmodules"
	"github.com/paddock/paddock/platform"
)

// modules are the PowerShell modules that every pwsh session can use.
var modules = sync.OnceValue(func() []psmodules.Module {
	paddock, _ := os.Executable() // Without it, LoraxMod looks for its program on PATH.
	return []psmodules.Module{agentblocks.Module(), loraxmod.Module(paddock)}
})

func (r *Registry) installModules() (string, error) {
	return psmodules.Install(r.home.Path("modules"), modules()...)
}

// withModules tells the hook where Paddock's PowerShell modules are. A REPL is of
// use without them, so a failure to install them is only logged.
func (r *Registry) withModules(env []string) []string {
	dir, err := r.installModules()
	if err != nil {
		log.Print(err)
		return env
	}
	return platform.MergeEnv(env, "PADDOCK_HOOK_MODULES="+dir)
}

// WithModulePath installs Paddock's PowerShell modules, and adds them to the PSModulePath of env.
func (r *Registry) WithModulePath(env []string) ([]string, error) {
	dir, err := r.installModules()
	if err != nil {
		return nil, err
	}
	path := append(filepath.SplitList(platform.Getenv(env, "PSModulePath")), dir)
	return platform.MergeEnv(env, "PSModulePath="+strings.Join(path, string(filepath.ListSeparator))), nil
}
