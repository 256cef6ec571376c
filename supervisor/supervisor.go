package supervisor

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/paddock/paddock/platform"
)

// Options configure a Supervisor.
type Options struct {
	// Dir holds a folder per session. One Supervisor per machine may use it, unless
	// they agree on Sharing.
	Dir    string
	Limits Limits
	// Audit, if set, is told of each command, signal and stop, with secrets concealed.
	// The calls come one at a time and in order, from any goroutine. One for a REPL's
	// command may come a moment after that began: see Session.Sync. It must not call
	// the methods that start, stop, signal, audit or sync a session, which wait for it.
	Audit func(session, event, text string)
	// MaskEnv holds patterns for names of variables, as platform.MatchVariable takes
	// them. The values of those in a Spec's Env are secrets of its session.
	MaskEnv []string
	// Adopt is platform.NewHost's: set it if the program has no other children.
	Adopt bool
	// Sharing is for a Dir that other supervisors of this machine use too.
	Sharing Sharing
}

// Limits bound what sessions use. Zero is no limit.
type Limits struct {
	// LogBytes and TotalLogBytes cap the disk used by one session and by all.
	LogBytes, TotalLogBytes int64
	// Sessions caps the live sessions.
	Sessions int
}

// SetLimits replaces the limits. A log that is open keeps its LogBytes.
func (sup *Supervisor) SetLimits(limits Limits) {
	if total := limits.TotalLogBytes; total > 0 && (limits.LogBytes == 0 || limits.LogBytes > total) {
		limits.LogBytes = total
	}
	sup.limits.Store(&limits)
	sup.askToTidy()
}

// A Supervisor owns sessions. Its methods may be called from any goroutine.
type Supervisor struct {
	options Options
	limits  atomic.Pointer[Limits]
	maskEnv atomic.Pointer[[]string]
	machine string
	host    *platform.Host
	changed event
	audits  writeQueue[auditEntry]
	lapses  lapseTimer

	diskBytes   atomic.Int64 // is what all sessions use
	tidyRequest chan struct{}
	choreRuns   atomic.Bool
	closing     chan struct{}
	running     sync.WaitGroup // counts the goroutines that Close waits for

	loading sync.Mutex // is held while records are read, and comes before all other locks

	mu       sync.Mutex
	sessions map[string]*Session
	folders  map[string]*Session // also has the sessions that are being made or deleted
	live     map[*Session]bool
	screens  []*Session // ended sessions that still hold a screen, oldest first
	closed   bool
}

// ErrNotFound is wrapped by the error for an unknown session.
var ErrNotFound = errors.New("no session")

// Open reads the records in Dir. Sessions that were live when their supervisor
// died become Lost, and any of their processes that remain are killed.
func Open(options Options) (*Supervisor, error) {
	if err := os.MkdirAll(options.Dir, 0o700); err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(options.Dir)
	if err == nil {
		options.Dir, err = filepath.EvalSymlinks(dir) // The processes' tags derive from it.
	}
	if err != nil {
		return nil, err
	}
	sup := &Supervisor{
		options: options, tidyRequest: make(chan struct{}, 1), closing: make(chan struct{}),
		sessions: map[string]*Session{}, folders: map[string]*Session{}, live: map[*Session]bool{},
	}
	sup.audits.write = sup.writeAudits
	sup.SetLimits(options.Limits)
	sup.SetMaskEnv(options.MaskEnv)
	sup.machine, err = platform.Machine()
	if err != nil {
		return nil, err
	}
	if options.Sharing.Name == "" {
		if err := sup.load(); err != nil {
			return nil, err
		}
	}
	sup.host, err = platform.NewHost(options.Adopt)
	if err != nil {
		return nil, err
	}
	sup.running.Go(sup.keepTidy)
	return sup, nil
}

// Close stops every session as StopAll does, and returns when their processes have gone
// and all logs, records and audit entries are written.
func (sup *Supervisor) Close() {
	sup.loading.Lock()
	sup.mu.Lock()
	closed := sup.closed
	sup.closed = true
	sup.mu.Unlock()
	sup.loading.Unlock()
	if closed {
		return
	}
	sup.StopAll(sup.Live(), (*Session).Grace)
	close(sup.closing)
	sup.running.Wait()
	sup.host.Close()
	for _, s := range sup.Sessions() {
		s.output.dropScreen()
		s.output.syncLog()
		s.journal.close()
	}
	sup.audits.flush()
}

// Start starts a new session, and returns once its program runs. After an error no
// trace of the session remains.
func (sup *Supervisor) Start(spec Spec) (*Session, error) {
	if err := checkName(spec.Name); err != nil {
		return nil, err
	}
	s, err := sup.create(spec)
	if err != nil {
		return nil, err
	}
	if err := s.Restart(spec); err != nil {
		sup.remove(s)
		return nil, err
	}
	sup.mu.Lock()
	sup.sessions[s.id] = s
	sup.mu.Unlock()
	sup.changed.fire()
	return s, nil
}

// keptScreens is how many ended sessions keep their screen in memory. That of
// any other is rebuilt from the log, without colours.
const keptScreens = 16

// retire counts s as ended, which frees its name.
func (sup *Supervisor) retire(s *Session) {
	sup.mu.Lock()
	defer sup.mu.Unlock()
	delete(sup.live, s)
	if len(sup.sessions) > maxRecords {
		sup.askToTidy()
	}
}

// keepScreen lets an ended session keep its screen, at the cost of the oldest one kept.
func (sup *Supervisor) keepScreen(s *Session) {
	if s.output.screen.Load() == nil {
		return
	}
	var oldest *Session
	sup.mu.Lock()
	sup.screens = append(sup.screens, s)
	if len(sup.screens) > keptScreens {
		oldest, sup.screens = sup.screens[0], sup.screens[1:]
	}
	drop := oldest != nil && !sup.live[oldest]
	sup.mu.Unlock()
	if drop {
		oldest.output.dropScreen()
	}
}

// Sessions lists all sessions, ended ones too, oldest first.
func (sup *Supervisor) Sessions() []*Session { return sup.list(false) }

// Live lists the sessions that have processes, oldest first.
func (sup *Supervisor) Live() []*Session { return sup.list(true) }

func (sup *Supervisor) list(onlyLive bool) (list []*Session) {
	sup.mu.Lock()
	if onlyLive {
		for s := range sup.live {
			list = append(list, s)
		}
	} else {
		for _, s := range sup.sessions {
			list = append(list, s)
		}
	}
	sup.mu.Unlock()
	slices.SortFunc(list, func(a, b *Session) int { return cmp.Or(a.created.Compare(b.created), cmp.Compare(a.id, b.id)) })
	return list
}

// Changed returns a channel that is closed when any session next starts, ends or
// changes its state.
func (sup *Supervisor) Changed() <-chan struct{} { return sup.changed.next() }
