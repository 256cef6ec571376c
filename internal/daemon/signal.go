package daemon

import (
	"slices"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

// signalEffect is how long a signal's reply waits to see whether it ends the command.
const signalEffect = 300 * time.Millisecond

// signal leaves the output unread, for the read that usually follows, unless it is asked to wait.
func (d *daemon) signal(c *call, r api.SignalRequest) (api.Reply, error) {
	sig, err := signals.Parse(r.Signal)
	if err != nil {
		return api.Reply{}, err
	}
	if r.NamesAny() {
		return d.signalSeveral(c, r, sig)
	}
	h, err := d.find(c, r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	if r.Wait > 0 {
		w, err := h.signalAndFollow(sig, r)
		if err != nil {
			return api.Reply{}, err
		}
		return h.awaitReply(w)
	}
	status, err := h.signal(sig, r.Root)
	if err != nil {
		return api.Reply{}, err
	}
	return h.statusReply(status), nil
}

// signal sends a signal, and returns the status once that has had time to take effect.
func (h *handle) signal(sig signals.Signal, root bool) (supervisor.Status, error) {
	w := wait{deadline: time.Now()}
	if last := h.session.Last(); last.Running() {
		w.Command, w.IgnoreInput = last, true
		if sig != signals.Suspend && sig != signals.Continue {
			w.deadline = w.deadline.Add(signalEffect)
		}
	}
	if err := h.sendSignal(sig, root); err != nil {
		return h.session.Info().Status, err
	}
	return h.await(w), nil
}

func (h *handle) sendSignal(sig signals.Signal, root bool) error {
	if root {
		return h.session.SignalRoot(sig)
	}
	return h.session.Signal(sig)
}

func (d *daemon) signalSeveral(c *call, r api.SignalRequest, sig signals.Signal) (api.Reply, error) {
	return d.acrossDaemons(c, r.Several, func(c *call, p part) (api.Reply, error) {
		r := r
		r.Several = p.Several
		return carryOutPart(c, p, "signal", r, func(c *call, r api.SignalRequest) (api.Reply, error) {
			return d.signalHere(c, r, sig)
		})
	})
}

// signalHere gives a warning for each session that cannot take the signal, and fails only if none can.
func (d *daemon) signalHere(c *call, r api.SignalRequest, sig signals.Signal) (api.Reply, error) {
	handles, _, err := d.openSeveral(c, r.Several, nil)
	if err != nil {
		return api.Reply{}, err
	}
	blocks, errs := make([]*block, len(handles)), make([]error, len(handles))
	var group sync.WaitGroup
	for i, h := range handles {
		blocks[i] = &block{handle: h}
		group.Go(func() {
			if r.Wait > 0 {
				errs[i] = blocks[i].followSignal(sig, r)
			} else {
				blocks[i].status, errs[i] = h.signal(sig, r.Root)
			}
			blocks[i].warn(errs[i])
		})
	}
	group.Wait()
	if len(errs) > 0 && !slices.Contains(errs, nil) {
		return api.Reply{}, errs[0]
	}
	troubleFirst(r.Several, blocks)
	return c.blocksReply(r.Several, handles, blocks)
}

// hangUp does to a session what the loss of its reader would.
func (d *daemon) hangUp(c *call, r api.HangUpRequest) (api.Reply, error) {
	stream, err := reading.ParseStream(r.Stream)
	if err != nil {
		return api.Reply{}, err
	}
	h, err := d.find(c, r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	switch tree := h.session.Tree(); {
	case tree == nil:
	case h.session.Info().Terminal:
		err = tree.Signal(signals.Hangup)
	default:
		tree.CloseOutput(platform.Stream(stream))
	}
	return h.statusReply(h.session.Info().Status), err
}
