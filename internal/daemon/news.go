package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

// adopt ties the client to a service that was started for it outside a call: the service
// stays while an agent does, and its end is news, even if that has already come. Like act
// and post, it may be called from any goroutine, also after the client has gone.
func (c *client) adopt(s *supervisor.Session) {
	if log, err := s.Log(); err == nil { // Only an ended session can have no log.
		c.use(s, log)
	}
	c.feed.WatchLive(s)
}

// act says that a service is about to be stopped or restarted for the client, which is
// no news to it until done is called.
func (c *client) act(s *supervisor.Session) (done func()) { return c.feed.Act(s) }

// post gives the client news of a service that has no session.
func (c *client) post(name, text string) { c.feed.Post(name, text) }

// callNews is a call's part in its client's news.
type callNews struct {
	// acts means that the call stops or resets the sessions that it opens, and signal is
	// what it sends them.
	acts   bool
	signal signals.Signal

	mu     sync.Mutex
	opened []*supervisor.Session
	done   []func()
}

// intend notes what a request will do to the sessions that it opens.
func (n *callNews) intend(request any) {
	switch r := request.(type) {
	case api.StopRequest:
		n.acts = true
	case api.ManageRequest:
		n.acts = r.Action == "reset"
	case api.SignalRequest:
		n.signal, _ = signals.Parse(r.Signal) // The operation refuses a bad one.
	}
}

// watch makes a service that the call has opened a source of news for its client.
func (c *call) watch(s *supervisor.Session) {
	if !s.Info().Service {
		return
	}
	c.client.feed.Watch(s)
	c.client.feed.Signal(s, c.news.signal)
	c.news.mu.Lock()
	defer c.news.mu.Unlock()
	c.news.opened = append(c.news.opened, s)
	if c.news.acts {
		c.news.done = append(c.news.done, c.client.act(s))
	}
}

// sendNews goes just ahead of a reply. It first brings the news up to what the reply
// says, so that the client can tell which items the reply has made needless.
func (d *daemon) sendNews(c *call, reply any) {
	told := api.StatusesOf(reply)
	c.news.mu.Lock()
	defer c.news.mu.Unlock()
	for _, s := range slices.Concat(c.news.opened, d.sessionsOfStack(reply)) {
		d.news.Refresh(s)
		if slices.ContainsFunc(told, func(status api.Status) bool { return status.State == api.Input && status.ID == s.ID() }) {
			d.news.Look(s)
		}
	}
	for _, done := range c.news.done {
		done()
	}
	if header := c.header.Get(api.NewsHeader); header != "" {
		_, _ = c.emitNews(c.client.feed.Received(header)) // The next call carries what this one could not.
	}
}

// sessionsOfStack returns the sessions that a stack's reply tells of, which its call has not opened.
func (d *daemon) sessionsOfStack(reply any) (sessions []*supervisor.Session) {
	stack, _ := reply.(api.StackReply)
	for _, service := range stack.Services {
		if service.ID == "" {
			continue
		}
		if s, err := d.sup.Find("", service.ID); err == nil { // A peer may have it.
			sessions = append(sessions, s)
		}
	}
	return sessions
}

// emitNews sends the items beyond a serial, if there are any, and returns the newest's.
func (c *call) emitNews(after uint64) (uint64, error) {
	news := c.client.feed.Since(after)
	if len(news.Items) == 0 {
		return after, nil
	}
	data, err := json.Marshal(news)
	if err != nil {
		return after, err
	}
	return news.Serial, c.out.emit(api.FrameNews, data)
}

// serveNews carries out a NewsRequest here and in every peer.
func (d *daemon) serveNews(c *call, r api.NewsRequest) (api.Reply, error) {
	var peers []*peer
	if !c.conn.greeting.Forwarded {
		peers = d.peers.all()
	}
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	var forwarding sync.WaitGroup
	for _, p := range peers {
		forwarding.Go(func() {
			if gone := forwardNews(ctx, p, c, r); gone && r.Follow {
				cancel() // The client must ask anew, for what became of the peer's services.
			}
		})
	}
	if r.Follow {
		d.followNews(ctx, c)
		cancel()
	}
	forwarding.Wait()
	for _, id := range r.Resume {
		if s, err := d.sup.Find(c.caller.Workspace, id); err == nil { // A peer may have it.
			c.client.feed.WatchLive(s)
		}
	}
	return api.Reply{}, nil
}

// forwardNews passes on a peer's news, and reports whether the peer has gone, once its
// sessions are another's. A peer that fails otherwise, as an older one does, has no news.
func forwardNews(ctx context.Context, p *peer, c *call, r api.NewsRequest) (gone bool) {
	part := &call{ctx: ctx, conn: c.conn, out: c.out, input: http.NoBody}
	if _, err := forward(p, part, "news", &r, c.forwardedHeader()); !errors.Is(err, errPeerGone) {
		return false
	}
	select {
	case <-p.gone:
	case <-ctx.Done():
	case <-time.After(peerPatience):
	}
	return true
}

// followNews sends news as it happens, until ctx ends or the client has gone.
func (d *daemon) followNews(ctx context.Context, c *call) {
	// A client that only listens does not keep an idle daemon from leaving.
	d.countCalls(-1)
	defer d.countCalls(1)
	feed := c.client.feed
	sent := feed.Received(c.header.Get(api.NewsHeader))
	for {
		advanced := feed.Advanced()
		newest, err := c.emitNews(sent)
		if err != nil {
			return
		}
		sent = newest
		select {
		case <-advanced:
		case <-ctx.Done():
			return
		}
	}
}

func (d *daemon) countCalls(change int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.calls += change
}
