package supervisor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/paddock/paddock/internal/conceal"
	"github.com/paddock/paddock/internal/terminal"
	"github.com/paddock/paddock/platform"
)

// A SideCommand is run beside a session's program, to probe it or to shut it down.
type SideCommand struct {
	// Argv is the program to run. If it is empty, Script runs in the Spec's Shell.
	Argv   []string
	Script string
	// Dir is the working directory, if not the Spec's. A relative path is taken from that.
	Dir string
}

func (c SideCommand) isSet() bool { return len(c.Argv) > 0 || c.Script != "" }

// A SideResult says how a SideCommand went.
type SideResult struct {
	// Exit is the exit status: 128+N for signal N.
	Exit int
	// Output is the last 4 KiB or so that it printed, as clean text without secrets.
	Output string
}

const (
	maxSideOutput = 4 << 10
	// Each side process that runs has a slot, and each slot has its own tag, because
	// the end of one tree may take along whatever else has its tag. The shutdown
	// command's slot is reserved, so that it never waits for a probe.
	shutdownSlot = 0
	sideSlots    = 4
	choreSlot    = sideSlots
)

// RunSide runs a command with the environment, directory, wrapper and attributes of
// a live session, and an empty stdin. It is a tree of its own, which is no part of the
// session's and leaves nothing in its log or record. All that it has started is gone
// when RunSide returns.
//
// An exit status other than 0 is no error. If ctx or the session ends first, the command
// is killed, and the error of the context comes with the output so far. A session runs
// three side commands at a time, and further ones wait.
func (s *Session) RunSide(ctx context.Context, command SideCommand) (SideResult, error) {
	l := s.lifecycle.currentLife()
	if l == nil {
		return SideResult{}, s.errNoProcess()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.sides.ctx, cancel)()
	select {
	case slot := <-l.sides.free:
		defer func() { l.sides.free <- slot }()
		return s.runSide(ctx, l, slot, command)
	case <-ctx.Done():
		return SideResult{}, ctx.Err()
	}
}

func (s *Session) runSide(ctx context.Context, l *life, slot int, command SideCommand) (SideResult, error) {
	if err := ctx.Err(); err != nil {
		return SideResult{}, err
	}
	spec, argv, dir := l.spec, command.Argv, command.Dir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(spec.Dir, dir)
	}
	if len(argv) == 0 {
		var script string // is the path of a script that is too long for an argument
		var err error
		argv, err = platform.ShellArgv(spec.Shell, command.Script, spec.Env, dir, func(extension string, data []byte) (string, error) {
			script = filepath.Join(s.dir, fmt.Sprintf("side%d%s", slot, extension))
			return script, os.WriteFile(script, data, 0o600)
		})
		if script != "" {
			defer func() { _ = os.Remove(script) }() // One that stays goes with the session's folder.
		}
		if err != nil {
			return SideResult{}, s.concealError(err)
		}
	}
	return s.runTree(ctx, platform.Spec{
		Argv: slices.Concat(spec.Wrapper, argv), Env: spec.Env, Dir: dir, Attributes: spec.Attributes, Tag: s.sideTag(slot),
	})
}

// runTree runs a tree until its program or ctx ends, and then ends all of it.
func (s *Session) runTree(ctx context.Context, spec platform.Spec) (SideResult, error) {
	output := newSideOutput(&s.output.secrets)
	spec.Merge, spec.Output = true, output.write
	tree, err := s.sup.host.Start(spec)
	if err != nil {
		return SideResult{}, s.concealError(err)
	}
	exited := make(chan int, 1)
	go func() { exited <- tree.Wait() }()
	var result SideResult
	select {
	case result.Exit = <-exited:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if !isClosed(tree.Gone()) && tree.End(nil).Survivors == nil {
		<-tree.Gone()
	}
	result.Output = output.text()
	return result, err
}

func (s *Session) sideTag(slot int) platform.Tag {
	return platform.NewTag(fmt.Sprintf("%s\x00%s\x00side %d", s.sup.machine, s.dir, slot))
}

// tags returns those of all the trees that the session can have.
func (s *Session) tags() []platform.Tag {
	tags := []platform.Tag{s.tag(), s.sideTag(choreSlot)}
	for slot := range sideSlots {
		tags = append(tags, s.sideTag(slot))
	}
	return tags
}

// sideProcesses are those that RunSide runs for one life.
type sideProcesses struct {
	free   chan int // holds the slots that are not in use
	ctx    context.Context
	cancel context.CancelFunc
}

func newSideProcesses() sideProcesses {
	sides := sideProcesses{free: make(chan int, sideSlots-1)}
	for slot := shutdownSlot + 1; slot < sideSlots; slot++ {
		sides.free <- slot
	}
	sides.ctx, sides.cancel = context.WithCancel(context.Background())
	return sides
}

// end returns when all have gone, and lets no other start. It is called once.
func (sides sideProcesses) end() {
	sides.cancel()
	for range cap(sides.free) {
		<-sides.free
	}
}

// A sideOutput keeps the end of what a side process prints. It conceals secrets before
// it cuts, because half a secret would not be recognised.
type sideOutput struct {
	mu     sync.Mutex
	filter *conceal.Filter
	tail   []byte
}

func newSideOutput(secrets *conceal.Set) *sideOutput {
	o := &sideOutput{}
	o.filter = conceal.NewFilter(secrets, func(_ conceal.Stream, p []byte) {
		o.tail = append(o.tail, p...)
		if excess := len(o.tail) - maxSideOutput; excess > 0 {
			o.tail = slices.Delete(o.tail, 0, terminal.CharStart(o.tail, excess))
		}
	})
	return o
}

func (o *sideOutput) write(_ platform.Stream, p []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.filter.Write(conceal.Stdout, p)
}

func (o *sideOutput) text() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.filter.Flush()
	return terminal.Clean(o.tail)
}

// oneLine makes text fit for a note.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
