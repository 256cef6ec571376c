// Package psmodules puts Paddock's embedded PowerShell modules on disk, where pwsh
// loads each on first use.
package psmodules

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A File is one file of a module.
type File struct {
	Name string
	Data []byte
}

// A Module is a PowerShell module that is ready to be installed.
type Module struct {
	name  string
	files []File // the manifest, by which PowerShell discovers the module, is the last
	sum   []byte
}

// New returns the module that consists of the files in the folder "module" of
// embedded, and the extra ones. It panics if that folder cannot be read or lacks the
// manifest NAME.psd1, which is a mistake in the build.
func New(name string, embedded fs.FS, extra ...File) Module {
	read := func(file string) File {
		data, err := fs.ReadFile(embedded, path.Join("module", file))
		if err != nil {
			panic(err)
		}
		return File{file, data}
	}
	entries, err := fs.ReadDir(embedded, "module")
	if err != nil {
		panic(err)
	}
	manifest, files := name+".psd1", slices.Clone(extra)
	for _, entry := range entries {
		if entry.Name() != manifest {
			files = append(files, read(entry.Name()))
		}
	}
	files = append(files, read(manifest))
	hash := sha256.New()
	for _, f := range files {
		fmt.Fprintf(hash, "%s %d\n%s", f.Name, len(f.Data), f.Data)
	}
	return Module{name, files, hash.Sum(nil)}
}

// Install writes the modules into a folder of dir that is named for their content, and
// returns that folder, for PSModulePath. It writes only files that are missing or
// damaged. Any number of processes may call it at once, and PowerShell sees either
// nothing of a module or all of it.
func Install(dir string, modules ...Module) (modulesDir string, err error) {
	modulesDir, err = install(dir, modules)
	if err != nil {
		return "", fmt.Errorf("cannot install Paddock's PowerShell modules in %s: %w", dir, err)
	}
	return modulesDir, nil
}

func install(dir string, modules []Module) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if strings.ContainsRune(dir, filepath.ListSeparator) {
		return "", fmt.Errorf("PSModulePath cannot hold a path with %q; use another folder", filepath.ListSeparator)
	}
	hash := sha256.New()
	for _, module := range modules {
		hash.Write(module.sum)
	}
	modulesDir := filepath.Join(dir, fmt.Sprintf("powershell-%x", hash.Sum(nil)[:8]))
	for _, module := range modules {
		moduleDir := filepath.Join(modulesDir, module.name)
		if err := os.MkdirAll(moduleDir, 0o700); err != nil {
			return "", err
		}
		for _, f := range module.files {
			if err := f.ensureIn(moduleDir); err != nil {
				return "", err
			}
		}
	}
	return modulesDir, nil
}

func (f File) isIn(dir string) bool {
	data, err := os.ReadFile(filepath.Join(dir, f.Name))
	return err == nil && bytes.Equal(data, f.Data)
}

func (f File) ensureIn(dir string) error {
	if f.isIn(dir) {
		return nil
	}
	temp, err := os.CreateTemp(dir, ".part-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(f.Data)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	// Windows cannot replace a file that another installer wrote and has open.
	if err := os.Rename(temp.Name(), filepath.Join(dir, f.Name)); err != nil && !f.isIn(dir) {
		return err
	}
	return nil
}
