package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
)

// A listedPackage is what `go list` says of a package.
type listedPackage struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string // It gives the real paths of vendored imports.
	DepOnly         bool
}

// A sourceImporter resolves one package's imports among those that were checked before it.
type sourceImporter struct {
	checked map[string]*types.Package
	renamed map[string]string
}

func (s sourceImporter) Import(path string) (*types.Package, error) {
	if renamed, ok := s.renamed[path]; ok {
		path = renamed
	}
	if p := s.checked[path]; p != nil {
		return p, nil
	}
	return nil, fmt.Errorf("go list did not name %s", path)
}

// loadPackages type-checks folders of the module in dir for one system. It works from the
// source and skips the bodies of functions, which is much faster than compiling for that system.
func loadPackages(dir, system string, folders []string) ([]*types.Package, error) {
	list := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap,DepOnly")
	for _, folder := range folders {
		list.Args = append(list.Args, "./"+folder)
	}
	list.Dir, list.Stderr = dir, os.Stderr
	list.Env = append(os.Environ(), "GOOS="+system, "GOARCH=amd64", "CGO_ENABLED=0")
	out, err := list.Output()
	if err != nil {
		return nil, err
	}
	var wanted []*types.Package
	checked := map[string]*types.Package{"unsafe": types.Unsafe}
	positions := token.NewFileSet()
	// The list has each package after those that it imports.
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var listed listedPackage
		if err := decoder.Decode(&listed); err != nil {
			return nil, err
		}
		if checked[listed.ImportPath] != nil {
			continue
		}
		p, err := checkPackage(listed, positions, checked)
		if err != nil {
			return nil, err
		}
		checked[listed.ImportPath] = p
		if !listed.DepOnly {
			wanted = append(wanted, p)
		}
	}
	return wanted, nil
}

func checkPackage(listed listedPackage, positions *token.FileSet, checked map[string]*types.Package) (*types.Package, error) {
	var files []*ast.File
	for _, name := range listed.GoFiles {
		file, err := parser.ParseFile(positions, filepath.Join(listed.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	config := types.Config{Importer: sourceImporter{checked, listed.ImportMap}, IgnoreFuncBodies: true, Sizes: types.SizesFor("gc", "amd64")}
	return config.Check(listed.ImportPath, positions, files, nil)
}
