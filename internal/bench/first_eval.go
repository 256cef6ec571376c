//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/creack/pty"

	"github.com/paddock/paddock/internal/terminal"
)

// product is the answer to every interpreter's code. It is not in the code, so an echo cannot pass for it.
const product = "7006652"

// An interpreter is a hooked preset, and the way that a person starts its program without Paddock.
type interpreter struct {
	preset, command string
	prompt          string // a pattern for the text before the cursor
	code            string
	rounds          int
}

var interpreters = []interpreter{
	{"bash", "bash", `[#$] $`, "echo $((1234*5678))", 21},
	{"zsh", "zsh", `[#%] $`, "echo $((1234*5678))", 21},
	{"pwsh", "pwsh -NoLogo", `^PS .*> $`, "1234*5678", 5},
	{"python", "python3", `^>>> $`, "1234*5678", 21},
	{"ipython", "ipython --no-banner", `^In \[1\]: $`, "1234*5678", 5},
	// Node would preview the value of a plain expression before Enter.
	{"node", "node", `^> $`, "console.log(1234*5678)", 15},
	{"julia", "julia --banner=no", `^julia> $`, "1234*5678", 5},
	{"irb", "irb", `^irb.*> $`, "1234*5678", 9},
	{"pry", "pry", `pry\(main\)> $`, "1234*5678", 7},
	{"r", "R --quiet --no-save --no-restore", `^> $`, "1234*5678", 9},
}

// firstEvals measures the presets that are named, or all if none is.
func (b *bench) firstEvals(names []string) {
	chosen := slices.DeleteFunc(slices.Clone(interpreters), func(i interpreter) bool { return !slices.Contains(names, i.preset) })
	if len(chosen) == 0 {
		chosen = interpreters
	}
	// The system's programs come first, as in the other benchmarks.
	path := "/usr/bin:/bin:" + os.Getenv("PATH")
	b.env = append(b.env, "PATH="+path, "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	check(os.WriteFile(filepath.Join(b.dir, ".zshrc"), nil, 0o600)) // Without one, zsh offers to write it.
	m := b.mcp()
	for _, i := range chosen {
		argv := strings.Fields(i.command)
		found, err := b.command("/bin/sh", "-c", `command -v "$0"`, argv[0]).Output()
		if err != nil {
			fmt.Printf("| first eval, %s | skipped: no %s on PATH | | | | | |\n", i.preset, argv[0])
			continue
		}
		argv[0] = strings.TrimSpace(string(found))
		b.firstEval(m, i, argv)
	}
}

func (b *bench) firstEval(m mcp, i interpreter, argv []string) {
	var id string
	answer := func() { id = m.call("eval", args{"preset": i.preset, "code": i.code, "wait_s": 120}, product) }
	afterReset := func() samples {
		defer func() { m.call("stop", args{"id": id}, "stopped") }()
		return repeat(1, func() {
			m.call("manage", args{"action": "reset", "id": id}, "[id="+id)
			answer()
		})
	}
	bare := func() samples { return samples{b.bareAnswer(i, argv)} }
	measures := []func() samples{times(1, answer), afterReset, bare}
	inTurns(1, measures...)
	b.awaitCaches()
	got := inTurns(i.rounds, measures...)
	compareFirst("first eval, "+i.preset, got[0].median(), got[2].median())
	compareFirst("`reset` and eval, "+i.preset, got[1].median(), got[2].median())
}

// awaitCaches waits for the hooks' caches that are being filled in the background.
func (b *bench) awaitCaches() {
	fills := filepath.Join(b.dir, "home", "cache", "hook-*", "fill-*")
	for deadline := time.Now().Add(5 * time.Minute); must(filepath.Glob(fills)) != nil; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			panic("a cache is still being filled: " + fills)
		}
	}
}

// bareAnswer starts the interpreter on a terminal, types the code at its prompt, and returns
// how long after the start the answer was printed.
func (b *bench) bareAnswer(i interpreter, argv []string) time.Duration {
	const cols, rows = 132, 43
	screen, prompt, cmd := terminal.NewScreen(cols, rows), regexp.MustCompile(i.prompt), b.command(argv...)
	start := time.Now()
	master := must(pty.StartWithSize(cmd, &pty.Winsize{Cols: cols, Rows: rows}))
	defer master.Close()
	watchdog := time.AfterFunc(20*time.Second, func() { _ = cmd.Process.Kill() })
	defer watchdog.Stop()
	var output []byte
	buffer := make([]byte, 64<<10)
	readUntil := func(isDone func() bool) {
		for !isDone() {
			n, err := master.Read(buffer)
			if err != nil {
				panic(fmt.Sprintf("%s gave no answer: %v, after %q", i.command, err, output))
			}
			output = append(output, buffer[:n]...)
			must(master.Write(screen.Write(buffer[:n])))
		}
	}
	readUntil(func() bool { return prompt.MatchString(beforeCursor(screen)) })
	must(io.WriteString(master, i.code+"\r"))
	readUntil(func() bool { return bytes.Contains(output, []byte(product)) })
	took := time.Since(start)
	check(cmd.Process.Kill())
	_ = cmd.Wait() // It reports the kill.
	return took
}

func beforeCursor(screen *terminal.Screen) string {
	lines, col, row := screen.Text()
	if row > len(lines) {
		return ""
	}
	return fmt.Sprintf("%-*.*s", col-1, col-1, lines[row-1])
}

func compareFirst(what string, ours, bare time.Duration) {
	const mostRatio, mostExtra = 1.2, 30 * time.Millisecond
	ratio := float64(ours) / float64(bare)
	met := ratio <= mostRatio || ours-bare <= mostExtra
	fmt.Printf("| %s | %s | a bare terminal | %s | %.2f | %g, or %s more | %s |\n",
		what, milliseconds(ours), milliseconds(bare), ratio, mostRatio, milliseconds(mostExtra), verdict(met))
}
