package supervisor

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/platform"
)

// A run is one process tree.
type run struct {
	*Run
	tree    *platform.Tree
	started time.Time
	ready   chan struct{} // is closed once the run is current, which its output waits for
	exited  chan struct{} // is closed once the tree's Wait returns
	input   inputQueue
	cpu     cpuMeter
	memory  platform.MemoryMeter
	// untraceable means that what it launched may run where nothing can see or stop it. A
	// restart would launch one more each time. Only the life's goroutine uses it.
	untraceable bool

	patience     context.Context // is done once a shutdown must wait no longer
	losePatience context.CancelFunc

	tapAnswers bool               // is Spec.TapAnswers
	releaseTap context.CancelFunc // tells the Tap to stop blocking
	panicked   atomic.Bool        // is set once processing its output has panicked
}

// spawn starts l's program as the session's current run.
func (s *Session) spawn(l *life) error {
	from := s.markTreeStart()
	spec := l.spec
	argv, env, err := s.program(spec)
	if err != nil {
		return err
	}
	tapContext, releaseTap := context.WithCancel(context.Background())
	r := &run{
		Run: newRun(from), started: time.Now(), ready: make(chan struct{}), exited: make(chan struct{}),
		tapAnswers: spec.TapAnswers, releaseTap: releaseTap,
	}
	r.patience, r.losePatience = context.WithCancel(context.Background())
	guard := s.guardFor(l)
	r.tree, err = s.sup.host.Start(platform.Spec{
		Argv: slices.Concat(spec.Wrapper, argv), Env: env, Dir: spec.Dir, Tag: s.tag(), Cols: spec.Cols, Rows: spec.Rows,
		Stdin: spec.OpenStdin || len(spec.Stdin) > 0, Verbatim: spec.Tap != nil,
		Attributes: spec.Attributes, Files: spec.Files, Merge: spec.Merge, Suspended: spec.Suspended,
		MemoryBytes: spec.MemoryBytes, OverMemory: func() { s.stopWithin(l, Limit, 0) },
		Output: func(stream platform.Stream, p []byte) {
			<-r.ready
			if r.panicked.Load() {
				return // The tree is being ended, and what panicked cannot be trusted with more.
			}
			if !guard.run(func() { s.receive(tapContext, l, r, stream, p) }) {
				r.panicked.Store(true)
			}
		},
	})
	if err != nil {
		releaseTap()
		return err
	}
	r.input.tree, r.input.activity = r.tree, &s.activity
	s.shortfall.Store(r.tree.Shortfall())
	r.cpu.sampled = r.started
	s.lifecycle.treeStarted(r)
	close(r.ready)
	s.announce()
	if len(spec.Stdin) > 0 {
		_, _ = r.input.add(inputItem{data: spec.Stdin, eof: !spec.takesInput()}) // An empty queue takes anything.
	}
	go func() {
		r.tree.Wait()
		close(r.exited)
	}()
	return nil
}

// TakeShortfall returns the platform.Tree.Shortfall of the session's latest start, to the
// first who asks after that start.
func (s *Session) TakeShortfall() string {
	shortfall, _ := s.shortfall.Swap("").(string)
	return shortfall
}

// program returns the argv and the environment that spec runs.
func (s *Session) program(spec Spec) (argv, env []string, err error) {
	switch {
	case spec.Driver != nil:
		return spec.Driver.Prepare(s)
	case len(spec.Argv) > 0:
		return spec.Argv, spec.Env, nil
	}
	argv, err = platform.ShellArgv(spec.Shell, spec.Script, spec.Env, spec.Dir, s.writeScript)
	return argv, spec.Env, err
}

// tag marks the session's processes, so that they can be found after a crash.
func (s *Session) tag() platform.Tag { return platform.NewTag(s.sup.machine + "\x00" + s.dir) }

// receive is the start of the output path: it takes all that a tree prints.
func (s *Session) receive(tapContext context.Context, l *life, r *run, stream platform.Stream, p []byte) {
	if driver := l.spec.Driver; driver != nil {
		driver.Output(p)
	} else {
		s.output.toLogAndScreen(Stream(stream), p)
	}
	s.activity.outputRead()
	s.output.printed.fire()
	if tap := l.spec.Tap; tap != nil && tap(tapContext, stream, p) != nil {
		r.tree.CloseOutput(stream)
	}
}

// end returns when the tree has gone and its last output is in the log.
func (r *run) end(grace time.Duration) platform.Result {
	result := r.tree.Stop(grace)
	r.releaseTap()
	if result.Survivors == nil {
		<-r.tree.Gone()
	}
	return result
}

// kill cuts short a shutdown that is under way.
func (r *run) kill() {
	r.losePatience()
	r.tree.End(nil)
}

// heedStop has a run that is already being shut down end within the grace of a
// request to stop l. It returns when the run has no more need of that.
func (r *run) heedStop(l *life) {
	select {
	case <-r.patience.Done():
		return
	case <-l.stopping:
	}
	select {
	case <-r.patience.Done():
	case <-time.After(l.stopGrace):
		r.kill()
	}
}
