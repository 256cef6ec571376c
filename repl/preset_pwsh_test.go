package repl_test

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func TestPowerShellShowsWideValuesWhole(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "pwsh")
	c := newDesk(t).start(t, "pwsh", "")
	x, y := strings.Repeat("x", 100), strings.Repeat("y", 100)
	c.eval("$wide = [pscustomobject] @{ a = 'x' * 100; b = 'y' * 100; last = 7 }").ok()
	for _, code := range []string{"$wide", "$wide | Format-Table", "$wide | Format-Table -AutoSize", "$wide | Format-Table -GroupBy last -Property *"} {
		c.eval(code).ok().has(x + " " + y + "    7").lacks("…")
	}
	c.eval("@{ key = 'x' * 100 + 'y' * 100 }").has(x + y).lacks(strings.Repeat(" ", 40))
	c.eval("[pscustomobject] @{ words = 'ab ' * 99 + 'end' } | Format-List").has("words : " + strings.Repeat("ab ", 99) + "end")
	c.eval("[pscustomobject] @{ a = \"one`ntwo\"; n = 1 }").has("one 1\ntwo")
	c.eval("'a', 'b', ('x' * 100) | ForEach-Object { [pscustomobject] @{ text = $_; n = 1 }; Start-Sleep -Milliseconds 310 }").has(x + " 1")

	c.eval("$wide | Format-Table; Write-Host host; Write-Error bad; 'end'").has("7\n\nhost\n").has("bad\nend")
	c.eval("[pscustomobject] @{ a = 1 }; [pscustomobject] @{ b = 2 } | Format-List; [pscustomobject] @{ c = 3 }").ok().has("a\n-\n1\n").has("\nb : 2\n").has("\nc\n-\n3")
	c.eval("$wide; throw 'bad'").fails().has(y)
	c.eval("$wide; Get-Item missing").fails()
	c.eval("$?").prints("False")

	c.enter("$wide").ok().has(x).lacks(y)
	c.eval("function Out-Default { process { Write-Host \"mine $_\" } }").ok()
	c.eval("1").prints("mine 1")
}
