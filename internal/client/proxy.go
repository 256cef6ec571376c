package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
)

// helloMark sets a proxy's first line apart from what a login script prints.
const helloMark = "paddock-proxy-hello "

// A hello is that line. Every build must understand it, so keys may be added but
// never changed.
type hello struct {
	// Daemon is the build of the daemon behind the proxy. The proxy only copies bytes,
	// so its own features do not count. A proxy of the first release leaves this out.
	Daemon *api.Build `json:"daemon,omitempty"`
	// Version is for clients of the first release, which hang up unless it is theirs.
	Version string `json:"version"`
	Error   string `json:"error,omitempty"`
	Warning string `json:"warning,omitempty"`
}

// firstRelease is the version of the release whose protocol has no number.
const firstRelease = "083a607"

// newHello announces a daemon. A proxy speaks first and cannot know its client, so it
// gives the first release's version whenever that release could use the daemon.
func newHello(daemon api.Build) hello {
	h := hello{Daemon: &daemon, Version: daemon.Version}
	if daemon.Speaks() == 1 && !daemon.IsFirstRelease() {
		h.Version = firstRelease
	}
	return h
}

// daemon returns the far daemon's build, or why a client of this build cannot use it.
func (h hello) daemon(client api.Build) (api.Build, error) {
	daemon := api.Build{Version: h.Version}
	if h.Daemon != nil {
		daemon = *h.Daemon
	}
	daemon.Version = render.OneLine(daemon.Version, maxVersion)
	switch {
	case h.Error != "":
		return daemon, errors.New(render.OneLine(h.Error, maxQuoted))
	case daemon.Speaks() != client.Speaks():
		return daemon, fmt.Errorf("it has Paddock %s with protocol %d, and this is %s with protocol %d: upgrade the one with the lower protocol",
			daemon.Version, daemon.Speaks(), client.Version, client.Speaks())
	}
	return daemon, nil
}

const (
	// maxVersion is how much of a far daemon's version is shown.
	maxVersion = 80
	// maxNoise is how much may come before the hello.
	maxNoise = 1 << 20
	// proxySilence is many heartbeats. After it the client is taken to be gone, which
	// sshd by itself may not notice for hours.
	proxySilence = 2 * time.Minute
)

// Proxy joins a client on another machine to this daemon, until either has gone.
func (l Local) Proxy(ctx context.Context, in io.Reader, out io.Writer) error {
	var warning string
	l.Warn = func(text string) { warning = text }
	l.Build.Features = nil // The daemon must not take these for the client's.
	conn, daemon, err := l.Connect(ctx)
	if err != nil {
		daemon = l.Build
	} else {
		defer conn.Close()
	}
	h := newHello(daemon)
	h.Warning = warning
	if err != nil {
		h.Error = err.Error()
	}
	line, _ := json.Marshal(h) // Plain data cannot fail.
	if _, writeErr := fmt.Fprintf(out, "%s%s\n", helloMark, line); err != nil || writeErr != nil {
		return errors.Join(err, writeErr)
	}
	return join(conn, in, out)
}

// join copies both ways until either end has gone or the client has fallen silent.
func join(daemon io.ReadWriter, in io.Reader, out io.Writer) error {
	silence := time.NewTimer(proxySilence)
	defer silence.Stop()
	ended := make(chan struct{}, 2)
	// A copy fails only when one end has gone, which is the normal way to end.
	go func() {
		_, _ = io.Copy(daemon, watchedReader{in, silence})
		ended <- struct{}{}
	}()
	go func() {
		_, _ = io.Copy(out, daemon)
		ended <- struct{}{}
	}()
	select {
	case <-ended:
		return nil
	case <-silence.C:
		return fmt.Errorf("the client has been silent for %v", proxySilence)
	}
}

// A watchedReader restarts a timer at each read.
type watchedReader struct {
	io.Reader
	silence *time.Timer
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.silence.Reset(proxySilence)
	return r.Reader.Read(p)
}

// readHello passes all that comes before the hello to noise. It returns io.EOF if
// the stream ends first.
func readHello(in *bufio.Reader, noise io.Writer) (h hello, err error) {
	for skipped := 0; skipped < maxNoise; {
		line, err := in.ReadSlice('\n')
		if _, text, ok := bytes.Cut(line, []byte(helloMark)); ok && err == nil && json.Unmarshal(text, &h) == nil {
			if bytes.HasSuffix(text, []byte("\r\n")) {
				return h, errors.New("the command gives paddock proxy a terminal, which changes bytes: leave out -t")
			}
			return h, nil
		}
		_, _ = noise.Write(line)
		skipped += len(line)
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return h, io.EOF
		}
	}
	return h, errors.New("over 1 MiB came before any word from paddock proxy: look at the login scripts there")
}
