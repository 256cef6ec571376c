package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/repls"
	"github.com/paddock/paddock/platform"
)

// peerPatience is how long a peer may take to answer, or to finish leaving.
const peerPatience = 20 * time.Second

// A peerAsk is what one daemon wants of another.
type peerAsk string

const (
	// askWatch keeps the connection open for as long as the daemon runs.
	askWatch peerAsk = "watch"
	// askJoin is askWatch from a new Daemon, which wants to be watched in turn.
	askJoin peerAsk = "join"
	// askInherit has the primary daemon take the sessions of those that have gone.
	askInherit peerAsk = "inherit"
	// askFind looks for the session that Wanted means.
	askFind peerAsk = "find"
	// askHandOver gives the ended session Wanted.Session to Daemon.
	askHandOver peerAsk = "hand-over"
	// askNameFree fails if a live session has the name Wanted.Session.
	askNameFree peerAsk = "name-free"
	// askStack says whether the stack Wanted.Stack is live, and which ports all stacks have.
	askStack peerAsk = "stack"
)

// A peerRequest is the line that follows the greeting api.AskPeer and its welcome. Peers
// may be of different builds, so keys may be added but never changed.
type peerRequest struct {
	Ask    peerAsk `json:"ask"`
	Daemon string  `json:"daemon,omitempty"` // This is the name of the one that asks.
	Wanted wanted  `json:"wanted,omitzero"`
}

// A peerReply is the line that answers a peerRequest.
type peerReply struct {
	Found match  `json:"found,omitzero"`
	Error string `json:"error,omitempty"`
}

// wanted says which session a call means.
type wanted struct {
	Workspace string `json:"workspace,omitempty"`
	// Session is an id or a name. Without it, an eval means a REPL of Preset.
	Session string `json:"session,omitempty"`
	Preset  string `json:"preset,omitempty"`
	Client  string `json:"client,omitempty"`
	Agent   bool   `json:"agent,omitempty"`
	Stack   string `json:"stack,omitempty"`
	// OrPending lets a stack's pending service match, as a live session whose id is its name.
	OrPending bool `json:"or_pending,omitempty"`
}

// A match is one daemon's best session for a call. The zero value is none.
type match struct {
	ID      string    `json:"id"`
	Live    bool      `json:"live,omitempty"`
	Created time.Time `json:"created"`
	Ports   []int     `json:"ports,omitempty"`
	// Unrecorded comes only with a session that is handed over.
	Unrecorded *unrecorded `json:"unrecorded,omitempty"`
}

func (d *daemon) ownMatch(w wanted) match {
	s := d.repls.Lookup(repls.Caller{ID: w.Client, Agent: w.Agent, Workspace: w.Workspace}, repls.Request{Session: w.Session, Preset: w.Preset})
	if w.OrPending && d.hasPending(w, s) {
		return match{ID: w.Session, Live: true}
	}
	if s == nil {
		return match{}
	}
	return match{ID: s.ID(), Live: s.Live(), Created: s.Info().Created}
}

// errPeerGone means that a peer has done nothing, because it has gone or is leaving.
var errPeerGone = errors.New("another daemon of this home has just gone")

// greetPeer opens a connection to a peer, whose deadline the caller must clear
// if it is to last.
func greetPeer(ctx context.Context, p *peer, greeting api.Greeting) (net.Conn, api.Welcome, error) {
	var welcome api.Welcome
	raw, err := platform.Dial(ctx, p.dir)
	if err != nil {
		return nil, welcome, errors.Join(errPeerGone, err)
	}
	_ = raw.SetDeadline(time.Now().Add(peerPatience))
	conn, err := exchangeLines(ctx, raw, greeting, &welcome)
	if err == nil && !p.started.IsZero() && !p.started.Equal(welcome.Started) {
		return nil, welcome, errors.Join(errPeerGone, conn.Close())
	}
	return conn, welcome, err
}

// exchangeLines writes one line and reads one. After an error conn is closed.
func exchangeLines(ctx context.Context, conn net.Conn, send, receive any) (rest net.Conn, err error) {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	err = api.WriteLine(conn, send)
	if err == nil {
		rest, err = api.ReadLine(conn, receive)
	}
	if err == nil {
		return rest, nil
	}
	_ = conn.Close()
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return nil, fmt.Errorf("another daemon of this home does not answer (its pid is in %s): %w", api.DaemonLog, err)
	}
	return nil, errors.Join(errPeerGone, err)
}

// openPeer makes a request of a peer, and leaves the connection open.
func (d *daemon) openPeer(ctx context.Context, p *peer, request peerRequest) (conn net.Conn, welcome api.Welcome, reply peerReply, err error) {
	greeting := api.Greeting{Build: d.build, Purpose: api.AskPeer, Attributes: d.self.attributes, Confinement: new(api.Confinement(d.self.Confinement))}
	conn, welcome, err = greetPeer(ctx, p, greeting)
	if err == nil {
		conn, err = exchangeLines(ctx, conn, request, &reply)
	}
	if err == nil {
		_ = conn.SetDeadline(time.Time{})
	}
	return conn, welcome, reply, err
}

// askPeer makes a request of a peer.
func (d *daemon) askPeer(ctx context.Context, p *peer, request peerRequest) (match, error) {
	conn, _, reply, err := d.openPeer(ctx, p, request)
	if err != nil {
		return match{}, err
	}
	_ = conn.Close()
	if reply.Error != "" {
		return match{}, errors.New(reply.Error)
	}
	return reply.Found, nil
}

// answerPeer serves one peerRequest. A daemon that is leaving still lets itself be watched,
// but hangs up on any other request, so that it is made again of the heir.
func (d *daemon) answerPeer(conn net.Conn, leaving bool) {
	defer conn.Close()
	var request peerRequest
	if _, err := api.ReadLine(conn, &request); err != nil {
		return
	}
	watching := request.Ask == askWatch || request.Ask == askJoin
	if leaving && !watching {
		return
	}
	found, err := d.servePeer(request)
	reply := peerReply{Found: found}
	if err != nil {
		reply.Error = err.Error()
	}
	if api.WriteLine(conn, reply) == nil && watching {
		_, _ = io.Copy(io.Discard, conn) // This lasts until either process ends.
	}
}

func (d *daemon) servePeer(request peerRequest) (match, error) {
	switch request.Ask {
	case askWatch:
		return match{}, nil
	case askJoin:
		d.watchPeer(d.locks.folder(request.Daemon), askWatch)
		return match{}, nil
	case askInherit:
		_, err := d.inheritIfPrimary()
		return match{}, err
	case askFind:
		return d.ownMatch(request.Wanted), nil
	case askHandOver:
		return d.handOver(request.Wanted.Session, request.Daemon)
	case askStack:
		return match{Live: d.stacks.Active(request.Wanted.Stack), Ports: d.stacks.Ports()}, nil
	case askNameFree:
		return match{}, d.sup.CheckNameFree(request.Wanted.Workspace, request.Wanted.Session)
	}
	return match{}, fmt.Errorf("the daemon of Paddock %s cannot do %q for another: end it with paddock daemon stop", d.build.Version, request.Ask)
}

// reserveName is supervisor.Sharing's ReserveName.
func (d *daemon) reserveName(workspace, name string) (release func(), err error) {
	if len(d.peers.all()) == 0 {
		return func() {}, nil
	}
	lock, err := awaitLock(d.ctx, platform.TryLock, filepath.Join(d.locks.run, namesLock))
	if err != nil {
		return nil, err
	}
	release = func() { _ = lock.Close() }
	for _, p := range d.peers.all() {
		_, err := d.askPeer(d.ctx, p, peerRequest{Ask: askNameFree, Wanted: wanted{Workspace: workspace, Session: name}})
		if err != nil && !errors.Is(err, errPeerGone) {
			release()
			return nil, err
		}
	}
	return release, nil
}
