//go:build linux

// Bench measures a paddock binary through real MCP stdio, beside tmux, pexpect, foreman and
// a bare terminal and pipe, and prints the ratios. It then counts the calls and reply bytes of
// common jobs. docs/performance.md has the method.
//
//	bench BINARY [NAME...]
//
// After the name "first", names of presets pick those whose first evals are measured.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: bench BINARY [NAME...]")
	}
	binary, only := must(filepath.Abs(os.Args[1])), os.Args[2:]
	isChosen := func(name string) bool { return len(only) == 0 || slices.Contains(only, name) }
	if !slices.Equal(only, []string{"replies"}) {
		fmt.Println("| Benchmark | Paddock | Compared with | Its figure | Ratio | Target | Met |\n|---|---|---|---|---|---|---|")
	}
	for _, benchmark := range []struct {
		name string
		run  func(*bench)
	}{
		{"eval", (*bench).eval}, {"run", (*bench).runTrue}, {"start", (*bench).start},
		{"terminal", (*bench).terminalFlood}, {"pipe", (*bench).pipeFlood}, {"read", (*bench).read},
		{"stop", (*bench).stop}, {"idle", (*bench).idle}, {"noisy", (*bench).noisy}, {"digest", (*bench).digest},
		{"logview", (*bench).logView}, {"scaling", (*bench).scaling}, {"stack", (*bench).stack}, {"syntax", (*bench).syntax},
		{"first", func(b *bench) { b.firstEvals(only) }},
	} {
		if isChosen(benchmark.name) {
			measure(binary, benchmark.run)
		}
	}
	if isChosen("replies") {
		measure(binary, (*bench).replies)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type samples []time.Duration

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

func repeat(n int, f func()) (s samples) {
	for range n {
		s = append(s, timed(f))
	}
	return s
}

// inTurns measures in alternating rounds, so that a change in the machine's speed
// falls on all alike.
func inTurns(rounds int, measures ...func() samples) []samples {
	all := make([]samples, len(measures))
	for range rounds {
		for i, measure := range measures {
			all[i] = append(all[i], measure()...)
		}
	}
	return all
}

func times(n int, f func()) func() samples { return func() samples { return repeat(n, f) } }

func (s samples) percentile(p int) time.Duration {
	return slices.Sorted(slices.Values(s))[len(s)*p/100]
}
func (s samples) median() time.Duration { return s.percentile(50) }

func milliseconds(d time.Duration) string {
	if d >= 100*time.Millisecond {
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
}

func verdict(met bool) string { return map[bool]string{true: "yes", false: "**no**"}[met] }

func compare(what string, ours time.Duration, other string, theirs time.Duration, target float64) {
	ratio := float64(ours) / float64(theirs)
	fmt.Printf("| %s | %s | %s | %s | %.2f | %g | %s |\n", what, milliseconds(ours), other, milliseconds(theirs), ratio, target, verdict(ratio <= target))
}

func bound(what string, value, target float64, unit string) {
	fmt.Printf("| %s | %.3g %s | | | | %g %s | %s |\n", what, value, unit, target, unit, verdict(value <= target))
}
