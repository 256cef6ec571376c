//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// A bench is a private home and daemon.
type bench struct {
	binary, dir string
	env         []string
	cleanups    []func()
}

func measure(binary string, run func(*bench)) {
	b := &bench{binary: binary, dir: must(os.MkdirTemp("", "paddock-bench"))}
	// Every contender gets the system's own bash and Python.
	b.env = []string{"PATH=/usr/bin:/bin", "HOME=" + b.dir, "PADDOCK_HOME=" + filepath.Join(b.dir, "home"), "LANG=C.UTF-8", "TERM=xterm-256color"}
	defer func() {
		for _, cleanup := range b.cleanups {
			cleanup()
		}
		_ = b.command(b.binary, "daemon", "stop").Run()
		_ = os.RemoveAll(b.dir)
	}()
	run(b)
}

func (b *bench) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Dir = b.env, b.dir
	return cmd
}

// A peer is a child that answers lines.
type peer struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func (b *bench) peer(argv ...string) peer {
	cmd := b.command(argv...)
	cmd.Stderr = os.Stderr
	p := peer{cmd, must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))}
	check(cmd.Start())
	b.cleanups = append(b.cleanups, p.close)
	return p
}

func (p peer) close() {
	_ = p.in.Close()
	_ = p.cmd.Wait()
}

type args = map[string]any

// mcp is the least that a client can be, so that its own time hardly counts.
type mcp struct{ peer }

func (b *bench) mcp() mcp {
	m := mcp{b.peer(b.binary, "mcp")}
	m.request("initialize", args{"protocolVersion": "2025-06-18", "capabilities": args{}, "clientInfo": args{"name": "bench", "version": "1"}})
	must(io.WriteString(m.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"))
	return m
}

func (m mcp) request(method string, params args) []byte {
	check(json.NewEncoder(m.in).Encode(args{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
	return must(m.out.ReadBytes('\n'))
}

// reply calls a tool and returns the text that it answers.
func (m mcp) reply(tool string, arguments args) string {
	var response struct {
		Result struct{ Content []struct{ Text string } }
	}
	check(json.Unmarshal(m.request("tools/call", args{"name": tool, "arguments": arguments}), &response))
	return response.Result.Content[0].Text
}

// call insists on a reply that holds want, and returns the session's id.
func (m mcp) call(tool string, arguments args, want string) string {
	text := m.reply(tool, arguments)
	if !strings.Contains(text, want) {
		panic(fmt.Sprintf("%s %v: no %q in %.500s", tool, arguments, want, text))
	}
	return strings.TrimPrefix(strings.Fields(text)[0], "[id=")
}

func (b *bench) daemonPID() int {
	var status struct{ PID int }
	check(json.Unmarshal(must(b.command(b.binary, "daemon", "status", "--json").Output()), &status))
	return status.PID
}

// megabytes reads a size from one of a process's files in /proc.
func megabytes(pid int, file, key string) float64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file)))), "\n"+key)
	return must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) / 1024
}
