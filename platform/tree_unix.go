//go:build unix

package platform

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/paddock/paddock/platform/internal/keeper"
	"github.com/paddock/paddock/signals"
)

// A Tree is a program and all that descends from it. Its methods may be called
// from any goroutine but the one in Spec.Output, which may only Write.
type Tree struct {
	stdio
	host         *Host
	tag          Tag
	pid          int
	status       int
	endedBy      signals.Signal
	outlived     bool
	orphanStatus int
	shortfall    string
	exited       chan struct{}
	empty        chan struct{} // It is closed when no process is left.
	gone         chan struct{}
	memberCache  memberCache

	// mu is read-locked while the keeper's descendants are walked: once the tree
	// is empty, the keeper moves on to another.
	mu     sync.RWMutex
	keeper *keeperProcess
	scopes uint64
}

// Start starts a program as a new tree.
func (h *Host) Start(spec Spec) (*Tree, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	path, err := LookPath(spec.Argv[0], spec.Env, spec.Dir)
	if err != nil {
		return nil, err
	}
	t := &Tree{host: h, tag: spec.Tag, exited: make(chan struct{}), empty: make(chan struct{}), gone: make(chan struct{})}
	var program launched
	theirs, err := t.open(spec)
	if err == nil {
		err = theirs.addFiles(spec.Files)
	}
	if err == nil {
		program, err = h.launch(keeper.Request{
			Path: path, Dir: spec.Dir, Argv: spec.Argv, Env: tagEnv(spec), Terminal: t.terminal != nil, Tag: uint64(spec.Tag),
			Job: t.terminal != nil && spec.Suspended != nil, Descriptors: theirs.numbers, Attributes: spec.Attributes.known(),
			ReportSignal: true,
		}, theirs.files)
	}
	theirs.close()
	if err != nil {
		t.close()
		return nil, explainExec(path, err)
	}
	t.keeper, t.pid, t.shortfall = program.keeper, program.pid, describeShortfall(spec.Attributes, program.differences)
	t.memberCache.begin(t.pid)
	t.startReading()
	go t.follow(t.keeper, spec.Suspended)
	if spec.MemoryBytes > 0 {
		go t.watchMemory(spec.MemoryBytes, spec.OverMemory)
	}
	return t, nil
}

// explainExec gives an error of exec its usual cause, or the way out.
func explainExec(path string, err error) error {
	switch {
	case errors.Is(err, syscall.ENOENT):
		return fmt.Errorf("%w: the interpreter that %s names is missing", ErrNotFound, path)
	case errors.Is(err, syscall.EACCES), errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("%s is %w: %w", path, ErrNotExecutable, err)
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		return fmt.Errorf("%w (stop some sessions, or raise ulimit -n)", err)
	}
	return err
}

// follow turns the keeper's events into the tree's.
func (t *Tree) follow(k *keeperProcess, suspended func()) {
	event, err := k.next()
	for ; err == nil && event.Kind == keeper.Stopped; event, err = k.next() {
		go func() { // A slow consumer must not delay the news that the tree is empty.
			t.Sync()
			suspended()
		}()
	}
	if err == nil && event.Kind == keeper.Signalled {
		t.endedBy = signalName(syscall.Signal(event.Value))
		event, err = k.next()
	}
	t.status = event.Value
	t.outlived = err == nil && event.Kind == keeper.Exited
	if t.outlived {
		// The reading goroutine may be held up by a slow consumer, which must not
		// delay the news that the tree is empty.
		go func() {
			t.Sync()
			close(t.exited)
		}()
		event, err = k.next()
		t.orphanStatus = event.Value
	}
	t.mu.Lock()
	t.keeper = nil
	t.mu.Unlock()
	if err == nil {
		t.host.release(k)
	} else {
		t.host.discard(k)
		t.endOrphans()
		if !t.outlived {
			t.status, t.endedBy = 128+int(syscall.SIGKILL), ""
		}
	}
	t.announceEmpty()
}

// signalName gives the number of a signal that has no name, such as a real-time one.
func signalName(number syscall.Signal) signals.Signal {
	return signals.Signal(cmp.Or(strings.TrimPrefix(unix.SignalName(number), "SIG"), strconv.Itoa(int(number))))
}

// End ends every process of the tree, and returns when they have gone.
func (t *Tree) End(ladder signals.Ladder) Result {
	t.withKeeper((*keeperProcess).resume) // A stopped keeper reaps nothing, and a closed host resumes none.
	return t.targets().end(ladder)
}

func (t *Tree) targets() killTargets {
	return killTargets{gone: t.empty, signal: func(sig signals.Signal) []int {
		if sig == signals.Kill {
			return t.killEach()
		}
		return t.signalPolitely(t.each, sig)
	}}
}

// signalPolitely is killTargets.signal for any signal but KILL.
func (t *Tree) signalPolitely(each func(func(member)), sig signals.Signal) []int {
	return signalEach(each, sig, func(m member) {
		if sig == signals.Terminate && t.needsHangup(m) {
			_ = m.Signal(syscall.SIGHUP)
		}
	})
}

// needsHangup reports whether m acts as an interactive shell does, which ignores
// TERM and leaves when its terminal does.
func (t *Tree) needsHangup(m member) bool { return t.terminal != nil && m.ignores(syscall.SIGTERM) }

// killEach takes the program's own process group, which is most of most trees, in
// one call. The group is in a session of ours, so it has no outsider, and its number
// cannot be reused while a member lives.
func (t *Tree) killEach() (pids []int) {
	groupMember := 0
	t.each(func(m member) {
		pids = append(pids, m.PID)
		if m.Group == t.pid {
			groupMember = m.PID
		} else {
			_ = m.Signal(syscall.SIGKILL) // A process that refuses is reported as a survivor.
		}
	})
	if groupMember == 0 {
		return pids
	}
	if m, ok := t.find(groupMember); ok && m.Group == t.pid {
		_ = syscall.Kill(-t.pid, syscall.SIGKILL)
		return pids
	}
	return append(pids, signalEach(t.each, signals.Kill, nil)...)
}

// signalEach is killTargets.signal for the members that each visits.
func signalEach(each func(func(member)), sig signals.Signal, also func(member)) (pids []int) {
	number := sig.Number()
	each(func(m member) {
		pids = append(pids, m.PID)
		if number == 0 {
			return
		}
		_ = m.Signal(number) // A process that refuses is reported as a survivor.
		if also != nil {
			also(m)
		}
		if m.suspended() {
			_ = m.Signal(syscall.SIGCONT)
		}
	})
	return pids
}

// withKeeper calls f unless the tree is empty. The keeper serves no other tree meanwhile.
func (t *Tree) withKeeper(f func(*keeperProcess)) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if t.keeper != nil {
		f(t.keeper)
	}
}

// Signal sends sig as a person would. INT, QUIT and TSTP go where the keyboard
// would send them: to the foreground process group. Others go to every process.
func (t *Tree) Signal(sig signals.Signal) error {
	if err := sig.Check(); err != nil {
		return err
	}
	if sig == signals.Kill {
		return t.kill()
	}
	number, group := sig.Number(), 0
	if key, typed := map[signals.Signal]byte{signals.Interrupt: 0x03, "QUIT": 0x1c, signals.Suspend: 0x1a}[sig]; typed {
		if t.readsSignalKeys() {
			_, err := t.Write([]byte{key})
			return err
		}
		group = t.foreground()
	}
	if sig == signals.Suspend && group == t.pid {
		// No shell is there to resume it, so the kernel would discard a TSTP.
		number, group = syscall.SIGSTOP, 0
	}
	var all, chosen []member
	t.each(func(m member) {
		all = append(all, m)
		if m.Group == group {
			chosen = append(chosen, m)
		}
	})
	if len(all) == 0 {
		return ErrGone
	}
	if len(chosen) == 0 {
		chosen = all
	}
	var errs []error
	for _, m := range chosen {
		if err := m.Signal(number); err != nil {
			errs = append(errs, fmt.Errorf("cannot signal process %d: %w", m.PID, os.NewSyscallError("kill", err)))
		}
	}
	return errors.Join(errs...)
}

// Interrupt is Ctrl-C for the one process pid, a REPL. The key itself would
// also hit the children of earlier commands, which share a REPL's process group.
func (t *Tree) Interrupt(pid int) error {
	m, ok := t.find(pid)
	if !ok {
		return ErrGone
	}
	return m.Signal(syscall.SIGINT)
}
