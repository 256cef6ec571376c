package supervisor

import (
	"errors"
	"fmt"
	"time"

	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/platform"
)

// Restart ends the session's tree if it has one, and starts spec under the same
// id, name and workspace. The log and the history go on. If spec's program cannot
// be started, the session has ended, and so has every command that is not claimed.
func (s *Session) Restart(spec Spec) error {
	spec, err := spec.withDefaults()
	if err != nil {
		return err
	}
	s.restarting.Lock()
	defer s.restarting.Unlock()
	releaseName, err := s.sup.reserveName(s)
	if err != nil {
		return err
	}
	old, err := s.lifecycle.startRequested()
	releaseName()
	if err != nil {
		return err
	}
	s.stopAndWait(old, s.graceOr(shortGrace))

	l, before, remembered := newLife(spec), s.lifecycle.lastInfo(), s.memory.Load()
	if !s.guardFor(l).run(func() { err = s.start(l) }) {
		err = errors.New(panicWarning)
		s.output.dropScreen()
	}
	if err != nil {
		s.remember(remembered)
		s.abandonStart(l, before)
		return s.concealError(err)
	}
	s.linger.resume(s.stopIfLapsed)
	s.sup.running.Go(func() { s.supervise(l) })
	return nil
}

// AsReset calls restart, which is to call Restart, and puts a line in the log between the
// output of the two trees.
func (s *Session) AsReset(restart func() error) error {
	s.resetting.Store(true)
	defer s.resetting.Store(false)
	return restart()
}

// AddShortfall adds to what TakeShortfall will say that the latest start lacks.
func (s *Session) AddShortfall(text string) {
	if earlier := s.TakeShortfall(); earlier != "" {
		text = earlier + "; " + text
	}
	s.shortfall.Store(text)
}

// Rerun is Restart with the Spec that the session has. The session must be live,
// and have neither a Driver nor a Tap.
func (s *Session) Rerun() error {
	l := s.lifecycle.currentLife()
	switch {
	case l == nil:
		return problem.Errorf("session %s has ended, and its environment is not kept: run it again", problem.Session(s.id))
	case l.spec.Driver != nil || l.spec.Tap != nil:
		return problem.Errorf("session %s is tied to the program that started it: stop it and run it again", problem.Session(s.id))
	}
	spec := l.spec
	spec.Transient = s.Info().Transient
	return s.Restart(spec)
}

// Attributes returns those of a live session's Spec, which the caller must not change.
func (s *Session) Attributes() platform.Attributes {
	if l := s.lifecycle.currentLife(); l != nil {
		return l.spec.Attributes
	}
	return nil
}

// start records the session before it starts the program, so that a crash never
// leaves processes that no record knows of.
func (s *Session) start(l *life) error {
	log, err := s.Log()
	if err != nil {
		return err
	}
	s.output.settle(true)
	s.output.secrets.AddValues(s.sup.maskedValues(l.spec.Env)...)
	if l.spec.Terminal {
		s.output.resetScreen(log, l.spec.Cols, l.spec.Rows)
	}
	s.markStart(l.spec)
	s.journal.keepOpen()
	s.lifecycle.install(l, s.startingInfo(l.spec))
	s.remember(s.memoryOf(l.spec))
	if l.spec.Driver == nil {
		l.command = s.Begin(s.titleOf(l.spec), false)
	}
	if err := s.journal.flush(); err != nil {
		return fmt.Errorf("cannot record the session: %w", err)
	}
	s.sup.audits.flush()
	return s.spawn(l)
}

// markStart shows that the session starts again. The screen must be ready for the new program,
// or the mark could go with the alternate screen of the old one.
func (s *Session) markStart(spec Spec) {
	if s.resetting.Swap(false) {
		s.history.markStart(FollowsReset)
		s.output.note("reset")
		s.output.settle(true)
	} else if s.history.markStart(FollowsRestart) && spec.Driver != nil {
		s.output.print(ToScreen, []byte(restartMark)) // In the log, it would pass for a command's output.
	}
}

func (s *Session) startingInfo(spec Spec) Info {
	info := Info{
		ID: s.id, Name: s.name, Workspace: s.workspace, Created: s.created, Started: time.Now(),
		Title: clip(s.titleOf(spec)), Dir: spec.Dir, Preset: spec.Preset, Environment: spec.Environment, Owner: spec.Owner,
		Terminal: spec.Terminal, Merged: spec.Merge && !spec.Terminal,
		REPL: spec.Driver != nil, Transient: spec.Transient, MemoryBytes: spec.MemoryBytes,
		Service: spec.Service, Stack: spec.Stack, DependsOn: spec.DependsOn, Status: Status{State: Running},
	}
	if info.REPL {
		info.Status.State = Idle
	}
	return info
}

// lastInfo is the info as the last life left it, which describe hides during a Restart.
func (lc *lifecycle) lastInfo() Info {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	return lc.info
}

// abandonStart is finish for a life that never had a tree. It also ends the
// commands that the start began, whether here or in Driver.Prepare.
func (s *Session) abandonStart(l *life, before Info) {
	l.sides.end()
	end := ending{status: Status{State: Done}, time: time.Now(), pos: s.output.settle(false)}
	if l.spec.Driver != nil {
		end.status.State = Exited
	}
	s.output.closeScreen()
	s.output.closeLog()
	s.concealScripts()
	s.lifecycle.recordFailedStart(before, end)
	s.closeRecord()
	s.lifecycle.startFailed(end)
	s.announceEnd(l)
}
