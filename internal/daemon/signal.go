package daemon

import (
	"errors"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/signals"
)

// signalEffect is how long a signal's reply waits to see whether it ends the command.
const signalEffect = 300 * time.Millisecond

// signal leaves the output unread, for the read that usually follows.
func (d *daemon) signal(c *call, r api.SignalRequest) (api.Reply, error) {
	sig, err := signals.Parse(r.Signal)
	if err != nil {
		return api.Reply{}, err
	}
	h, err := d.find(c, r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	w := wait{deadline: time.Now()}
	if last := h.session.Last(); last.Running() {
		w.Command, w.IgnoreInput = last, true
		if sig != signals.Suspend && sig != signals.Continue {
			w.deadline = w.deadline.Add(signalEffect)
		}
	}
	send := h.session.Signal
	if r.Root {
		send = h.session.SignalRoot
	}
	if err := send(sig); err != nil {
		return api.Reply{}, err
	}
	return h.statusReply(h.await(w)), nil
}

// stop replies with what the tree printed while it was being ended.
func (d *daemon) stop(c *call, r api.StopRequest) (api.Reply, error) {
	if r.Grace < 0 {
		return api.Reply{}, errors.New("grace_s cannot be negative")
	}
	h, err := d.find(c, r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	before := h.log.End()
	status := h.session.Stop(r.Grace)
	lastWords := reading.Between(before, h.log.End())
	if h.session.Info().REPL {
		lastWords.From = lastWords.To // A shell's "exit" tells the client nothing.
	}
	return h.reply(h.session.Last(), status, h.excerpt(wait{}, status, lastWords))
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
