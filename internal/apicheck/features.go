package main

import (
	"fmt"
	"go/types"
	"path"
	"slices"
	"strings"
)

// A describer collects the features of a module's public packages.
//
// A program can also use the fields and methods of a type that it cannot name, if a public
// signature has that type. So those types are described as well. A type of any internal
// package is written internal.Name, because a program cannot tell which one declares it.
type describer struct {
	module    string // This is the module's path, with a slash after it.
	features  map[string]bool
	described map[*types.TypeName]bool
}

// features describes packages that lie directly below their module's root.
func features(packages []*types.Package) map[string]bool {
	d := describer{module: path.Dir(packages[0].Path()) + "/", features: map[string]bool{}, described: map[*types.TypeName]bool{}}
	for _, p := range packages {
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() {
				d.describe(object)
			}
		}
	}
	return d.features
}

func (d *describer) add(owner types.Object, format string, args ...any) {
	d.features[d.packageName(owner.Pkg())+": "+fmt.Sprintf(format, args...)] = true
}

func (d *describer) packageName(p *types.Package) string {
	name, ours := strings.CutPrefix(p.Path(), d.module)
	if ours && slices.Contains(strings.Split(name, "/"), "internal") {
		return "internal"
	}
	return name
}

func (d *describer) describe(object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		d.add(object, "const %s %s = %s", object.Name(), d.spell(object.Type()), object.Val().ExactString())
	case *types.Var:
		d.add(object, "var %s %s", object.Name(), d.spell(object.Type()))
	case *types.Func:
		d.add(object, "func %s%s", object.Name(), d.spellSignature(object.Signature()))
	case *types.TypeName:
		if object.IsAlias() {
			d.add(object, "type %s = %s", object.Name(), d.spell(object.Type()))
		} else {
			d.describeType(object)
		}
	}
}

func (d *describer) describeType(object *types.TypeName) {
	if d.described[object] {
		return
	}
	d.described[object] = true
	named := object.Type().(*types.Named)
	name := object.Name() + d.spellTypeParameters(named.TypeParams())
	switch underlying := named.Underlying().(type) {
	case *types.Struct:
		d.add(object, "type %s struct", name)
		fields := exportedFields(named)
		for _, field := range fields {
			d.add(object, "field %s.%s %s", name, field.Name(), d.spell(field.Type()))
		}
		// A struct without exported fields is a handle, which programs hold by its pointer.
		if len(fields) > 0 && types.Comparable(named) {
			d.add(object, "type %s is comparable", name)
		}
	case *types.Interface:
		// A new method breaks other packages' implementations, if there can be any.
		if slices.ContainsFunc(slices.Collect(underlying.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			d.add(object, "type %s interface", name)
		} else {
			d.add(object, "type %s %s", name, d.spell(underlying))
		}
	default:
		d.add(object, "type %s %s", name, d.spell(underlying))
	}
	for receiver, t := range map[string]types.Type{name: named, "*" + name: types.NewPointer(named)} {
		for method := range types.NewMethodSet(t).Methods() {
			if method.Obj().Exported() {
				d.add(object, "method (%s) %s%s", receiver, method.Obj().Name(), d.spellSignature(method.Type().(*types.Signature)))
			}
		}
	}
}

// exportedFields includes the fields that are promoted from embedded structs.
func exportedFields(owner types.Type) (fields []*types.Var) {
	seen := map[*types.Struct]bool{}
	for queue := []types.Type{owner}; len(queue) > 0; queue = queue[1:] {
		t := queue[0].Underlying()
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem().Underlying()
		}
		structure, ok := t.(*types.Struct)
		if !ok || seen[structure] {
			continue
		}
		seen[structure] = true
		for field := range structure.Fields() {
			selected, _, _ := types.LookupFieldOrMethod(owner, true, nil, field.Name())
			if field.Exported() && selected == field {
				fields = append(fields, field)
			}
			if field.Embedded() {
				queue = append(queue, field.Type())
			}
		}
	}
	return fields
}
