package diff

import "strings"

// commonTypes are the types of declaration that are compared in any grammar that has them.
const commonTypes = `
	function_declaration function_definition function_item arrow_function lambda
	method singleton_method method_declaration method_definition constructor_declaration local_function_statement
	class_declaration class_definition interface_declaration type_alias_declaration
	struct_item enum_item trait_item impl_item module namespace
	variable_declaration lexical_declaration assignment
	import_statement import_from_statement import_declaration use_declaration`

const (
	cTypes          = "type_definition struct_specifier union_specifier enum_specifier preproc_def preproc_function_def preproc_include"
	javaScriptTypes = "generator_function_declaration"
	typeScriptTypes = javaScriptTypes + " abstract_class_declaration enum_declaration function_signature"
)

// ownTypes are the declarations that a grammar has besides. They are listed by language
// because a name such as "function" or "class" means something else in another grammar.
var ownTypes = map[string]string{
	"c":   cTypes,
	"cpp": cTypes + " class_specifier alias_declaration using_declaration",
	"csharp": `struct_declaration record_declaration enum_declaration delegate_declaration property_declaration
		indexer_declaration operator_declaration destructor_declaration using_directive`,
	"go":         "type_spec type_alias const_spec var_spec",
	"haskell":    "function bind signature data_type newtype type_synomym class instance import",
	"java":       "enum_declaration record_declaration annotation_type_declaration",
	"javascript": javaScriptTypes,
	"julia":      "struct_definition abstract_definition macro_definition using_statement",
	"ocaml":      "let_binding type_binding module_binding open_module",
	"php":        "trait_declaration enum_declaration const_declaration namespace_use_declaration",
	"ruby":       "class",
	"rust":       "const_item static_item type_item union_item macro_definition",
	"scala":      "object_definition trait_definition enum_definition type_definition val_definition var_definition",
	"swift":      "protocol_declaration typealias_declaration init_declaration property_declaration",
	"tsx":        typeScriptTypes,
	"typescript": typeScriptTypes,
}

// declarationTypes returns the set of types that are compared in a language.
func declarationTypes(language string) map[string]bool {
	types := map[string]bool{}
	for nodeType := range strings.FieldsSeq(commonTypes + " " + ownTypes[language]) {
		types[nodeType] = true
	}
	return types
}
