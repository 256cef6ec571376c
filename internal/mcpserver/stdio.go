package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/paddock/paddock/internal/mcptool"
)

const (
	maxMessage = 16 << 20
	tooLarge   = "the message is over the limit of 16 MiB: put the data in a file, and name the file"
	// lastCalls is how long calls may go on once stdin has closed.
	lastCalls = 2 * time.Second
)

// ServeStdio serves one client until in ends, out fails or ctx is done.
//
// It reads the lines itself, because mcp-go's stdio server takes a message of any
// size, and has a fixed number of workers that waiting calls would use up.
func ServeStdio(ctx context.Context, options Options, in io.Reader, out io.Writer) error {
	set, release, err := options.open()
	if err != nil {
		return err
	}
	defer release()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &stdio{server: newServer(options.Local.Build.Version, set), order: set.NewOrder(), worker: make(chan func()), out: out, fail: cancel, calls: map[string]context.CancelFunc{}}
	ctx = context.WithValue(ctx, notifierKey{}, s.notify)
	ended := make(chan error, 1)
	go func() {
		err := s.readAll(ctx, bufio.NewReaderSize(in, 64<<10))
		close(s.worker)
		defer time.AfterFunc(lastCalls, cancel).Stop()
		s.running.Wait()
		ended <- err
	}()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return nil
	}
}

// A stdio is the one client on stdin and stdout.
type stdio struct {
	server  *server.MCPServer
	fail    context.CancelFunc
	running sync.WaitGroup
	order   *mcptool.Order
	// worker takes a call whenever the goroutine that stays is free. Only the reader
	// uses it and hasWorker.
	worker    chan func()
	hasWorker bool

	writing sync.Mutex
	out     io.Writer

	mu    sync.Mutex
	calls map[string]context.CancelFunc // The key is the id's JSON.
}

// An envelope is what a transport needs of a message before the server handles it.
type envelope struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		RequestID json.RawMessage   `json:"requestId"`
		Name      string            `json:"name"`
		Arguments mcptool.Recipient `json:"arguments"`
	} `json:"params"`
}

// refuseTooLarge gives a tool's error where it can, which a model gets to see.
func (e envelope) refuseTooLarge() map[string]any {
	if e.Method == string(mcp.MethodToolsCall) && e.ID != nil {
		return map[string]any{"jsonrpc": "2.0", "id": e.ID, "result": mcp.NewToolResultError(tooLarge)}
	}
	return map[string]any{"jsonrpc": "2.0", "id": e.ID, "error": map[string]any{"code": mcp.INVALID_REQUEST, "message": tooLarge}}
}

func (s *stdio) readAll(ctx context.Context, in *bufio.Reader) error {
	for {
		line, whole, err := readMessage(in)
		if len(bytes.TrimSpace(line)) > 0 {
			s.dispatch(ctx, bytes.TrimPrefix(line, []byte("\ufeff")), whole)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// dispatch handles a notification or initialize at once, and any other request in a
// goroutine of its own.
func (s *stdio) dispatch(ctx context.Context, line []byte, whole bool) {
	var head envelope
	_ = json.Unmarshal(line, &head) // The server says what is wrong with a bad one.
	id := string(head.ID)
	switch {
	case !whole:
		s.write(head.refuseTooLarge())
	case head.Method == string(mcp.MethodNotificationCancelled):
		s.forget(string(head.Params.RequestID))
	case id == "" || head.Method == string(mcp.MethodInitialize):
		s.write(s.server.HandleMessage(ctx, line))
	default:
		ctx, cancel := context.WithCancel(ctx)
		s.mu.Lock()
		s.calls[id] = cancel
		s.mu.Unlock()
		ctx, leave := s.order.Join(ctx, head.Params.Name, head.Params.Arguments)
		s.runCall(func() {
			defer leave()
			defer cancel()
			response := s.server.HandleMessage(ctx, line)
			if s.forget(id) { // A cancelled call gets no answer.
				s.write(response)
			}
		})
	}
}

// runCall runs a call beside the others. One goroutine stays for later calls, because
// a new one spends much of a short call on growing its stack.
func (s *stdio) runCall(call func()) {
	select {
	case s.worker <- call:
		return
	default:
	}
	stays := !s.hasWorker
	s.hasWorker = true
	s.running.Go(func() {
		call()
		if stays {
			for call := range s.worker {
				call()
			}
		}
	})
}

// forget cancels a call, and reports whether it was still wanted.
func (s *stdio) forget(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	cancel, ok := s.calls[id]
	if ok {
		delete(s.calls, id)
		cancel()
	}
	return ok
}

func (s *stdio) notify(method string, params map[string]any) {
	s.write(map[string]any{"jsonrpc": "2.0", "method": method, "params": params})
}

func (s *stdio) write(message any) {
	if message == nil {
		return
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if json.NewEncoder(s.out).Encode(message) != nil {
		s.fail()
	}
}

// readMessage returns a line, or the envelope of one that is over the limit.
func readMessage(in *bufio.Reader) (line []byte, whole bool, err error) {
	var long *oversized
	for {
		part, err := in.ReadSlice('\n')
		if long == nil && len(line)+len(part) > maxMessage+len("\r\n") {
			long = &oversized{}
			long.add(line)
		}
		if long != nil {
			long.add(part)
		} else {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if long != nil {
			return long.envelope(), false, err
		}
		return line, true, err
	}
}
