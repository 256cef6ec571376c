// Package loraxmod owns the LoraxMod PowerShell module, which package psmodules installs.
//
// The module's commands are PowerShell functions, which hold the parameters and the help.
// The work is done by C# classes that are compiled when the module loads. They send
// each source to `paddock-syntax serve`, and make objects of its replies.
package loraxmod

import (
	"embed"
	"path/filepath"

	"github.com/paddock/paddock/internal/psmodules"
)

//go:embed module
var module embed.FS

// Module returns the module. It looks for paddock-syntax first beside the file that
// the path paddock names or links to. If paddock is empty, it looks only on PATH.
func Module(paddock string) psmodules.Module {
	if target, err := filepath.EvalSymlinks(paddock); err == nil && paddock != "" {
		paddock = target
	}
	return psmodules.New("LoraxMod", module, psmodules.File{Name: "paddock-path.txt", Data: []byte(paddock)})
}
