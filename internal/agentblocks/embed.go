// Package agentblocks owns the AgentBlocks PowerShell module, which package psmodules installs.
package agentblocks

import (
	"embed"

	"github.com/paddock/paddock/internal/digest"
	"github.com/paddock/paddock/internal/psmodules"
)

//go:embed module
var module embed.FS

// Module returns the module, with the digest's pattern table.
func Module() psmodules.Module {
	return psmodules.New("AgentBlocks", module, psmodules.File{Name: "patterns.json", Data: digest.TableJSON()})
}
