package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/internal/repls"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// promptEffect is how long a taught prompt gets to end the command that shows it.
const promptEffect = 500 * time.Millisecond

// An action is one thing that manage does to a session.
type action func(*handle, repls.Caller, api.ManageRequest, wait) (api.Reply, error)

var actions = map[string]action{
	"reset": (*handle).reset, "info": (*handle).info, "activate": (*handle).activate,
	"pkg": (*handle).pkg, "prompt": (*handle).teachPrompt, "resize": (*handle).resize,
}

func (d *daemon) manage(c *call, r api.ManageRequest) (api.Reply, error) {
	w, err := newWait(r.Waiting)
	if err != nil {
		return api.Reply{}, err
	}
	if len(r.Env) > 0 && r.Action != "reset" {
		return api.Reply{}, fmt.Errorf("env goes with action=reset, not %q", r.Action)
	}
	if r.Action == "url" { // It needs no session.
		return d.url(c, r)
	}
	act, ok := actions[r.Action]
	if !ok {
		return api.Reply{}, fmt.Errorf("action is reset, info, activate, pkg, prompt, resize or url, not %q", r.Action)
	}
	if r.ID == "" {
		return api.Reply{}, fmt.Errorf("id is needed for action=%s: only url goes without one", r.Action)
	}
	h, err := d.find(c, r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	return act(h, c.caller, r, w)
}

// liveREPL returns the session's REPL, started again if it had ended.
func (h *handle) liveREPL(caller repls.Caller, w wait) (*repl.REPL, error) {
	target, _, err := h.repls.Find(h.ctx, caller, repls.Request{Session: h.session.ID(), Deadline: w.deadline})
	return target, err
}

// awaitRestart replies once a REPL that has been restarted is ready for code.
func (h *handle) awaitRestart(target *repl.REPL) (api.Reply, error) {
	if err := target.Ready(h.ctx); err != nil {
		return api.Reply{}, err
	}
	if last := h.session.Last(); last != nil {
		h.delivery.ReportEnd(last)
	}
	reply, err := h.reply(nil, h.session.Status(nil), content{})
	reply.Restarted = true
	return reply, err
}

func (h *handle) info(caller repls.Caller, _ api.ManageRequest, w wait) (api.Reply, error) {
	if info := h.session.Info(); !info.REPL {
		name := problem.Session(cmp.Or(info.Name, info.ID))
		return api.Reply{}, problem.Errorf("session %s is a command, and action=info is for REPLs: list with id=%s describes it", name, name)
	}
	return h.evaluatePreset(caller, w, (*repl.REPL).InfoRequest)
}

func (h *handle) pkg(caller repls.Caller, r api.ManageRequest, w wait) (api.Reply, error) {
	return h.evaluatePreset(caller, w, func(target *repl.REPL) (repl.Request, error) { return target.PkgRequest(r.Value, r.Args) })
}

// evaluatePreset evaluates code that the REPL's preset supplies.
func (h *handle) evaluatePreset(caller repls.Caller, w wait, build func(*repl.REPL) (repl.Request, error)) (api.Reply, error) {
	target, err := h.liveREPL(caller, w)
	if err != nil {
		return api.Reply{}, err
	}
	request, err := build(target)
	if err != nil {
		return api.Reply{}, err
	}
	return h.evaluate(target, request, w)
}

func (h *handle) activate(caller repls.Caller, r api.ManageRequest, w wait) (api.Reply, error) {
	if r.Value == "" {
		return api.Reply{}, errors.New("activate needs value: a venv, a conda name or prefix, or a Julia project")
	}
	target, err := h.liveREPL(caller, w)
	if err != nil {
		return api.Reply{}, err
	}
	// Once the switch is under way it must be recorded, whether or not the caller stays.
	command, err := target.Activate(context.WithoutCancel(h.ctx), r.Value, caller.Dir, time.Until(w.deadline))
	if err != nil {
		return api.Reply{}, err
	}
	if command == nil {
		return h.awaitRestart(target)
	}
	return h.awaitReply(w.on(command))
}

func (h *handle) teachPrompt(caller repls.Caller, r api.ManageRequest, w wait) (api.Reply, error) {
	target, err := h.liveREPL(caller, w)
	if err != nil {
		return api.Reply{}, err
	}
	if err := target.Teach(r.Value); err != nil {
		return api.Reply{}, err
	}
	w.deadline = time.Now()
	if last := h.session.Last(); last.Running() {
		w.Command, w.deadline = last, w.deadline.Add(promptEffect)
	}
	status := h.await(w)
	if w.Command != nil && w.Command.Info().Text == "" && !w.Command.Running() {
		w.Command, status = nil, h.session.Status(nil) // The REPL was only starting.
	}
	reply, err := h.reply(w.Command, status, content{})
	if status.State == supervisor.Input && !status.Hidden {
		reply.Hint = target.Hint()
	}
	return reply, err
}

func (h *handle) resize(_ repls.Caller, r api.ManageRequest, _ wait) (api.Reply, error) {
	width, height, _ := strings.Cut(strings.ToLower(strings.TrimSpace(r.Value)), "x")
	cols, colsErr := strconv.Atoi(width)
	rows, rowsErr := strconv.Atoi(height)
	if colsErr != nil || rowsErr != nil {
		return api.Reply{}, fmt.Errorf("resize needs a value such as 100x30, not %q", r.Value)
	}
	if err := h.session.Resize(cols, rows); err != nil {
		return api.Reply{}, err
	}
	return h.statusReply(h.session.Status(nil)), nil
}
