package client

import (
	"context"

	"github.com/paddock/paddock/internal/api"
)

// Up brings a stack up. In the foreground, the Stream gets an api.FrameService for each
// service that starts.
func (c *Client) Up(ctx context.Context, r api.UpRequest, s *Stream) (api.StackReply, error) {
	return call[api.StackReply](ctx, c, "up", r, s)
}

// Down stops a stack's services, dependants first.
func (c *Client) Down(ctx context.Context, r api.DownRequest) (api.StackReply, error) {
	return call[api.StackReply](ctx, c, "down", r, nil)
}
