//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Each service prints serviceLine and then stays.
const (
	serviceLine    = "in service"
	serviceCommand = "echo " + serviceLine + "; exec sleep 300"
)

func (b *bench) stack() {
	procfile := b.stackFile("Procfile", 20, "", func(n int) string { return fmt.Sprintf("s%d: %s\n", n, serviceCommand) })
	foreman := func() samples { return samples{b.untilAllPrint(20, "foreman", "start", "-f", procfile)} }
	warm := func() samples { return samples{b.untilAllPrint(20, b.binary, "up", "-f", procfile)} }
	cold := func() samples {
		check(b.command(b.binary, "daemon", "stop").Run())
		return warm()
	}
	got := inTurns(15, cold, warm, foreman)
	compare("`paddock up` of 20 services until all have printed, no daemon", got[0].median(), "`foreman start`", got[2].median(), 1)
	compare("the same with the daemon running", got[1].median(), "`foreman start`", got[2].median(), 1)

	m := b.mcp()
	const links = 10
	got = inTurns(15, m.up(b.composeFile(links+1, true)), m.up(b.composeFile(1, true)))
	bound("each link in a chain of ten `ready_log_line` dependencies", (got[0].median()-got[1].median()).Seconds()*1000/links, 20, "ms")
	got = inTurns(7, m.up(b.composeFile(200, false)), m.up(b.composeFile(20, false)))
	compare("`up` of 200 services until all have printed", got[0].median(), "of 20", got[1].median(), 12)
}

// stackFile writes a file of that many entries, in a folder of its own.
func (b *bench) stackFile(name string, services int, head string, entry func(n int) string) string {
	var text strings.Builder
	text.WriteString(head)
	for n := range services {
		text.WriteString(entry(n))
	}
	path := filepath.Join(must(os.MkdirTemp(b.dir, "stack")), name)
	check(os.WriteFile(path, []byte(text.String()), 0o600))
	return path
}

// composeFile describes services that are ready when they have printed. If they are
// chained, each waits for the one before it.
func (b *bench) composeFile(services int, chained bool) string {
	return b.stackFile("process-compose.yaml", services, "processes:\n", func(n int) string {
		entry := fmt.Sprintf("  s%d:\n    command: %s\n    ready_log_line: %s\n", n, serviceCommand, serviceLine)
		if chained && n > 0 {
			entry += fmt.Sprintf("    depends_on: {s%d: {condition: process_log_ready}}\n", n-1)
		}
		return entry
	})
}

// up times the tool until the stack is ready, and then stops the stack.
func (m mcp) up(file string) func() samples {
	return func() samples {
		defer m.call("stop", args{"id": "*"}, "stopped")
		return repeat(1, func() { m.call("up", args{"file": file, "wait_s": 120}, "[state=ready") })
	}
}

// untilAllPrint times a program that shows a stack, from its start until it has shown every
// service's line. It then asks the program to end, and waits for that.
func (b *bench) untilAllPrint(services int, argv ...string) time.Duration {
	cmd := b.command(argv...)
	out := bufio.NewReader(must(cmd.StdoutPipe()))
	took := timed(func() {
		check(cmd.Start())
		for printed := 0; printed < services; {
			if strings.HasSuffix(must(out.ReadString('\n')), "| "+serviceLine+"\n") {
				printed++
			}
		}
	})
	check(cmd.Process.Signal(syscall.SIGTERM))
	must(io.Copy(io.Discard, out))
	_ = cmd.Wait() // Its status tells of the signal.
	return took
}
