package daemon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

const (
	// writePatience is the least time that input gets to be taken, whatever the wait.
	writePatience = time.Second
	// escapeGap keeps Escape and the next key from reading as one Alt key.
	escapeGap = 60 * time.Millisecond
)

func (c *call) send(r api.SendRequest) (api.Reply, error) {
	w, err := newWait(r.Waiting)
	if err != nil {
		return api.Reply{}, err
	}
	if len(r.Text) == 0 && !r.Enter && len(r.Keys) == 0 && !r.EOF {
		return api.Reply{}, errors.New("nothing to send: give text, keys or eof")
	}
	v, err := c.find(r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	keys, err := v.session.Keys(r.Keys...)
	if err != nil {
		return api.Reply{}, fmt.Errorf("keys: %w", err)
	}
	info, last := v.session.Info(), v.session.Last()
	atPrompt := info.REPL && !last.Running()
	ahead := info.REPL && !atPrompt && v.session.Status(last).State == supervisor.Running
	r.Secret = r.Secret || v.session.AsksForSecret()
	w.From = v.log.End()
	if last.Running() {
		w.Command = last
	}
	if info.Terminal {
		w.Echo = echoOf(r)
	}

	if tree := v.session.Tree(); tree != nil && c.config.AuditLog != "" && (len(r.Text) > 0 || r.Enter) {
		if info.Terminal && !atPrompt && tree.LineLimit() == 0 {
			defer v.auditInput(r, w.From, true)
		} else {
			v.auditInput(r, w.From, false)
		}
	}

	ctx, cancel := context.WithTimeout(c.ctx, max(r.Wait, writePatience))
	defer cancel()
	stalled, err := v.typeIn(ctx, r, keys, info.Terminal)
	if err != nil {
		return api.Reply{}, err
	}
	if atPrompt {
		ctx, cancel := context.WithDeadline(c.ctx, w.deadline)
		defer cancel()
		if w.Command = v.session.AwaitCommand(ctx, last); w.Command != nil {
			w.From = w.Command.Span().From
			w.Command = v.lastTyped(ctx, w, bytes.Count(r.Text, []byte("\n")))
		} else if w.Until == nil {
			w.deadline = time.Now()
		}
		if target := v.knownREPL(v.session); target != nil && target.Hooked() {
			w.Echo = "" // the hook keeps it out of the log
		}
	} else if ahead && w.Command != nil {
		// Lines that the running command leaves unread become the next commands.
		ctx, cancel := context.WithDeadline(c.ctx, w.deadline)
		defer cancel()
		w.Command = v.lastTyped(ctx, w, strings.Count(echoOf(r), "\n"))
	}
	var reply api.Reply
	if r.Quiet {
		reply.Status = v.statusAlone(v.await(w))
	} else {
		reply, err = v.conclude(w)
	}
	if target := v.knownREPL(v.session); target != nil && w.Command != nil && w.endOnCancel && c.ctx.Err() != nil {
		target.Cancel(w.Command)
	}
	if stalled {
		reply.Warning = "the program has not read all of the input yet; the rest is queued"
	}
	return reply, err
}

// lastTyped follows the commands that further lines start, while each finishes.
func (v *view) lastTyped(ctx context.Context, w wait, lines int) *supervisor.Command {
	for ; lines > 0; lines-- {
		if status := v.session.Wait(ctx, w.Wait); status.State != supervisor.Done || status.Matched {
			break
		}
		next := v.session.AwaitCommand(ctx, w.Command)
		if next == nil {
			break
		}
		w.Command = next
	}
	return w.Command
}

// auditInput leaves out text that a program reads key by key and does not show:
// that may be its own kind of password prompt.
func (v *view) auditInput(r api.SendRequest, from logstore.Pos, keyByKey bool) {
	text := string(r.Text)
	if first, _, _ := strings.Cut(text, "\n"); r.Secret {
		text = "[secret]"
	} else if keyByKey && !bytes.Contains(v.log.Slice(v.log.Resume(from).Offset, from.Offset+int64(len(first))+4096, logstore.Both), []byte(first)) {
		text = "[not echoed]"
	}
	v.session.Audit("input", text)
}

func echoOf(r api.SendRequest) string {
	echo := strings.ReplaceAll(string(r.Text), "\r\n", "\n")
	if r.Secret {
		echo = ""
	}
	if r.Enter {
		echo += "\n"
	}
	return echo
}

// typeIn reports stalled if some of the input is still queued.
func (v *view) typeIn(ctx context.Context, r api.SendRequest, keys [][]byte, terminal bool) (stalled bool, err error) {
	failed := func(err error) bool {
		stalled = stalled || errors.Is(err, context.DeadlineExceeded)
		return err != nil && !errors.Is(err, context.DeadlineExceeded)
	}
	text := r.Text
	if r.Enter {
		text = append(slices.Clip(text), '\n')
	}
	if terminal {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\r")), []byte("\n"), []byte("\r"))
	}
	if len(text) > 0 {
		send := v.session.Send
		if r.Secret {
			send = v.session.SendSecret
		}
		if err := send(ctx, text); failed(err) {
			return false, err
		}
	}
	if len(keys) > 0 && r.Secret {
		v.session.Audit("keys", "[secret]")
	} else if len(keys) > 0 {
		v.session.Audit("keys", strings.Join(r.Keys, " "))
	}
	for i, key := range keys {
		if i > 0 && string(keys[i-1]) == "\x1b" {
			time.Sleep(escapeGap)
		}
		if terminal && string(key) == "\x1b" && (i > 0 || len(text) > 0) {
			v.awaitReader()
		}
		if err := v.press(ctx, key, terminal); failed(err) {
			return false, err
		}
	}
	if r.EOF {
		v.session.Audit("eof", "")
		if err := v.session.SendEOF(ctx); failed(err) {
			return false, err
		}
	}
	return stalled, nil
}

// press does on pipes what a terminal would make of the key.
func (v *view) press(ctx context.Context, key []byte, terminal bool) error {
	switch {
	case terminal:
	case string(key) == "\x03":
		return v.session.Signal(signals.Interrupt)
	case string(key) == "\x04":
		return v.session.SendEOF(ctx)
	case string(key) == "\r":
		key = []byte("\n")
	}
	return v.session.Send(ctx, key)
}

// awaitReader lets the program finish with what was typed. Vim draws nothing while
// it waits to see whether an Escape that came with the text begins a longer key.
func (v *view) awaitReader() {
	for end := time.Now().Add(time.Second); v.session.Reading().Waiting == platform.Busy && time.Now().Before(end); {
		time.Sleep(2 * time.Millisecond)
	}
}
