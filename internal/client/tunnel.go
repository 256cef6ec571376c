package client

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/platform"
)

const (
	// loginPatience is inside the minute after which MCP clients give up on a call.
	loginPatience = 40 * time.Second
	// exitPatience is how long a tunnel's command has to leave once its stdin ends.
	exitPatience = time.Second
	// maxQuoted is how many bytes of a failed command's output are shown.
	maxQuoted = 600
)

// A tunnel is a connection through the stdin and stdout of a command such as ssh.
// It has no deadlines, which the HTTP/2 client does not use.
type tunnel struct {
	cmd           *exec.Cmd
	stdin, stdout *os.File
	reader        *bufio.Reader
	diagnostics   tail // This is its stderr, and its stdout before the hello.
	exited        chan struct{}
	closeOnce     sync.Once
}

// dialer returns the way to a host's daemon. It looks the host up at each connection,
// so that a change to config.toml needs no restart.
func (c *Client) dialer(host string) dialFunc {
	return func(ctx context.Context) (net.Conn, api.Build, error) {
		var daemon api.Build
		argv, err := c.hostArgv(host)
		if err != nil {
			return nil, daemon, err
		}
		t, err := startTunnel(argv)
		if err != nil {
			return nil, daemon, fmt.Errorf("cannot reach %s: %w", host, err)
		}
		h, err := t.awaitHello(ctx, loginPatience)
		if err == nil {
			daemon, err = h.daemon(c.local.Build)
		}
		if err != nil {
			_ = t.cmd.Process.Kill() // It may have exited already.
			_ = t.Close()
			return nil, daemon, fmt.Errorf("cannot reach %s: %w", host, err)
		}
		if h.Warning != "" && c.local.Warn != nil {
			c.local.Warn(host + ": " + render.OneLine(h.Warning, maxQuoted))
		}
		return t, daemon, nil
	}
}

func startTunnel(argv []string) (*tunnel, error) {
	theirIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	stdout, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	defer theirOut.Close()
	t := &tunnel{cmd: exec.Command(argv[0], argv[1:]...), stdin: stdin, stdout: stdout, reader: bufio.NewReaderSize(stdout, 64<<10), exited: make(chan struct{})}
	t.cmd.Stdin, t.cmd.Stdout, t.cmd.Stderr, t.cmd.WaitDelay = theirIn, theirOut, &t.diagnostics, exitPatience
	// Ctrl-C is for the session at the far end, and must not end the way there.
	platform.Seclude(t.cmd)
	if err := t.cmd.Start(); err != nil {
		return nil, errors.Join(err, stdin.Close(), stdout.Close())
	}
	go func() {
		_ = t.cmd.Wait() // ProcessState has the result.
		close(t.exited)
		time.AfterFunc(exitPatience, func() { _ = t.Close() }) // A child of it may hold the pipes.
	}()
	return t, nil
}

// awaitHello returns the proxy's hello, or an error that says why none came and what to try.
func (t *tunnel) awaitHello(ctx context.Context, patience time.Duration) (hello, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stop := context.AfterFunc(limited, func() { _ = t.Close() })
	h, err := readHello(t.reader, &t.diagnostics)
	switch inTime := stop(); {
	case !inTime && ctx.Err() != nil:
		return h, ctx.Err()
	case !inTime:
		return h, fmt.Errorf("paddock proxy did not answer in %v%s. The machine may be down, or a login script may wait for input; try: %s", patience, t.diagnostics.quote(), t.commandLine())
	case !errors.Is(err, io.EOF):
		return h, err
	}
	_ = t.Close()
	<-t.exited
	advice := "This must work without asking anything (for ssh: a known host key, and a key or an agent)"
	// A Unix shell and cmd.exe report a missing program by a status, and PowerShell and
	// container runtimes in words.
	if code, said := t.cmd.ProcessState.ExitCode(), t.diagnostics.quote(); code == 127 || code == 9009 ||
		strings.Contains(said, "is not recognized") || strings.Contains(said, "executable file not found") {
		advice = "Install paddock there, or give its full path in command under [hosts.NAME] in config.toml. The command was"
	}
	return h, fmt.Errorf("%s ended (%v)%s. %s: %s", t.cmd.Args[0], t.cmd.ProcessState, t.diagnostics.quote(), advice, t.commandLine())
}

func (t *tunnel) commandLine() string {
	words := make([]string, len(t.cmd.Args))
	for i, word := range t.cmd.Args {
		words[i] = render.Quote(word)
	}
	return strings.Join(words, " ")
}

func (t *tunnel) Read(p []byte) (int, error)  { return t.reader.Read(p) }
func (t *tunnel) Write(p []byte) (int, error) { return t.stdin.Write(p) }

// Close does not wait: the command leaves by itself when its stdin ends.
func (t *tunnel) Close() error {
	t.closeOnce.Do(func() {
		_, _ = t.stdin.Close(), t.stdout.Close()
		time.AfterFunc(exitPatience, func() { _ = t.cmd.Process.Kill() }) // It has usually exited by then.
	})
	return nil
}

func (t *tunnel) LocalAddr() net.Addr              { return &net.UnixAddr{Net: "pipe"} }
func (t *tunnel) RemoteAddr() net.Addr             { return &net.UnixAddr{Net: "pipe", Name: t.cmd.Path} }
func (t *tunnel) SetDeadline(time.Time) error      { return os.ErrNoDeadline }
func (t *tunnel) SetReadDeadline(time.Time) error  { return os.ErrNoDeadline }
func (t *tunnel) SetWriteDeadline(time.Time) error { return os.ErrNoDeadline }

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	t.data = t.data[max(0, len(t.data)-maxQuoted):]
	return len(p), nil
}

// quote returns a clause for an error, or "" if nothing was written.
func (t *tail) quote() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if text := render.OneLine(strings.ReplaceAll(string(t.data), "\r", ""), maxQuoted); text != "" {
		return `, after "` + text + `"`
	}
	return ""
}
