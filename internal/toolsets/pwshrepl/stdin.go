package pwshrepl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

// feedWait is how long stdio waits for a script after each line that it types.
const feedWait = 5 * time.Second

// A stdinQueue is a session's own stdin. That is a terminal, on which a line that
// no script reads would be run as code. So input waits here, and each line is typed
// only when a script asks for it.
type stdinQueue struct {
	mu     sync.Mutex
	data   []byte
	closed bool
	used   bool // The client has written to it at some time.
}

func (in *stdinQueue) add(data string, closed bool) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.data)+len(data) > api.MaxInput {
		return errors.New("nothing was kept: over 8 MiB of input would be waiting for a script")
	}
	in.data, in.closed = append(in.data, data...), in.closed || closed
	in.used = in.used || data != ""
	return nil
}

// next takes a line, or else the end of file. Both are zero if there is neither.
func (in *stdinQueue) next() (line []byte, eof bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	end := len(in.data)
	if end == 0 {
		eof, in.closed = in.closed, false
		return nil, eof
	}
	if i := bytes.IndexAny(in.data, "\r\n"); i >= 0 {
		end = i + 1
		if bytes.HasPrefix(in.data[i:], []byte("\r\n")) {
			end++
		}
	}
	line, in.data = in.data[:end], in.data[end:]
	return line, false
}

func (in *stdinQueue) waiting() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.data)
}

func (in *stdinQueue) isUsed() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.used
}

// expectsEOF reports whether the reader is a program in a session whose client does not write to
// stdin. pwsh-repl gives those an empty one. PowerShell's own questions wait for their answers.
func (t *toolset) expectsEOF(ctx context.Context, s *session, asking api.Status) bool {
	if asking.Guessed || asking.Hidden || s.stdin.isUsed() {
		return false
	}
	listing, err := t.List(ctx, api.ListRequest{Target: api.Target{ID: asking.ID}})
	return err == nil && len(listing.Sessions[0].Processes) > 1
}

// feed goes on from a reply for as long as the script asks and there is input. It
// returns all the output, and the last status.
func (t *toolset) feed(ctx context.Context, s *session, reply api.Reply, waiting api.Waiting) (text string, _ api.Status, err error) {
	text, restarted := adapter.Output(reply), reply.Restarted
	for err == nil && reply.State == api.Input {
		line, eof := s.stdin.next()
		if line == nil && !eof {
			eof = t.expectsEOF(ctx, s, reply.Status)
			if !eof {
				break
			}
		}
		reply, err = t.Send(ctx, api.SendRequest{Target: api.Target{ID: reply.ID}, Waiting: waiting, Text: line, EOF: eof}, nil)
		if len(text) <= maxText {
			text = adapter.JoinLines(text, adapter.Output(reply))
			if len(text) > maxText {
				text = adapter.JoinLines(text, "[… any further output is in the cache]")
			}
		}
	}
	reply.Restarted = reply.Restarted || restarted
	return text, reply.Status, err
}

// ownStdio is stdio without a name.
func (t *toolset) ownStdio(ctx context.Context, s *session, a mcptool.Arguments) (string, error) {
	if a.Flag("stop") {
		return "", errors.New("stop needs the name of a background process: to end a session, use list_sessions")
	}
	if err := s.stdin.add(a.Text("data"), a.Flag("close")); err != nil {
		return "", err
	}
	var text, note string
	if s.id != "" {
		reply, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: s.id}, Waiting: api.Waiting{Wait: answerWait}}, nil)
		if err == nil {
			text, reply.Status, err = t.feed(ctx, s, reply, api.Waiting{Wait: feedWait})
		}
		if err != nil {
			return "", err
		}
		if !mcptool.Get(a, "readOutput", true) {
			text = ""
		}
		text = t.conclude(ctx, s.id, section("stdout", text), reply.Status, 0)
	}
	if n := s.stdin.waiting(); n > 0 {
		note = fmt.Sprintf("[%d bytes of input are kept until a script reads them.]", n)
	}
	return cmp.Or(adapter.JoinLines(text, note), "(no new output)"), nil
}
