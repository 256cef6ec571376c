package daemon

import (
	"errors"
	"net/http"
	"sync"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// errCallOver is the result of emitting a frame after the reply.
var errCallOver = errors.New("the call has been answered")

// A responder writes the frames that answer one call.
//
// Text of a log leaves the daemon only through finish, a logWriter or a relay, and all
// sync the log first. So whatever a client has read of a log outlives the daemon.
type responder struct {
	host host
	// sessions are those that the call has opened. Only its own goroutine uses this.
	sessions []*supervisor.Session
	// pictures are those that its reply may carry, if it wantsPictures. The same goroutine uses this.
	pictures      []foundPictures
	wantsPictures bool

	mu       sync.Mutex // keeps frames whole, and is held while the client is behind
	w        http.ResponseWriter
	finished bool
}

func newResponder(w http.ResponseWriter, asked http.Header) *responder {
	// These headers would be sent with every reply, and nobody reads them.
	w.Header()["Date"], w.Header()["Content-Type"] = nil, nil
	return &responder{w: w, host: host(asked.Get(api.HostHeader)), wantsPictures: asked.Get(api.PicturesHeader) != ""}
}

// emit sends a frame ahead of the reply, from any goroutine. It blocks while the
// client is behind.
func (r *responder) emit(kind api.FrameKind, data []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished {
		return errCallOver
	}
	if _, err := r.w.Write(api.AppendFrame(nil, kind, data)); err != nil {
		return err
	}
	return http.NewResponseController(r.w).Flush()
}

// announce tells the client which session the call is about, before any wait. It
// returns no error, because the call's context ends if the client has gone.
func (r *responder) announce(s *supervisor.Session) {
	_ = r.emit(api.FrameStarted, []byte(r.host.qualify(s.ID())))
}

// finish sends the last frame: the error if there is one, or else the reply.
func (r *responder) finish(reply any, err error) {
	for _, s := range r.sessions {
		s.Sync()
	}
	var frame []byte
	if worded, ok := errors.AsType[*api.Error](err); ok {
		frame = api.JSONFrame(api.FrameError, worded)
	} else if err != nil {
		message := r.host.errorMessage(err)
		for _, s := range r.sessions {
			message = s.Conceal(message)
		}
		frame = api.JSONFrame(api.FrameError, api.Error{Message: message, Kind: errorKind(err)})
	} else {
		frame = api.JSONFrame(api.FrameReply, r.present(reply))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finished = true
	_, _ = r.w.Write(frame) // A client that has gone needs no reply.
}

// present gives a reply the form in which it is sent: sessions named as the client
// must name them, and a note in the place of each omission.
func (r *responder) present(reply any) any {
	switch reply := reply.(type) {
	case api.Reply:
		return r.host.presentReply(reply)
	case api.Listing:
		return r.host.qualifyListing(reply)
	}
	return reply
}

func errorKind(err error) string {
	switch {
	case errors.Is(err, supervisor.ErrNotFound):
		return api.NoSession
	case asUnstarted(err) != nil:
		return api.NotStarted
	case errors.Is(err, platform.ErrNotFound):
		return api.NoProgram
	case errors.Is(err, platform.ErrNotExecutable):
		return api.NotExecutable
	case errors.Is(err, repl.ErrBusy):
		return api.Busy
	}
	return ""
}

// A logWriter streams text of a session's log to the client.
type logWriter struct {
	out     *responder
	session *supervisor.Session
}

func (w logWriter) Write(text []byte) (int, error) {
	w.session.Sync()
	if err := w.out.emit(api.FrameStdout, text); err != nil {
		return 0, err
	}
	return len(text), nil
}
