package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/platform"
)

// Restart ends the session's tree if it has one, and starts spec under the same
// id, name and workspace. The log goes on.
func (s *Session) Restart(spec Spec) error {
	s.starting.Lock()
	defer s.starting.Unlock()
	s.mu.Lock()
	err := s.sup.admit(s)
	old := s.life
	s.renewing = err == nil
	s.mu.Unlock()
	if err != nil {
		return err
	}
	s.endLife(old, shortGrace)

	l := &life{spec: spec, done: make(chan struct{}), ending: make(chan struct{})}
	err = s.begin(l)
	s.mu.Lock()
	if s.renewing = false; err != nil {
		s.restLocked()
	}
	s.mu.Unlock()
	if err != nil {
		s.announce()
		return err
	}
	s.sup.running.Go(func() { s.supervise(l) })
	return nil
}

// Rerun is Restart with the Spec that a live session without a Driver has.
func (s *Session) Rerun() error {
	l := s.currentLife()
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

// begin records the session first, so that a crash never leaves processes that
// no record knows of.
func (s *Session) begin(l *life) error {
	spec := &l.spec
	log, err := s.Log()
	if err != nil {
		return err
	}
	log.Seal()
	if spec.Terminal {
		spec.Cols, spec.Rows = cmp.Or(spec.Cols, defaultCols), cmp.Or(spec.Rows, defaultRows)
		s.resetScreen(spec.Cols, spec.Rows)
	} else {
		spec.Cols, spec.Rows = 0, 0
	}
	s.mu.Lock()
	before := s.info
	s.info = Info{
		ID: s.id, Name: s.name, Workspace: s.workspace, Created: s.created, Started: time.Now(),
		Title: clip(spec.title()), Dir: spec.Dir, Preset: spec.Preset, Environment: spec.Environment, Owner: spec.Owner,
		Terminal: spec.Terminal, REPL: spec.Driver != nil, Transient: spec.Transient, MemoryBytes: spec.MemoryBytes,
		Status: Status{State: Running},
	}
	if spec.Driver != nil {
		s.info.Status.State = Idle
	}
	if err = s.recordLocked(nil); err != nil {
		err = fmt.Errorf("cannot record the session: %w", err)
	}
	s.life = l
	s.mu.Unlock()
	if err == nil && spec.Driver == nil {
		l.command = s.Begin(spec.title(), false)
	}
	if err == nil {
		err = s.spawn(l)
	}
	if err != nil {
		s.update(func() { s.life, s.info = nil, before })
		l.command.Finish(Status{State: Done})
		close(l.done)
	}
	return err
}

func (s *Session) spawn(l *life) (err error) {
	spec := l.spec
	argv, env := spec.Argv, spec.Env
	switch {
	case spec.Driver != nil:
		argv, env, err = spec.Driver.Prepare(s)
	case len(argv) == 0:
		argv, err = platform.ShellArgv(spec.Shell, spec.Script, env, spec.Dir, func(extension string, data []byte) (string, error) {
			path := filepath.Join(s.dir, "script"+extension)
			return path, os.WriteFile(path, data, 0o600)
		})
	}
	if err != nil {
		return err
	}
	tapping, release := context.WithCancel(context.Background())
	r := &run{ready: make(chan struct{}), exit: make(chan int, 1), started: time.Now(), release: release, silent: spec.TapAnswers}
	r.tree, err = s.sup.host.Start(platform.Spec{
		Argv: slices.Concat(spec.Wrapper, argv), Env: env, Dir: spec.Dir, Tag: s.tag(), Cols: spec.Cols, Rows: spec.Rows,
		Stdin: spec.OpenStdin || len(spec.Stdin) > 0, Verbatim: spec.Tap != nil,
		MemoryBytes: spec.MemoryBytes, OverMemory: func() { s.enforce(l, Limit, 0) },
		Output: func(stream platform.Stream, p []byte) {
			<-r.ready
			s.receive(spec.Driver, logstore.Stream(stream), p)
			if spec.Tap != nil && spec.Tap(tapping, stream, p) != nil {
				r.tree.CloseOutput(stream)
			}
		},
	})
	if err != nil {
		release()
		return err
	}
	s.mu.Lock()
	l.run, s.info.PID, s.info.Started = r, r.tree.PID(), r.started
	s.mu.Unlock()
	close(r.ready)
	s.announce()
	if len(spec.Stdin) > 0 {
		_, _ = s.enqueue(r, inputItem{data: spec.Stdin, eof: !spec.OpenStdin && !spec.Terminal}) // an empty queue takes anything
	}
	go func() { r.exit <- r.tree.Wait() }()
	return nil
}

func (s *Session) tag() platform.Tag { return platform.NewTag(s.sup.machine + "\x00" + s.dir) }
