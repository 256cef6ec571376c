// Package agentblocks owns the AgentBlocks PowerShell module. The module is
// embedded, and Install puts it on disk, where pwsh loads it on first use.
package agentblocks

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock/paddock/internal/digest"
)

//go:embed module
var module embed.FS

const manifest = "AgentBlocks.psd1"

type file struct {
	name string
	data []byte
}

// Install writes the module and the digest's pattern table into a folder of dir
// that is named for their content, and returns that folder, for PSModulePath.
// It writes only files that are missing or damaged. Any number of processes may
// call it at once, and PowerShell sees either no module or all of it.
func Install(dir string) (modulesDir string, err error) {
	modulesDir, err = install(dir)
	if err != nil {
		return "", fmt.Errorf("cannot install the AgentBlocks module in %s: %w", dir, err)
	}
	return modulesDir, nil
}

func install(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if strings.ContainsRune(dir, filepath.ListSeparator) {
		return "", fmt.Errorf("PSModulePath cannot hold a path with %q; use another folder", filepath.ListSeparator)
	}
	files, err := contents()
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	for _, f := range files {
		fmt.Fprintf(hash, "%s %x\n", f.name, sha256.Sum256(f.data))
	}
	modulesDir := filepath.Join(dir, fmt.Sprintf("agentblocks-%x", hash.Sum(nil)[:8]))
	moduleDir := filepath.Join(modulesDir, "AgentBlocks")
	if err := os.MkdirAll(moduleDir, 0o700); err != nil {
		return "", err
	}
	for _, f := range files {
		if err := f.ensureIn(moduleDir); err != nil {
			return "", err
		}
	}
	return modulesDir, nil
}

// contents returns the module's files. The manifest, by which PowerShell
// discovers the module, is the last.
func contents() ([]file, error) {
	entries, err := fs.ReadDir(module, "module")
	if err != nil {
		return nil, err
	}
	files, last := []file{{"patterns.json", digest.TableJSON()}}, file{}
	for _, entry := range entries {
		data, err := module.ReadFile("module/" + entry.Name())
		if err != nil {
			return nil, err
		}
		if f := (file{entry.Name(), data}); f.name == manifest {
			last = f
		} else {
			files = append(files, f)
		}
	}
	return append(files, last), nil
}

func (f file) isIn(dir string) bool {
	data, err := os.ReadFile(filepath.Join(dir, f.name))
	return err == nil && bytes.Equal(data, f.data)
}

func (f file) ensureIn(dir string) error {
	if f.isIn(dir) {
		return nil
	}
	temp, err := os.CreateTemp(dir, ".part-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(f.data)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	// Windows cannot replace a file that another installer wrote and has open.
	if err := os.Rename(temp.Name(), filepath.Join(dir, f.name)); err != nil && !f.isIn(dir) {
		return err
	}
	return nil
}
