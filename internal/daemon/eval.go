package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/agentblocks"
	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

func (c *call) eval(r api.EvalRequest) (api.Reply, error) {
	w, err := newWait(r.Waiting)
	if err != nil {
		return api.Reply{}, err
	}
	// The REPL may end while the code is queued, which is as if it had before,
	// unless somebody stopped it.
	for try, restarted := 1, false; ; try++ {
		target, again, err := c.findREPL(r)
		if err != nil {
			return api.Reply{}, err
		}
		restarted = restarted || again
		v, err := c.open(target.Session())
		if err != nil {
			return api.Reply{}, err
		}
		var reply api.Reply
		if r.Open {
			_ = v.emit(api.FrameStarted, []byte(v.session.ID())) // a client that has gone ends the wait
			if err = target.Ready(c.ctx); err == nil {
				reply, err = v.reply(nil, v.session.Status(nil))
			}
		} else {
			reply, err = v.evaluate(target, repl.Request{Code: r.Code, Title: r.Title, Timeout: c.timeout(r.Timeout)}, w)
		}
		if !errors.Is(err, repl.ErrEnded) || try == 3 || v.session.Info().Status.State == supervisor.Stopped {
			reply.Restarted = reply.Restarted || restarted
			return reply, err
		}
	}
}

func (v *view) evaluate(target *repl.REPL, request repl.Request, w wait) (api.Reply, error) {
	request.Patience = time.Until(w.deadline)
	joining := v.first && len(v.session.History()) > 0
	command, err := target.Eval(v.ctx, request)
	if err != nil {
		return api.Reply{}, err
	}
	w.Command, w.From = command, command.Span().From
	if joining {
		v.place.skipTo(w.From) // what others did before is not this client's news
	}
	v.place.told(command, false)
	reply, err := v.conclude(w)
	if w.endOnCancel && v.ctx.Err() != nil {
		target.Cancel(command)
	}
	return reply, err
}

// findREPL returns the live REPL that the request means, starting it if need be,
// and whether it had ended.
func (c *call) findREPL(r api.EvalRequest) (target *repl.REPL, restarted bool, err error) {
	c.replMu.Lock()
	defer c.replMu.Unlock()
	if r.Session == "" {
		r.Preset = cmp.Or(r.Preset, platform.DefaultREPL)
		if !c.client.agent && !r.New {
			r.Session = r.Preset
		}
	}
	var s *supervisor.Session
	if r.New {
		r.Session = ""
	} else if r.Session == "" {
		s = c.privateREPL(r.Preset)
	} else if s, err = c.sup.Find(c.conn.workspace, r.Session); err != nil && r.Preset == "" {
		return nil, false, fmt.Errorf("%w; to start a REPL with that name, give preset too (%s)", err, strings.Join(presets.Names(c.home.Presets()), ", "))
	}
	switch {
	case s != nil && s.Live():
		target = c.replLocked(s)
		if err = c.checkConflict(target, r); err == nil && r.Keep {
			s.Keep()
		}
		return target, false, err
	case s != nil && s.Info().REPL:
		target = c.replLocked(s)
		return target, true, c.revive(target, r)
	case s != nil && r.Preset == "":
		return nil, false, fmt.Errorf("session %s is a command that has ended, not a REPL: give preset to start one", c.remoteID(r.Session))
	}
	options, err := c.replOptions(r)
	if err != nil {
		return nil, false, err
	}
	if target, err = repl.Start(c.sup, options); err != nil {
		return nil, false, err
	}
	c.rememberLocked(target)
	if options.Owner != "" {
		c.client.private[r.Preset] = target.Session()
	}
	return target, false, nil
}

// privateREPL also finds one from before the daemon restarted, so that the client
// learns that its variables are gone.
func (c *call) privateREPL(preset string) *supervisor.Session {
	if s := c.client.private[preset]; s != nil {
		if found, _ := c.sup.Find("", s.ID()); found == s {
			return s
		}
	}
	for _, s := range slices.Backward(c.sup.Sessions()) {
		if info := s.Info(); info.Owner == c.client.id && info.Preset == preset {
			c.client.private[preset] = s
			return s
		}
	}
	return nil
}

func (c *call) checkConflict(target *repl.REPL, r api.EvalRequest) error {
	info := target.Session().Info()
	if r.Preset != "" && r.Preset != info.Preset {
		return fmt.Errorf("session %s runs %s, not preset %s: leave preset out, or use another session",
			c.remoteID(cmp.Or(info.Name, info.ID)), render.OneLine(info.Title, 80), r.Preset)
	}
	if !info.Terminal {
		return fmt.Errorf("session %s is a command on pipes, not a REPL: use send", c.remoteID(cmp.Or(info.Name, info.ID)))
	}
	dir := ""
	if r.Cwd != "" {
		dir = c.dir(r.Cwd)
	}
	return target.Conflict(dir, r.Env, r.Environment, c.dir(r.Cwd))
}

// revive starts an ended REPL as it was recorded, but for what the call says.
func (c *call) revive(target *repl.REPL, r api.EvalRequest) error {
	info := target.Session().Info()
	if r.Preset == "" || r.Preset == info.Preset {
		r.Preset, r.Cwd, r.Environment = info.Preset, cmp.Or(r.Cwd, info.Dir), cmp.Or(r.Environment, info.Environment)
	}
	r.Keep = r.Keep || !info.Transient
	options, err := c.replOptions(r)
	if err != nil {
		return err
	}
	options.Name, options.Workspace, options.Owner = info.Name, info.Workspace, info.Owner
	return target.Restart(options)
}

func (c *call) replOptions(r api.EvalRequest) (options repl.Options, err error) {
	if c.configErr != nil {
		return options, c.configErr
	}
	options = repl.Options{
		Name: r.Session, Workspace: c.conn.workspace, Dir: c.dir(r.Cwd), Environment: r.Environment,
		Transient: c.client.agent && !r.Keep,
	}
	if r.Session == "" && !r.New {
		options.Owner = c.client.id
	}
	if options.Preset, err = presets.Load(c.home.Presets(), r.Preset); err != nil {
		return options, err
	}
	if options.Env, err = c.environ(options.Dir, true, r.Env); err != nil {
		return options, err
	}
	if options.Preset.Modules {
		if dir, err := agentblocks.Install(c.home.Path("modules")); err != nil {
			log.Printf("cannot install the AgentBlocks module: %v", err)
		} else {
			options.Env = platform.MergeEnv(options.Env, "PADDOCK_HOOK_MODULES="+dir)
		}
	}
	return options, nil
}

// spareREPLs is how many ended sessions' REPLs are remembered before all are
// forgotten. A forgotten one restarts from its record, without taught prompts.
const spareREPLs = 64

func (d *daemon) rememberLocked(target *repl.REPL) {
	d.replsMu.Lock()
	defer d.replsMu.Unlock()
	if len(d.repls) >= len(d.sup.Live())+spareREPLs {
		maps.DeleteFunc(d.repls, func(s *supervisor.Session, _ *repl.REPL) bool { return !s.Live() })
	}
	d.repls[target.Session()] = target
}

// replLocked returns the session's REPL, which it makes if there is none.
func (d *daemon) replLocked(s *supervisor.Session) *repl.REPL {
	target := d.knownREPL(s)
	if target == nil {
		target = repl.Attach(s)
		d.rememberLocked(target)
	}
	return target
}

func (d *daemon) knownREPL(s *supervisor.Session) *repl.REPL {
	d.replsMu.Lock()
	defer d.replsMu.Unlock()
	return d.repls[s]
}
