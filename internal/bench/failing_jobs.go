//go:build linux

package main

import (
	"strconv"
	"strings"
)

// A failingJob is a project with one fault amid much noise.
type failingJob struct {
	name, command string
	files         map[string]string
	cause         []string // These say where the fault is and what it is.
}

func failingJobs() []failingJob {
	return []failingJob{{
		name:    "`go test -v`, 1 of 801 tests fails",
		command: "go test -v ./...",
		files: map[string]string{
			"go.mod": "module shop\n\ngo 1.21\n",
			"cart_test.go": "package shop\n\nimport \"testing\"\n\n" + amid(400,
				"func TestItem#(t *testing.T) { t.Log(\"stocked item #\") }\n",
				"func TestTotal(t *testing.T) { t.Errorf(\"wrong total:\\n got: %d\\nwant: %d\", 1207, 1250) }\n"),
		},
		cause: []string{"TestTotal", "cart_test.go:405", "got: 1207", "want: 1250"},
	}, {
		name:    "`pytest -v`, 1 of 401 tests fails, and the others warn",
		command: "pytest -v",
		files: map[string]string{
			"test_cart.py": "import warnings\n" + amid(200,
				"def test_item_#():\n    warnings.warn('item # has an old price', DeprecationWarning)\n",
				"def test_total_of_a_cart_with_a_discount():\n    total = 1200 + 7\n    assert total == 1250\n"),
		},
		cause: []string{"test_total_of_a_cart_with_a_discount", "assert 1207 == 1250"},
	}, {
		name:    "`cargo build`, 1 error and 300 warnings",
		command: "cargo build --offline",
		files: map[string]string{
			"Cargo.toml": cargoManifest,
			"src/lib.rs": amid(150,
				"pub fn item_#() -> u32 { let spare_# = 1; # }\n",
				"pub fn total(cart: Vec<u32>) -> usize { drop(cart); cart.len() }\n"),
		},
		cause: []string{"src/lib.rs:151", "borrow of moved value: `cart`"},
	}, {
		name:    "`cargo test`, 1 of 801 tests fails",
		command: "cargo test --offline",
		files: map[string]string{
			"Cargo.toml": cargoManifest,
			"src/lib.rs": amid(400,
				"#[test] fn item_#_is_in_stock() {}\n",
				"#[test] fn item_400_total() { for n in 0..300 { println!(\"adding item {n} to the cart\"); } assert_eq!(1200 + 7, 1250); }\n"),
		},
		cause: []string{"item_400_total", "src/lib.rs:401", "left: 1207", "right: 1250"},
	}, {
		name:    "`tsc`, 1 wrong type among 400 unused variables",
		command: "tsc --noEmit --noUnusedLocals cart.ts",
		files: map[string]string{
			"cart.ts": amid(200,
				"export function item#(): number { const spare# = 1; return #; }\n",
				"export const total: number = 'free';\n"),
		},
		cause: []string{"cart.ts(201,", "Type 'string' is not assignable to type 'number'"},
	}, {
		name:    "`g++`, 1 error in a template and 300 warnings",
		command: "g++ -Wall -c stock.cpp cart.cpp tax.cpp",
		files: map[string]string{
			"stock.cpp": numbered(0, 150, "int item#() { int spare#; return #; }\n"),
			"cart.cpp":  "#include <algorithm>\nstruct Item { int price; };\nvoid order(Item *items) { std::sort(items, items + 3); }\n",
			"tax.cpp":   numbered(0, 150, "int rate#() { int spare#; return #; }\n"),
		},
		cause: []string{"cart.cpp:3", "no match for ‘operator<’"},
	}}
}

const cargoManifest = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"

// amid puts a fault between two runs of noise, each of that many entries.
func amid(count int, noise, fault string) string {
	return numbered(0, count, noise) + fault + numbered(count, count, noise)
}

// numbered repeats an entry with its number in place of each #, other than that of Rust's attributes.
func numbered(first, count int, entry string) string {
	var text strings.Builder
	for n := first; n < first+count; n++ {
		text.WriteString(strings.NewReplacer("#[", "#[", "#", strconv.Itoa(n)).Replace(entry))
	}
	return text.String()
}
