package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
)

// peerLinks are the connections on which one client's connection has its calls forwarded.
// They last as long as it does, so that a peer sees the client come and go.
type peerLinks struct {
	mu     sync.Mutex // is held while a link is made
	links  map[*peer]peerLink
	closed bool
}

type peerLink struct {
	*http.ClientConn
	build api.Build
}

// get returns the link to a peer, which it greets in the client's name.
func (pl *peerLinks) get(ctx context.Context, p *peer, greeting api.Greeting) (peerLink, error) {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	if pl.closed {
		return peerLink{}, net.ErrClosed
	}
	if link, ok := pl.links[p]; ok && link.Err() == nil {
		return link, nil
	}
	greeting.Replace, greeting.IfConfined, greeting.Forwarded = false, api.ServeAnyway, true
	conn, welcome, err := greetPeer(ctx, p, greeting)
	if err != nil {
		return peerLink{}, err
	}
	switch {
	case welcome.Leaving:
		return peerLink{}, errors.Join(errPeerGone, conn.Close())
	case welcome.Refusal != "":
		return peerLink{}, errors.Join(errors.New(welcome.Refusal), conn.Close())
	}
	_ = conn.SetDeadline(time.Time{})
	transport := &http.Transport{
		Protocols: api.Protocols(), DisableCompression: true,
		DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil },
	}
	client, err := transport.NewClientConn(ctx, "http", "paddock:80")
	if err != nil {
		return peerLink{}, errors.Join(errPeerGone, err, conn.Close())
	}
	if pl.links == nil {
		pl.links = map[*peer]peerLink{}
	}
	pl.links[p] = peerLink{client, welcome.Build}
	return pl.links[p], nil
}

func (pl *peerLinks) close() {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	pl.closed = true
	for _, link := range pl.links {
		_ = link.Close()
	}
}

// forwardedHeader is the call's header with all the replies that its client has missed,
// since the call that told of one may have stayed here.
func (c *call) forwardedHeader() http.Header {
	header := c.header.Clone()
	header.Del("Content-Length")
	c.client.mu.Lock()
	defer c.client.mu.Unlock()
	if lost := c.client.undelivered; len(lost) > 0 {
		header.Set(api.UndeliveredHeader, strings.Trim(fmt.Sprint(lost[max(0, len(lost)-api.MaxUndelivered):]), "[]"))
	}
	return header
}

// forward has a peer carry out the request, which is given by pointer. It passes on the
// call's frames both ways, and returns the reply as it came.
func forward(p *peer, c *call, operation string, request any, header http.Header) (json.RawMessage, error) {
	link, err := c.conn.peerLinks.get(c.ctx, p, c.conn.greeting)
	if err != nil {
		return nil, peerError{err, p}
	}
	if feature := link.build.MissingFeature(operation, reflect.ValueOf(request).Elem().Interface()); feature != "" {
		return nil, fmt.Errorf("nothing was done, because the session's daemon is Paddock %s, which lacks the feature %q: start the session anew", link.build.Version, feature)
	}
	// The transport closes the body to stop reading it, which must leave the call's own open.
	body, w := io.Pipe()
	defer body.Close()
	defer context.AfterFunc(c.ctx, func() { _ = w.CloseWithError(c.ctx.Err()) })()
	go func() {
		_, err := io.Copy(w, io.MultiReader(bytes.NewReader(api.JSONFrame(api.FrameRequest, request)), c.input))
		_ = w.CloseWithError(err)
	}()
	post, err := http.NewRequestWithContext(c.ctx, http.MethodPost, "http://paddock/"+operation, body)
	if err != nil {
		return nil, err
	}
	post.Header = header
	response, err := link.RoundTrip(post)
	if err != nil {
		return nil, droppedForward(p, operation, err)
	}
	defer response.Body.Close()
	for {
		kind, data, err := api.ReadFrame(response.Body)
		switch {
		case err != nil:
			return nil, droppedForward(p, operation, err)
		case kind == api.FrameReply:
			return data, nil
		case kind == api.FrameError:
			return nil, forwardedError(p, data)
		}
		if err := c.out.emit(kind, data); err != nil {
			return nil, err
		}
	}
}

// droppedForward lets a call be made again only if that can do nothing twice.
func droppedForward(p *peer, operation string, cause error) error {
	if operation == "list" || operation == "news" || operation == "stop" {
		return peerError{errors.Join(errPeerGone, cause), p}
	}
	return fmt.Errorf("the connection to the session's daemon dropped (%w), so it is not known whether the call was carried out: list shows the sessions as they are now", cause)
}

func forwardedError(p *peer, data []byte) error {
	failure := &api.Error{}
	if err := json.Unmarshal(data, failure); err != nil {
		return err
	}
	if failure.Kind == api.Leaving {
		return peerError{errPeerGone, p}
	}
	return failure
}
