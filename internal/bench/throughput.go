//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
)

const logLine = "2026-01-02T15:04:05.000Z INFO request served in 12 ms with status 200 for a path"

func flood(bytes int) string { return fmt.Sprintf("yes '%s' | head -c %d", logLine, bytes) }

func (b *bench) terminalFlood() {
	m := b.mcp()
	got := inTurns(5,
		times(1, func() { m.call("run", args{"argv": []string{"seq", "3000000"}, "tty": true}, "\n3000000") }),
		times(1, func() {
			cmd := b.command("seq", "3000000")
			terminal := must(pty.Start(cmd))
			defer terminal.Close()
			for buffer := make([]byte, 64<<10); ; {
				if _, err := terminal.Read(buffer); err != nil {
					break
				}
			}
			check(cmd.Wait())
		}))
	compare("`seq 3000000` on a terminal", got[0].median(), "draining a bare PTY", got[1].median(), 1.25)
}

func (b *bench) pipeFlood() {
	m, command := b.mcp(), flood(1e9)
	got := inTurns(3,
		times(1, func() { m.call("run", args{"command": command, "wait_s": 120}, "exit=0") }),
		func() samples {
			defer os.Remove(filepath.Join(b.dir, "copy"))
			return repeat(1, func() { check(b.command("bash", "-c", command+" | cat >copy").Run()) })
		})
	compare("1 GB through pipes", got[0].median(), "`cat` to a file", got[1].median(), 4)
	bound("1 GB through pipes, the daemon's peak memory", megabytes(b.daemonPID(), "status", "VmHWM:"), 64, "MB")
}

func (b *bench) read() {
	m := b.mcp()
	sizes := []int{250e6, 2.5e6}
	var tails, pages []func() samples
	for _, size := range sizes {
		id := m.call("run", args{"command": flood(size), "wait_s": 120}, "exit=0")
		tails = append(tails, times(100, func() { m.call("read", args{"id": id, "tail": 100}, logLine) }))
		pages = append(pages, times(100, func() { m.call("read", args{"id": id, "from": size / len(logLine) / 2, "lines": 100}, logLine) }))
	}
	got := inTurns(10, append(tails, pages...)...)
	compare("last 100 lines of a 250 MB log", got[0].median(), "of a 2.5 MB log", got[1].median(), 2)
	compare("100 lines from the middle of a 250 MB log", got[2].median(), "of a 2.5 MB log", got[3].median(), 2)
}

func (b *bench) stop() {
	const script = "for i in {1..199}; do sleep 60 & done; echo ready; wait"
	const settle = 200 * time.Millisecond // This lets the last process finish starting.
	const setChildSubreaper = 36
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0); errno != 0 {
		panic(errno)
	}
	m := b.mcp()
	got := inTurns(15, func() samples {
		id := m.call("run", args{"command": script, "background": true, "until": "ready"}, "matched")
		time.Sleep(settle)
		return repeat(1, func() { m.call("stop", args{"id": id, "grace_s": 0}, "killed=200") })
	}, func() samples {
		cmd := b.command("bash", "-c", script)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		out := must(cmd.StdoutPipe())
		defer out.Close()
		check(cmd.Start())
		must(bufio.NewReader(out).ReadString('\n'))
		time.Sleep(settle)
		return repeat(1, func() {
			check(syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
			for err := error(nil); !errors.Is(err, syscall.ECHILD); {
				_, err = syscall.Wait4(-cmd.Process.Pid, nil, 0, nil)
			}
		})
	})
	compare("stop of 200 processes, no grace", got[0].median(), "killing and reaping a process group", got[1].median(), 2)
}

func (b *bench) digest() {
	for _, c := range []struct {
		name       string
		maxSeconds float64
		line       func(n int) string
	}{
		{"a build log", 5, func(n int) string {
			if n%50 == 0 {
				return fmt.Sprintf("src/unit%d.c:%d:9: warning: unused variable 'v%d' [-Wunused-variable]", n/50, n%900, n)
			}
			return fmt.Sprintf("[%3d%%] Building C object CMakeFiles/app.dir/src/unit%d.c.o", n%100, n)
		}},
		{"errors that all differ", 15, func(n int) string {
			return fmt.Sprintf("src/unit%d.c:%d:9: error: %x is not declared in scope %x", n, n%900, uint32(n)*2654435761, n*40503)
		}},
	} {
		var peak float64
		run := func(size int) time.Duration {
			path := filepath.Join(b.dir, "build.log")
			file := must(os.Create(path))
			out := bufio.NewWriter(file)
			for n, written := 0, 0; written < size; n++ {
				written += must(fmt.Fprintln(out, c.line(n)))
			}
			check(out.Flush())
			check(file.Close())
			return repeat(3, func() {
				cmd := b.command(b.binary, "digest", path)
				if summary := string(must(cmd.Output())); !strings.Contains(summary, "src/unit") {
					panic(summary)
				}
				peak = max(peak, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
			}).median()
		}
		large, small := run(100e6), run(10e6)
		bound("digest of 100 MB, "+c.name, large.Seconds(), c.maxSeconds, "s")
		bound("digest of 100 MB, "+c.name+", peak memory", peak, 100, "MB")
		compare("digest of 100 MB, "+c.name, large, "of 10 MB", small, 12)
	}
}
