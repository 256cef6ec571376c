package daemon

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/api"
)

// parseUndelivered returns the calls whose replies, as the client says, never arrived.
func parseUndelivered(header http.Header) (calls []uint64) {
	for word := range strings.FieldsSeq(header.Get(api.UndeliveredHeader)) {
		if number, _ := strconv.ParseUint(word, 10, 64); number != 0 {
			calls = append(calls, number)
		}
	}
	return calls
}

// begin takes back the client's undelivered calls, and returns the context of the
// call with this number. That ends if a later call says that it was undelivered too.
func (c *client) begin(ctx context.Context, number uint64, undelivered []uint64) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancel(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.takeBackLocked(undelivered)
	c.running[number] = cancel
	if slices.Contains(c.undelivered, number) {
		cancel() // The call was held up on the way, and the client has gone on without it.
	}
	return ctx, func() {
		cancel()
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.running, number)
	}
}

// takeBackLocked makes unread again what the replies to these calls carried.
func (c *client) takeBackLocked(calls []uint64) {
	calls = slices.DeleteFunc(calls, func(number uint64) bool { return slices.Contains(c.undelivered, number) })
	if len(calls) == 0 {
		return
	}
	for _, number := range calls {
		// The call may still run, on a connection that is dead without our knowing.
		if cancel := c.running[number]; cancel != nil {
			cancel()
		}
	}
	c.undelivered = append(c.undelivered[max(0, len(c.undelivered)-api.MaxUndelivered):], calls...)
	for _, use := range c.uses {
		use.cursor.Undo(calls)
	}
}
