package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/api"
)

// A droppedError is a connection that failed during a call.
type droppedError struct {
	cause    error
	host, op string
	sent     bool
	started  string // This is the session's id, if the daemon has given it.
}

func (e *droppedError) Error() string {
	text := fmt.Sprintf("the connection to %s dropped (%v)", cmp.Or(e.host, "the daemon"), e.cause)
	switch {
	case !e.sent:
		return text + " before the call was sent: try again"
	case e.op == "read" || e.op == "list" || e.op == "logs" || e.op == "attach":
		return text + ": try again"
	case e.started != "":
		return fmt.Sprintf("%s while the command ran, and it was not repeated: paddock info %[2]s and paddock logs %[2]s show what became of it", text, e.started)
	case e.host != "":
		return text + ", so it is not known whether the call was carried out, and it was not repeated: " +
			"list with that host shows the sessions, list with an id what it has run, and read the output that you missed"
	}
	return text + ", so it is not known whether the call was carried out: list shows the sessions as they are now"
}

// call sends a request to its host and returns the reply. After a dropped connection
// it tries again only where that cannot do anything twice.
func call[Result, Request any](ctx context.Context, c *Client, op string, request Request, stream *Stream) (reply Result, err error) {
	l, err := c.route(&request)
	if err != nil {
		return reply, err
	}
	repeatable := stream == nil && (op == "read" || op == "list" || op == "stop")
	for range 3 {
		err = c.exchange(ctx, l, op, request, stream, &reply)
		dropped, ok := errors.AsType[*droppedError](err)
		if !ok || (dropped.sent && !repeatable) || (stream != nil && stream.Input != nil) {
			break
		}
	}
	if failure, ok := errors.AsType[*api.Error](err); ok && l.host == "" {
		c.explain(failure, &request)
	}
	c.noteTold(request, reply)
	return reply, err
}

func (c *Client) callHeader(host string, number uint64, lost []uint64) http.Header {
	header := c.header.Clone()
	header.Set(api.CallHeader, strconv.FormatUint(number, 10))
	if len(lost) > 0 {
		header.Set(api.UndeliveredHeader, strings.Trim(fmt.Sprint(lost), "[]"))
	}
	if host != "" {
		header.Set(api.HostHeader, host)
	}
	if c.news != nil {
		header.Set(api.NewsHeader, c.news.Header(host))
	}
	return header
}

// exchange makes one attempt at a call.
func (c *Client) exchange(ctx context.Context, l *link, op string, request any, stream *Stream, reply any) error {
	conn, err := l.getFor(ctx, op, request)
	if err != nil {
		return err
	}
	c.resumeNews(ctx, l, conn)
	return c.exchangeOn(ctx, l, conn, op, request, stream, reply)
}

// exchangeOn is exchange on a connection that the link has already.
func (c *Client) exchangeOn(ctx context.Context, l *link, conn *connection, op string, request any, stream *Stream, reply any) error {
	written, started := conn.wire.written.Load(), ""
	dropped := func(cause error) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		_ = conn.Close()
		return &droppedError{cause, l.host, op, conn.wire.written.Load() != written, started}
	}
	var body io.Reader = bytes.NewReader(api.JSONFrame(api.FrameRequest, request))
	if stream != nil && stream.Input != nil {
		// The transport closes the body to stop reading it, which Input may not allow.
		piped, w := io.Pipe()
		defer piped.Close()
		// Nor does it notice that ctx has ended while it waits for the body.
		defer context.AfterFunc(ctx, func() { _ = w.CloseWithError(ctx.Err()) })()
		go func(all io.Reader) {
			_, err := io.Copy(w, all)
			_ = w.CloseWithError(err)
		}(io.MultiReader(body, stream.Input))
		body = piped
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://paddock/"+op, body)
	if err != nil {
		return err
	}
	number, lost := l.begin(conn)
	delivered := false
	defer func() { l.end(number, lost, delivered) }()
	post.Header = c.callHeader(l.host, number, lost)
	response, err := conn.RoundTrip(post)
	if err != nil {
		return dropped(err)
	}
	defer response.Body.Close()
	for {
		kind, data, err := api.ReadFrame(response.Body)
		delivered = kind == api.FrameReply || kind == api.FrameError
		switch {
		case err != nil:
			return dropped(err)
		case kind == api.FrameReply:
			return json.Unmarshal(data, reply)
		case kind == api.FrameError:
			failure := &api.Error{}
			if err := json.Unmarshal(data, failure); err != nil {
				return err
			}
			if failure.Kind == api.Leaving {
				_ = conn.Close()
				return &droppedError{cause: failure, host: l.host, op: op}
			}
			return failure
		case kind == api.FrameNews:
			if err := c.receiveNews(l, conn, data); err != nil {
				return err
			}
		case stream != nil && stream.Output != nil:
			if kind == api.FrameStarted {
				started = string(data)
			}
			if err := stream.Output(kind, data); err != nil {
				return err
			}
		}
	}
}
