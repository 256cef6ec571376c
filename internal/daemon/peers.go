package daemon

import (
	"context"
	"io"
	"log"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A peer is another daemon of this home and machine.
type peer struct {
	name string // It is "" for one that was the primary from its start.
	dir  string // It listens there.
	// started tells it from a successor at the usual socket. It is zero for whichever daemon listens at dir.
	started time.Time
	// supersedes means that it was started later, and can serve all whom this daemon can.
	supersedes bool
	// gone is closed when it has gone and its sessions have been inherited.
	gone chan struct{}
}

// peers are the other daemons that run. A daemon introduces itself to all of them as it
// starts, and then each pair keeps connections open whose end tells that one has gone.
type peers struct {
	mu   sync.Mutex              // is held to replace list
	list atomic.Pointer[[]*peer] // is all that a call looks at while there is one daemon
}

func (ps *peers) all() []*peer {
	if list := ps.list.Load(); list != nil {
		return *list
	}
	return nil
}

// add reports false for a peer that is known already. Only names tell that, so a peer
// without one may stand beside the entry of its dead predecessor for a moment.
func (ps *peers) add(p *peer) bool {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if p.name != "" && slices.ContainsFunc(ps.all(), func(known *peer) bool { return known.name == p.name }) {
		return false
	}
	ps.list.Store(new(append(slices.Clone(ps.all()), p)))
	return true
}

func (ps *peers) remove(p *peer) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.list.Store(new(slices.DeleteFunc(slices.Clone(ps.all()), func(known *peer) bool { return known == p })))
}

// superseded reports whether new callers are better served by a peer.
func (ps *peers) superseded() bool {
	return slices.ContainsFunc(ps.all(), func(p *peer) bool { return p.supersedes })
}

// joinPeers introduces this daemon, which already listens, to all others.
func (d *daemon) joinPeers() {
	for _, name := range d.locks.otherNames() {
		d.watchPeer(d.locks.folder(name), askJoin)
	}
	if d.locks.name == "" {
		d.locks.removeDeadFolders()
		return
	}
	d.watchPeer(d.locks.run, askJoin)
	d.settle() // The primary may have gone meanwhile.
}

// watchPeer makes the daemon at dir a peer until it has gone. It does nothing if none
// answers there.
func (d *daemon) watchPeer(dir string, ask peerAsk) {
	conn, welcome, _, err := d.openPeer(d.ctx, &peer{dir: dir}, peerRequest{Ask: ask, Daemon: d.locks.name})
	if err != nil {
		return
	}
	p := &peer{
		name: welcome.Name, dir: d.locks.folder(welcome.Name), started: welcome.Started, gone: make(chan struct{}),
		// Only an older daemon gives way, so two never give way to each other.
		supersedes: len(welcome.Excess) == 0 && welcome.Started.After(d.started),
	}
	if (p.name != "" && p.name == d.locks.name) || !d.peers.add(p) {
		_ = conn.Close()
		return
	}
	go d.awaitPeerEnd(p, conn)
	if p.supersedes {
		go d.leaveWhenIdle(p.gone)
	}
}

// awaitPeerEnd sees to it that the sessions of a peer are inherited once it has gone.
func (d *daemon) awaitPeerEnd(p *peer, conn net.Conn) {
	defer close(p.gone)
	defer d.peers.remove(p)
	defer conn.Close()
	defer context.AfterFunc(d.ctx, func() { _ = conn.Close() })()
	_, _ = io.Copy(io.Discard, conn)
	// A process that is killed may lose its connections before its locks.
	for p.name != "" && d.ctx.Err() == nil && d.locks.runs(p.name) {
		time.Sleep(lockPoll)
	}
	d.settle()
}

// settle returns once there is a primary daemon, which may be this one, and it has
// inherited all sessions that no daemon has.
func (d *daemon) settle() {
	for deadline := time.Now().Add(lockPatience); d.ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(lockPoll) {
		primary, err := d.inheritIfPrimary()
		if err != nil {
			log.Printf("cannot take over from another daemon: %v", err)
		}
		if primary || err != nil {
			return
		}
		if _, err := d.askPeer(d.ctx, &peer{dir: d.locks.run}, peerRequest{Ask: askInherit}); err == nil {
			return
		}
	}
}

// inheritIfPrimary first becomes the primary daemon, if there is none.
func (d *daemon) inheritIfPrimary() (primary bool, err error) {
	primary, err = d.locks.becomePrimary(d.listenAt)
	if !primary {
		return false, err
	}
	d.locks.removeDeadFolders()
	return true, d.sup.Inherit()
}
