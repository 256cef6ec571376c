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

	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/platform"
)

const (
	// loginPatience is inside the minute after which MCP clients give up on a call.
	loginPatience = 40 * time.Second
	// exitPatience is how long a tunnel's command has to leave once its stdin ends.
	exitPatience = time.Second
	// lastWords is how many bytes of a failed command's output are shown.
	lastWords = 600
)

// A tunnel is a connection through the stdin and stdout of a command such as ssh.
// It has no deadlines, which the HTTP/2 client does not use.
type tunnel struct {
	cmd           *exec.Cmd
	stdin, stdout *os.File
	reader        *bufio.Reader
	said          tail // its stderr, and its stdout before the hello
	exited        chan struct{}
	closeOnce     sync.Once
}

// dialer looks the host up at each connection, so that a change needs no restart.
func (c *Client) dialer(host string) func(context.Context) (net.Conn, error) {
	return func(ctx context.Context) (net.Conn, error) {
		argv, err := c.hostArgv(host)
		if err != nil {
			return nil, err
		}
		t, err := startTunnel(argv)
		if err != nil {
			return nil, fmt.Errorf("cannot reach %s: %w", host, err)
		}
		h, err := t.awaitHello(ctx, loginPatience)
		switch {
		case err != nil:
		case h.Version != c.local.Version:
			err = fmt.Errorf("it has Paddock %s and this is %s: install the same version on both", render.OneLine(h.Version, 80), c.local.Version)
		case h.Error != "":
			err = errors.New(render.OneLine(h.Error, lastWords))
		}
		if err != nil {
			_ = t.cmd.Process.Kill() // it may have exited
			_ = t.Close()
			return nil, fmt.Errorf("cannot reach %s: %w", host, err)
		}
		if h.Warning != "" && c.local.Warn != nil {
			c.local.Warn(host + ": " + render.OneLine(h.Warning, lastWords))
		}
		return t, nil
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
	t.cmd.Stdin, t.cmd.Stdout, t.cmd.Stderr, t.cmd.WaitDelay = theirIn, theirOut, &t.said, exitPatience
	// Ctrl-C is for the session at the far end, and must not end the way there.
	platform.Seclude(t.cmd)
	if err := t.cmd.Start(); err != nil {
		return nil, errors.Join(err, stdin.Close(), stdout.Close())
	}
	go func() {
		_ = t.cmd.Wait() // ProcessState has it
		close(t.exited)
		time.AfterFunc(exitPatience, func() { _ = t.Close() }) // a child of it may hold the pipes
	}()
	return t, nil
}

func (t *tunnel) awaitHello(ctx context.Context, patience time.Duration) (hello, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stop := context.AfterFunc(limited, func() { _ = t.Close() })
	h, err := readHello(t.reader, &t.said)
	switch inTime := stop(); {
	case !inTime && ctx.Err() != nil:
		return h, ctx.Err()
	case !inTime:
		return h, fmt.Errorf("paddock proxy did not answer in %v%s. The machine may be down, or a login script may wait for input; try: %s", patience, t.said.quote(), t.commandLine())
	case !errors.Is(err, io.EOF):
		return h, err
	}
	_ = t.Close()
	<-t.exited
	advice := "This must work without asking anything (for ssh: a known host key, and a key or an agent)"
	// The statuses of a Unix shell and of cmd.exe, and the words of PowerShell and of container runtimes.
	if code, said := t.cmd.ProcessState.ExitCode(), t.said.quote(); code == 127 || code == 9009 ||
		strings.Contains(said, "is not recognized") || strings.Contains(said, "executable file not found") {
		advice = "Install paddock there, or give its full path in command under [hosts.NAME] in config.toml. The command was"
	}
	return h, fmt.Errorf("%s ended (%v)%s. %s: %s", t.cmd.Args[0], t.cmd.ProcessState, t.said.quote(), advice, t.commandLine())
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
		time.AfterFunc(exitPatience, func() { _ = t.cmd.Process.Kill() }) // it has usually exited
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
	t.data = t.data[max(0, len(t.data)-lastWords):]
	return len(p), nil
}

// quote is a clause for an error, if anything was written.
func (t *tail) quote() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if text := render.OneLine(strings.ReplaceAll(string(t.data), "\r", ""), lastWords); text != "" {
		return `, after "` + text + `"`
	}
	return ""
}
