//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const pythonClass = `class Ledger%[1]d(Base):
    """Keeps the accounts of one stable, and says what each owner still has to pay."""

    def balance(self, owner, since=None):
        # Entries before the given day were settled already.
        entries = [e for e in self.entries if e.owner == owner and (since is None or e.day >= since)]
        if not entries:
            raise KeyError(f"no entries for {owner!r} in ledger %[1]d")
        return sum(entry.amount * self.rates[entry.kind] for entry in entries)

`

// A pythonFile is made of classes that have one method each.
type pythonFile struct {
	name      string
	functions int
}

func (b *bench) writePython(size int) pythonFile {
	file := pythonFile{name: strconv.Itoa(size) + ".py"}
	var text strings.Builder
	for ; text.Len() < size; file.functions++ {
		fmt.Fprintf(&text, pythonClass, file.functions)
	}
	check(os.WriteFile(filepath.Join(b.dir, file.name), []byte(text.String()), 0o600))
	return file
}

// syntax measures the paddock-syntax that is beside the binary, alone and through PowerShell.
func (b *bench) syntax() {
	program := filepath.Join(filepath.Dir(b.binary), "paddock-syntax")
	small, large := b.writePython(200_000), b.writePython(2_000_000)
	measureSizes := func(what string, call func(pythonFile)) {
		measures := []func() samples{times(1, func() { call(small) }), times(1, func() { call(large) })}
		inTurns(1, measures...)
		got := inTurns(5, measures...)
		bound(what+", 200 KB", got[0].median().Seconds(), 0.5, "s")
		compare(what+", 2 MB", got[1].median(), "200 KB", got[0].median(), 12)
	}
	measureSizes("`paddock-syntax functions`", func(file pythonFile) {
		out := must(b.command(program, "functions", "python", file.name).Output())
		if found := bytes.Count(out, []byte(`"function_definition"`)); found != file.functions {
			panic(fmt.Sprintf("%s has %d functions, and %d were found", file.name, file.functions, found))
		}
	})

	// The grammars must cost the supervisor nothing.
	version := func(binary string) func() samples {
		return times(10, func() { check(b.command(binary, "--version").Run()) })
	}
	if earlier := os.Getenv("PADDOCK_BENCH_EARLIER"); earlier != "" {
		got := inTurns(20, version(b.binary), version(must(filepath.Abs(earlier))))
		compare("`paddock --version`", got[0].median(), "an earlier build", got[1].median(), 1.05)
	} else {
		fmt.Println("| `paddock --version` | skipped: PADDOCK_BENCH_EARLIER names no build to compare with | | | | | |")
	}

	b.env = append(b.env, "PATH=/usr/bin:/bin:"+os.Getenv("PATH"), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	if b.command("/bin/sh", "-c", "command -v pwsh").Run() != nil {
		fmt.Println("| `Find-LoraxFunction` | skipped: no pwsh on PATH | | | | | |")
		return
	}
	m := b.mcp()
	count := func(command string) func(pythonFile) {
		return func(file pythonFile) {
			code := fmt.Sprintf(`"found $(@(`+command+`).Count)."`, filepath.Join(b.dir, file.name))
			m.call("eval", args{"preset": "pwsh", "session": "syntax", "code": code, "wait_s": 120}, fmt.Sprintf("found %d.", file.functions))
		}
	}
	measureSizes("`Find-LoraxFunction`", count("Find-LoraxFunction python -FilePath '%s'"))
	measureSizes("`ConvertTo-LoraxAST -Recurse`", count("(ConvertTo-LoraxAST python -FilePath '%s' -Recurse).Children"))
}
