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
)

// helloMark sets a proxy's first line apart from what a login script prints.
const helloMark = "paddock-proxy-hello "

// A hello is that line. Every version must understand it, so its keys never change.
type hello struct {
	Version string `json:"version"`
	Error   string `json:"error,omitempty"`
	Warning string `json:"warning,omitempty"`
}

const (
	// maxNoise is how much may come before the hello.
	maxNoise = 1 << 20
	// proxySilence is many heartbeats. After it the client is taken to be gone, which
	// sshd by itself may not notice for hours.
	proxySilence = 2 * time.Minute
)

// Proxy joins a client on another machine to this daemon, until either has gone.
func (l Local) Proxy(ctx context.Context, in io.Reader, out io.Writer) error {
	h := hello{Version: l.Version}
	l.Warn = func(text string) { h.Warning = text }
	conn, err := l.Connect(ctx)
	if err != nil {
		h.Error = err.Error()
	} else {
		defer conn.Close()
	}
	line, _ := json.Marshal(h) // plain data cannot fail
	if _, writeErr := fmt.Fprintf(out, "%s%s\n", helloMark, line); err != nil || writeErr != nil {
		return errors.Join(err, writeErr)
	}
	return join(conn, in, out)
}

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
		if skipped += len(line); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return h, io.EOF
		}
	}
	return h, errors.New("over 1 MiB came before any word from paddock proxy: look at the login scripts there")
}
