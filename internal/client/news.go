package client

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/news/inbox"
)

// newsOperation is also the name of its feature.
const newsOperation = "news"

// clientNews is the news of a client that wants it.
type clientNews struct {
	*inbox.Inbox
	// ctx is for the calls that run in the background. It ends when the client is closed.
	ctx    context.Context
	cancel context.CancelFunc
}

// linkNews is how news comes from one host. A reply brings what its own daemon has. What
// happens while calls go elsewhere comes on a subscription, so that no call waits for a
// host but its own.
type linkNews struct {
	// expected means that a daemon there watches a service for the client.
	expected     atomic.Bool
	subscription atomic.Pointer[subscription]
	// redialled is when it was last dialled for its news alone, in Unix nanoseconds.
	redialled atomic.Int64
}

// A subscription is a call that follows the news.
type subscription struct {
	conn   *connection
	cancel context.CancelFunc
}

// WantNews has the daemons watch the services that the client starts or reads. Call it
// before the first call.
func (c *Client) WantNews() {
	ctx, cancel := context.WithCancel(context.Background())
	c.news = &clientNews{inbox.New(), ctx, cancel}
}

// TakeNews returns what has become of those services on all hosts, or "". It gives each
// thing once, and nothing that a reply has told. It never waits, and needs WantNews.
func (c *Client) TakeNews() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range c.links {
		if l.news.expected.Load() && l.news.subscription.Load() == nil {
			c.redialForNews(l)
		}
	}
	return c.news.Take()
}

// NewsArrived gets a value when TakeNews may have something. It needs WantNews.
func (c *Client) NewsArrived() <-chan struct{} { return c.news.Arrived() }

// redialForNews reconnects in the background to a host that has live services, at most
// once in a heartbeat.
func (c *Client) redialForNews(l *link) {
	if time.Since(time.Unix(0, l.news.redialled.Load())) < heartbeat || len(c.news.Live(l.host)) == 0 {
		return
	}
	l.news.redialled.Store(time.Now().UnixNano())
	go func() {
		if conn, err := l.get(c.news.ctx); err == nil {
			c.resumeNews(c.news.ctx, l, conn)
		}
	}()
}

// receiveNews takes in a FrameNews.
func (c *Client) receiveNews(l *link, conn *connection, data []byte) error {
	var news api.News
	if err := json.Unmarshal(data, &news); err != nil {
		return err
	}
	if !c.news.Add(l.host, news) {
		return nil
	}
	// A subscription reaches only the daemons that ran when it began.
	l.news.expected.Store(true)
	if old := l.news.subscription.Swap(nil); old != nil {
		old.cancel()
	}
	go c.resumeNews(c.news.ctx, l, conn)
	return nil
}

// resumeNews makes sure that the link's news comes on conn. If it did not, a daemon may
// have gone, so it first asks what has become of the services that were live.
func (c *Client) resumeNews(ctx context.Context, l *link, conn *connection) {
	old := l.news.subscription.Load()
	if !l.news.expected.Load() || (old != nil && old.conn == conn) || !conn.daemon.Has(newsOperation) {
		return
	}
	if c.exchangeOn(ctx, l, conn, newsOperation, api.NewsRequest{Resume: c.news.Live(l.host)}, nil, &api.Reply{}) != nil {
		return // The next call tries again.
	}
	following, cancel := context.WithCancel(c.news.ctx)
	own := &subscription{conn, cancel}
	if !l.news.subscription.CompareAndSwap(old, own) {
		cancel()
		return
	}
	go func() {
		defer cancel()
		err := c.exchangeOn(following, l, conn, newsOperation, api.NewsRequest{Follow: true}, nil, &api.Reply{})
		// It is answered only when another daemon of the home has gone.
		if l.news.subscription.CompareAndSwap(own, nil) && err == nil {
			c.resumeNews(c.news.ctx, l, conn)
		}
	}()
}

// noteTold keeps out of the news what a reply says itself.
func (c *Client) noteTold(request, reply any) {
	if c.news == nil {
		return
	}
	switch r := request.(type) {
	case api.LogsRequest: // Nobody is shown its status.
	case api.ListRequest:
		if sessions := reply.(api.Listing).Sessions; r.ID != "" && len(sessions) > 0 {
			c.news.Told(sessions[0].Status)
		}
	default:
		c.news.Told(api.StatusesOf(reply)...)
	}
}
