package main

import (
	"fmt"
	"go/types"
	"iter"
	"strings"
)

// spell writes a type so that identical types read the same: without aliases, and without the
// names of parameters. It describes each of the module's types that it meets.
func (d *describer) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name() // This makes byte and uint8 one.
	case *types.Named:
		return d.spellNamed(t)
	case *types.TypeParam:
		return fmt.Sprintf("$%d", t.Index())
	case *types.Pointer:
		return "*" + d.spell(t.Elem())
	case *types.Slice:
		return "[]" + d.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), d.spell(t.Elem()))
	case *types.Map:
		return "map[" + d.spell(t.Key()) + "]" + d.spell(t.Elem())
	case *types.Chan:
		directions := map[types.ChanDir]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}
		return directions[t.Dir()] + d.spell(t.Elem())
	case *types.Signature:
		return "func" + d.spellSignature(t)
	case *types.Struct:
		return "struct{" + join(t.Fields(), func(f *types.Var) string { return f.Name() + " " + d.spell(f.Type()) }) + "}"
	case *types.Interface:
		if !t.IsMethodSet() {
			return t.String()
		}
		return "interface{" + join(t.Methods(), func(m *types.Func) string { return m.Name() + d.spellSignature(m.Signature()) }) + "}"
	default:
		return t.String()
	}
}

func (d *describer) spellNamed(t *types.Named) string {
	object := t.Obj()
	if object.Pkg() == nil {
		return object.Name()
	}
	if strings.HasPrefix(object.Pkg().Path(), d.module) {
		d.describeType(object)
	}
	name := d.packageName(object.Pkg()) + "." + object.Name()
	if t.TypeArgs().Len() > 0 {
		name += "[" + join(t.TypeArgs().Types(), d.spell) + "]"
	}
	return name
}

func (d *describer) spellSignature(s *types.Signature) string {
	typeOf := func(v *types.Var) string { return d.spell(v.Type()) }
	parameters := join(s.Params().Variables(), typeOf)
	if s.Variadic() {
		parameters += "..."
	}
	text := d.spellTypeParameters(s.TypeParams()) + "(" + parameters + ")"
	if s.Results().Len() > 0 {
		text += " (" + join(s.Results().Variables(), typeOf) + ")"
	}
	return text
}

func (d *describer) spellTypeParameters(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	return "[" + join(list.TypeParams(), func(p *types.TypeParam) string { return d.spell(p.Constraint()) }) + "]"
}

func join[T any](items iter.Seq[T], spell func(T) string) string {
	var words []string
	for item := range items {
		words = append(words, spell(item))
	}
	return strings.Join(words, ", ")
}
