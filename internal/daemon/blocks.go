package daemon

import (
	"cmp"
	"math"
	"slices"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/supervisor"
)

const (
	// leftOutNoteBytes is the size of the note on blocks that did not fit, without their ids.
	leftOutNoteBytes = 130
	// omittedKeyBytes is the room for the keys that a status gains when its block is shortened.
	omittedKeyBytes = 48
)

// A block is what a reply about several sessions may say of one. Nothing of it counts as
// read until it is known to fit.
type block struct {
	*handle
	command *supervisor.Command
	status  supervisor.Status
	// compose returns the content within h.source.Budget. It is nil for a status that
	// leaves the client's cursor as it is.
	compose func() (content, error)
	body    content
}

// draft composes the content. A failure concerns this session alone, so it becomes a warning.
func (b *block) draft() {
	var err error
	b.body, err = b.compose()
	b.warn(err)
}

// warn puts an error, unless it is nil, in the place of the content.
func (b *block) warn(err error) {
	if err != nil {
		b.body, b.status.Warning = content{}, b.session.Conceal(b.out.host.errorMessage(err))
	}
}

// need returns the room that the block takes as it is drafted.
func (b *block) need() reading.Need {
	reply := b.statusReply(b.status)
	reply.Name, reply.Cursor, reply.Hint = b.session.Info().Name, b.body.cursor, b.body.hint
	reply.Output, reply.Omissions = b.body.Text, b.body.Omissions
	reply = b.out.host.presentReply(reply)
	need := reading.Need{Status: len(render.Status(reply.Status)) + len("\n"), Text: len(reply.Output)}
	if reading.MayBeShortened(need.Text) {
		need.Status += omittedKeyBytes
	}
	return need
}

// deliver returns the block with at most textBytes of text, and counts that as read.
func (b *block) deliver(need reading.Need, textBytes int) (reply api.Reply, err error) {
	shortened := need.Text > textBytes
	if shortened {
		b.source.Budget = textBytes
		b.draft()
	}
	if b.compose == nil {
		reply = b.statusReply(b.status)
	} else {
		reply, err = b.readReply(b.command, b.status, b.body)
	}
	reply.Name = b.session.Info().Name
	// A screen and a summary are cut without a note.
	if shortened && (len(reply.Omissions) == 0 || b.body.Omits(api.OmittedScreen)) {
		reply.Hint = "read this id alone for the rest"
	}
	return reply, err
}

func (c *call) replyBytes(several api.Several) int {
	return cmp.Or(max(0, several.ReplyBytes), c.config.ReplyBytes)
}

// blocksReply makes a reply of drafted blocks, which share its room. The last ones are left
// out if need be, and stay unread. handles are all the sessions of the call.
func (c *call) blocksReply(several api.Several, handles []*handle, blocks []*block) (api.Reply, error) {
	reply := api.Reply{Status: overallStatus(handles)}
	needs := make([]reading.Need, len(blocks))
	for i, b := range blocks {
		needs[i] = b.need()
	}
	fitting, textBytes := len(blocks), math.MaxInt
	if !several.Unshared && len(blocks) > 0 {
		budget, idBytes := c.replyBytes(several), len(blocks[0].session.ID())+len(",")
		maxIDs := max(1, budget/3/idBytes)
		fitting, textBytes = reading.Share(budget, needs, func(leftOut int) int {
			if leftOut == 0 {
				return 0
			}
			return leftOutNoteBytes + len(c.out.host) + min(leftOut, maxIDs)*idBytes
		})
		reply.Omissions = omitBlocks(blocks[fitting:], maxIDs)
	}
	for i, b := range blocks[:fitting] {
		delivered, err := b.deliver(needs[i], textBytes)
		if err != nil {
			return api.Reply{}, err
		}
		reply.Blocks = append(reply.Blocks, delivered)
	}
	return reply, nil
}

func omitBlocks(blocks []*block, maxIDs int) []api.Omission {
	if len(blocks) == 0 {
		return nil
	}
	omission := api.Omission{Kind: api.OmittedSessions, Count: len(blocks)}
	for _, b := range blocks[:min(len(blocks), maxIDs)] {
		omission.Sessions = append(omission.Sessions, b.session.ID())
	}
	return []api.Omission{omission}
}

// overallStatus is the status of a reply about several sessions, none of which has ended a wait.
func overallStatus(handles []*handle) api.Status {
	switch {
	case len(handles) == 0:
		return api.Status{State: api.Done, Hint: "no service is running in this workspace: a background run starts one, and so does up"}
	case slices.ContainsFunc(handles, func(h *handle) bool { return h.session.Live() }):
		return api.Status{State: api.Running}
	}
	return api.Status{State: api.Done}
}

// troubleFirst moves the blocks that tell of a failure ahead of those that may be left out.
func troubleFirst(several api.Several, blocks []*block) {
	if several.Unshared {
		return
	}
	rank := func(b *block) int {
		if b.status.Warning != "" || len(b.status.Survivors) > 0 {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(blocks, func(a, b *block) int { return cmp.Compare(rank(a), rank(b)) })
}
