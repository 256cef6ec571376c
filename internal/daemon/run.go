package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

func (d *daemon) run(c *call, r api.RunRequest) (api.Reply, error) {
	w, err := newWait(r.Waiting)
	if err != nil {
		return api.Reply{}, err
	}
	if err := w.checkScreen(r.TTY); err != nil {
		return api.Reply{}, err
	}
	spec, err := d.runSpec(c, r)
	if err != nil {
		return api.Reply{}, err
	}
	if r.Foreground {
		return d.runForeground(c, spec, r)
	}
	// A port that is taken already would say nothing of this command.
	w.OwnPort = w.Port != 0 && platform.Listening(w.Port)
	h, err := d.start(c, spec)
	if err != nil {
		return api.Reply{}, err
	}
	w.Command = h.session.Last()
	if r.Background && !w.hasCondition() {
		return h.reply(w.Command, h.session.Info().Status, content{})
	}
	if !r.TTY && !w.hasCondition() && !w.IgnoreInput && !w.whole && h.awaitStuckEditor(w) {
		w.deadline = time.Now()
	}
	return h.awaitReply(w)
}

// start starts a command and opens its session.
func (d *daemon) start(c *call, spec supervisor.Spec) (*handle, error) {
	s, err := d.sup.Start(spec)
	if err != nil {
		return nil, problem.Errorf("cannot start the command: %w", err)
	}
	return d.open(c, s)
}

func checkRun(r api.RunRequest) error {
	restart := supervisor.Restart(r.Restart)
	switch {
	case strings.TrimSpace(r.Command) == "" && len(r.Argv) == 0:
		return errors.New("command (shell text) or argv is needed")
	case r.Command != "" && len(r.Argv) > 0:
		return errors.New("give command or argv, not both")
	case r.Shell != "" && len(r.Argv) > 0:
		return errors.New("shell goes with command: argv runs without one")
	case restart != "" && restart != supervisor.OnFailure && restart != supervisor.Always:
		return fmt.Errorf("restart is on-failure or always, not %q", r.Restart)
	case !r.Foreground && (len(r.Descriptors) > 0 || r.Job):
		return errors.New("descriptors and job control are for a run in the foreground")
	case r.Foreground && r.ReplyView != "" && r.ReplyView != textView:
		return fmt.Errorf("a run in the foreground passes its output on as it is, so it has no view=%s", r.ReplyView)
	case r.MemoryMB < 0:
		return fmt.Errorf("memory_mb must be positive, not %d", r.MemoryMB)
	}
	return nil
}

func (d *daemon) runSpec(c *call, r api.RunRequest) (supervisor.Spec, error) {
	if err := cmp.Or(c.caller.StartErr, checkRun(r)); err != nil {
		return supervisor.Spec{}, err
	}
	dir := c.caller.Path(r.Cwd)
	environ := c.caller.Environ
	if r.Foreground {
		environ = c.caller.ForegroundEnviron
	}
	env, err := environ(dir, r.TTY, r.Env)
	if err == nil && r.Modules {
		env, err = d.repls.WithModulePath(env)
	}
	if err != nil {
		return supervisor.Spec{}, err
	}
	spec := supervisor.Spec{
		Name: r.Name, Workspace: c.caller.Workspace, Argv: r.Argv, Script: r.Command, Shell: r.Shell,
		Dir: dir, Env: env, Attributes: c.caller.Attributes, Merge: r.Merge, Environment: r.Environment,
		Terminal: r.TTY, Cols: r.Cols, Rows: r.Rows, Stdin: r.Stdin, OpenStdin: r.Background || r.Foreground,
		Restart: supervisor.Restart(r.Restart), MemoryBytes: int64(r.MemoryMB) << 20, Transient: c.caller.Agent && !r.Keep,
		Service: r.Background, Variables: platform.MergeEnv(nil, r.Env...), Modules: r.Modules,
	}
	if r.Timeout != nil || !r.Background {
		spec.Timeout = c.timeout(r.Timeout)
	}
	err = repl.Activate(&spec)
	return spec, err
}
