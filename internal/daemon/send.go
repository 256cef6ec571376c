package daemon

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/supervisor"
)

// writePatience is the least time that input gets to be taken, whatever the wait.
const writePatience = time.Second

// An inputReader is what will read the input that is sent to a session.
type inputReader int

const (
	// runningProgram is a program that is no REPL, or a command that has asked for input.
	runningProgram inputReader = iota
	// replPrompt is a REPL at its prompt, where a line starts a command.
	replPrompt
	// busyREPL is a REPL whose command has not asked. The lines that this leaves
	// unread become the next commands.
	busyREPL
)

func inputReaderOf(s *supervisor.Session, last *supervisor.Command) inputReader {
	switch {
	case !s.Info().REPL:
		return runningProgram
	case !last.Running():
		return replPrompt
	case s.Status(last).State == supervisor.Running:
		return busyREPL
	}
	return runningProgram
}

func (d *daemon) send(c *call, r api.SendRequest) (api.Reply, error) {
	w, err := newWait(r.Waiting)
	if err != nil {
		return api.Reply{}, err
	}
	if len(r.Text) == 0 && !r.Enter && len(r.Keys) == 0 && !r.EOF {
		return api.Reply{}, errors.New("nothing to send: give text, keys or eof")
	}
	h, err := d.find(c, r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	if err := w.checkScreen(h.session.Info().Terminal); err != nil {
		return api.Reply{}, err
	}
	last := h.session.Last()
	reader := inputReaderOf(h.session, last)
	in, err := newInput(h.session, r)
	if err != nil {
		return api.Reply{}, err
	}
	w.From, w.Echo = h.log.End(), in.echo()
	if reader != replPrompt && last.Running() {
		w.Command = last
	}
	if !r.Quiet {
		w = h.watchScreen(w)
	}
	if w.Screen != nil {
		w.Screen.ExpectInput(w.Echo, in.endsInEscape())
	}
	if c.config.AuditLog != "" {
		defer in.auditText(h.log, reader)()
	}

	writing, cancel := context.WithTimeout(c.ctx, max(r.Wait, writePatience))
	defer cancel()
	if err := in.write(writing); err != nil {
		return api.Reply{}, err
	}
	if r.Enter && !in.enter {
		w.Echo = strings.TrimSuffix(w.Echo, "\n")
	}
	switch {
	case reader == replPrompt:
		w = h.waitFromPrompt(w, last, bytes.Count(r.Text, []byte("\n")))
	case reader == busyREPL && w.Command != nil:
		w.Command = h.lastTypedAhead(w)
	}

	defer h.endIfCancelled(w)
	var reply api.Reply
	if r.Quiet {
		reply = h.statusReply(h.await(w))
	} else {
		reply, err = h.awaitReply(w)
	}
	if in.stalled {
		reply.Warning = "the program has not read all of the input yet; the rest is queued"
	}
	return reply, err
}

// waitFromPrompt completes the wait for input that was typed at a REPL's prompt. It
// is for the command that this starts after last, and those of some further lines.
func (h *handle) waitFromPrompt(w wait, last *supervisor.Command, furtherLines int) wait {
	ctx, cancel := context.WithDeadline(h.ctx, w.deadline)
	defer cancel()
	if command := h.session.AwaitCommand(ctx, last); command != nil {
		w = w.on(command)
		w.Command = h.lastTyped(w, furtherLines)
	} else if w.Until == nil {
		w.deadline = time.Now()
	}
	if target := h.repl(); target != nil && target.Hooked() {
		w.Echo = "" // The hook keeps it out of the log.
	}
	return w
}

// lastTyped follows the commands that further lines start after w.Command, for as
// long as each finishes, and returns the last.
func (h *handle) lastTyped(w wait, furtherLines int) *supervisor.Command {
	ctx, cancel := context.WithDeadline(h.ctx, w.deadline)
	defer cancel()
	for range furtherLines {
		if status := h.session.Wait(ctx, w.Wait); status.State != supervisor.Done || status.Matched {
			break
		}
		next := h.session.AwaitCommand(ctx, w.Command)
		if next == nil {
			break
		}
		w.Command = next
	}
	return w.Command
}

// lastTypedAhead is lastTyped for lines that were sent while a command ran. Earlier lines
// may be waiting too, so it goes on until the command that the last of these lines began.
func (h *handle) lastTypedAhead(w wait) *supervisor.Command {
	if !strings.Contains(w.Echo, "\n") {
		return w.Command
	}
	sent := strings.TrimSpace(w.Echo)
	lastLine := strings.TrimSpace(sent[strings.LastIndexByte(sent, '\n')+1:])
	for lines := strings.Count(w.Echo, "\n"); ; lines = 1 {
		before := w.Command
		w.Command = h.lastTyped(w, lines)
		if info := w.Command.Info(); w.Command == before || !info.Typed || strings.HasSuffix(info.Text, lastLine) {
			return w.Command
		}
	}
}
