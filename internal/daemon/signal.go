package daemon

import (
	"errors"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

// signalEffect is how long a signal's reply waits to see the command end of it.
const signalEffect = 300 * time.Millisecond

// signal leaves the output unread, for the read that usually follows.
func (c *call) signal(r api.SignalRequest) (api.Reply, error) {
	sig, err := signals.Parse(r.Signal)
	if err != nil {
		return api.Reply{}, err
	}
	v, err := c.find(r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	w := wait{deadline: time.Now()}
	if last := v.session.Last(); last.Running() {
		w.Command, w.IgnoreInput = last, true
		if sig != signals.Suspend && sig != signals.Continue {
			w.deadline = w.deadline.Add(signalEffect)
		}
	}
	if err := v.session.Signal(sig); err != nil {
		return api.Reply{}, err
	}
	return api.Reply{Status: v.statusAlone(v.await(w))}, nil
}

// stop replies with the last words that the tree printed as it went.
func (c *call) stop(r api.StopRequest) (api.Reply, error) {
	if r.Grace < 0 {
		return api.Reply{}, errors.New("grace_s cannot be negative")
	}
	v, err := c.find(r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	last := supervisor.Span{From: v.log.End()}
	status := v.session.Stop(r.Grace)
	last.To = v.log.End()
	last.From = earlier(last.From, last.To)
	if v.session.Info().REPL {
		last.From = last.To // a shell's farewell is no news
	}
	reply, err := v.reply(v.session.Last(), status, last)
	if err == nil {
		v.place.markRead(last)
	}
	return reply, err
}

func (c *call) hangUp(r api.HangUpRequest) (api.Reply, error) {
	stream, err := reading.ParseStream(r.Stream)
	if err != nil {
		return api.Reply{}, err
	}
	v, err := c.find(r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	if tree := v.session.Tree(); tree != nil && v.session.Info().Terminal {
		err = tree.Signal(signals.Hangup)
	} else if tree != nil {
		tree.CloseOutput(platform.Stream(stream))
	}
	return api.Reply{Status: v.statusAlone(v.session.Info().Status)}, err
}
