//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// scaling shows that ten times the control sequences take about ten times as long.
func (b *bench) scaling() {
	const few, many = 200_000, 2_000_000
	m := b.mcp()
	for _, c := range []struct {
		name, unit string
		terminal   bool
	}{
		{"cursor moves on one line", ".\x1b7\x1b8", false},
		{"cursor moves among wide characters", "山\x1b[2D\x1b[2C", false},
		{"screen resets, and then `view=screen`", "\x1bcx", true},
		{"switches of screen, and then `view=screen`", "\x1b[?1049h\x1b[2J\x1b[?1049lx", true},
	} {
		show := func(n int) func() samples {
			path := filepath.Join(b.dir, fmt.Sprint("sequences", n))
			check(os.WriteFile(path, []byte(strings.Repeat(c.unit, n)+"\nend"), 0o600))
			return times(1, func() {
				id := m.call("run", args{"argv": []string{"cat", path}, "tty": c.terminal, "wait_s": 120}, "exit=0")
				if c.terminal {
					m.call("read", args{"id": id, "view": "screen"}, "end")
				}
			})
		}
		got := inTurns(3, show(many), show(few))
		compare("2,000,000 "+c.name, got[0].median(), "200,000", got[1].median(), 12)
	}
}
