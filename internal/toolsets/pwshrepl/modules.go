package pwshrepl

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// modulesVariable names the modules to import, with ";" between them. The pwsh preset imports them.
const modulesVariable = "PWSH_MCP_MODULES"

// ownModules are on every session's PSModulePath, and load at the first use of a command.
func ownModules() []string { return []string{"AgentBlocks", "LoraxMod"} }

// usesLoadedModules matches a script that takes ownModules to be loaded, as they are in pwsh-repl:
// it looks for them, or for their variables or types. Loading them for every session would take seconds.
var usesLoadedModules = regexp.MustCompile(`(?i)\b(Get-Module|gmo|BrickStore|DevRunScripts)\b|\[LoraxMod\.`)

// configuredModules returns what modulesVariable names, in the form that Import-Module takes.
func configuredModules() (modules []string) {
	for entry := range strings.SplitSeq(os.Getenv(modulesVariable), ";") {
		entry = strings.TrimSpace(entry)
		if entry != "" {
			modules = append(modules, modulesAt(entry)...)
		}
	}
	return modules
}

// modulesAt returns the modules that one entry stands for. It is a module's name, file or
// folder, or else a folder of modules' folders.
func modulesAt(entry string) (modules []string) {
	path, err := filepath.Abs(entry)
	if err != nil {
		return []string{entry}
	}
	if filepath.Ext(path) != "" && isFile(path) {
		return []string{path}
	}
	if own := moduleFile(path, ".psd1", ".psm1", ".dll"); own != "" {
		modules = append(modules, own)
	}
	children, _ := os.ReadDir(path) // What is no folder is left to Import-Module, which says what is wrong with it.
	for _, child := range children {
		if manifest := moduleFile(filepath.Join(path, child.Name()), ".psd1"); manifest != "" {
			modules = append(modules, manifest)
		}
	}
	if modules == nil {
		return []string{entry}
	}
	return modules
}

// moduleFile returns the first file in a folder that has its name and one of the extensions, or "".
func moduleFile(folder string, extensions ...string) string {
	for _, extension := range extensions {
		if path := filepath.Join(folder, filepath.Base(folder)+extension); isFile(path) {
			return path
		}
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
