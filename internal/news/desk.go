package news

import (
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/supervisor"
)

const (
	// No OS announces that a process has begun to read. So a service is looked at firstLook
	// after it has printed, and then at doubling intervals up to lastLook, for as long as its
	// output ends in a question. A silent service costs nothing.
	firstLook = 200 * time.Millisecond
	lastLook  = 16 * firstLook
)

// A Desk watches the services of one daemon for its clients. Its methods, and those of
// its feeds, may be called from any goroutine, and ignore a session that is no service.
type Desk struct {
	source   string
	describe func(supervisor.Info) api.Status

	// mu also guards the services and the feeds.
	mu       sync.Mutex
	serial   uint64
	services map[*supervisor.Session]*service
	// planned has the exit statuses with which each one-off is meant to end.
	planned map[weak.Pointer[supervisor.Session]][]int
}

// A service is a session that some feed watches.
type service struct {
	session *supervisor.Session
	watches map[*Feed]*watch
	// stopObserving ends the goroutine that follows it. It is nil while there is none.
	stopObserving chan struct{}
	now           snapshot
	// question is what it is asking, if anything, since the time asked.
	question string
	asked    time.Time
}

// NewDesk returns a Desk that words a session's status with describe.
func NewDesk(describe func(supervisor.Info) api.Status) *Desk {
	return &Desk{
		source: rand.Text()[:8], describe: describe,
		services: map[*supervisor.Session]*service{}, planned: map[weak.Pointer[supervisor.Session]][]int{},
	}
}

// ExpectEnd says that a service is a one-off, whose end with status 0 or one of these is
// no news to anybody. Call it before the service is watched.
func (d *Desk) ExpectEnd(s *supervisor.Session, exits ...int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.planned, func(session weak.Pointer[supervisor.Session], _ []int) bool { return session.Value() == nil })
	d.planned[weak.Make(s)] = append([]int{0}, exits...)
}

// Refresh takes in at once how a session stands, so that what one call has done or seen
// is known to every later call.
func (d *Desk) Refresh(s *supervisor.Session) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if v := d.services[s]; v != nil {
		d.refreshLocked(v)
	}
}

// passing are the phases in which a tree is being started or ended.
var passing = []supervisor.Phase{supervisor.PhaseStarting, supervisor.PhaseStopping, supervisor.PhaseReplacing, supervisor.PhaseUnhealthy}

// snapshotOf reports false for a session that is changing just now. Session.Changed
// announces when that is over.
func (d *Desk) snapshotOf(s *supervisor.Session) (now snapshot, settled bool) {
	phase := s.Phase()
	info := s.Info()
	now = snapshot{status: d.describe(info), workspace: info.Workspace, tree: info.Started}
	now.status.Name, now.status.Warning = info.Name, s.Conceal(now.status.Warning)
	now.live = phase != supervisor.PhaseEnded && phase != supervisor.PhaseGaveUp
	// A program that has succeeded and left processes behind has only put itself in the background.
	now.ended = !now.live || (phase == supervisor.PhaseLeftovers && !info.Status.Succeeded())
	return now, !slices.Contains(passing, phase) && phase == s.Phase()
}

func (d *Desk) refreshLocked(v *service) {
	if v.question != "" && v.session.LastInput().After(v.asked) {
		d.setQuestionLocked(v, "", time.Time{})
	}
	now, settled := d.snapshotOf(v.session)
	event := eventBetween(v.now, now)
	if !settled || (!event && now.live == v.now.live) {
		return
	}
	v.now, v.question = now, ""
	for _, w := range v.watches {
		w.item.Question = 0
		d.reviseLocked(w, now)
		if event {
			w.noteEvent(now)
		}
	}
}

// reviseLocked makes a watch's item the newest of its feed.
func (d *Desk) reviseLocked(w *watch, now snapshot) {
	d.serial++
	w.item.Status, w.item.Live, w.item.Serial = now.status, now.live, d.serial
	if now.workspace != w.feed.workspace {
		w.item.Name = "" // The client could not use it.
	}
	w.feed.advanceLocked(d.serial)
}

func (d *Desk) setQuestionLocked(v *service, question string, at time.Time) {
	if question == v.question {
		return
	}
	v.question, v.asked = question, at
	for _, w := range v.watches {
		d.reviseLocked(w, v.now)
		w.item.Question = 0
		if question != "" {
			w.item.Question = w.item.Serial
		}
	}
}

// Look finds out whether a watched session is asking a question. It reports whether
// that is still open: the output ends in one, but nothing reads the answer yet.
func (d *Desk) Look(s *supervisor.Session) (undecided bool) {
	began := time.Now()
	question, waits := s.Question()
	undecided = question != "" && !waits
	d.mu.Lock()
	defer d.mu.Unlock()
	v := d.services[s]
	if v == nil {
		return false
	}
	d.refreshLocked(v)
	// A question that is only being drawn again stays the same question.
	if undecided && question != v.question {
		question = ""
	}
	if !v.now.ended && v.now.tree.Before(began) {
		d.setQuestionLocked(v, question, began)
	}
	return undecided
}

// adjustObserverLocked has a service followed for as long as a client that watches it is
// present. One that returns gets its news from how the service has changed meanwhile.
func (d *Desk) adjustObserverLocked(v *service) {
	wanted := false
	for f := range v.watches {
		wanted = wanted || !f.away
	}
	switch {
	case wanted && v.stopObserving == nil:
		v.stopObserving = make(chan struct{})
		go d.observe(v, v.stopObserving)
	case !wanted && v.stopObserving != nil:
		close(v.stopObserving)
		v.stopObserving = nil
	}
}

// observe follows a service until stop is closed.
func (d *Desk) observe(v *service, stop <-chan struct{}) {
	s := v.session
	printed, pause := s.Printed(), firstLook
	look := time.NewTimer(pause)
	defer look.Stop()
	for {
		changed := s.Changed()
		d.Refresh(s)
		select {
		case <-stop:
			return
		case <-changed:
		case <-printed:
			// More output is ignored until the look, so that a flood costs no more than a trickle.
			printed, pause = nil, firstLook
			look.Reset(pause)
		case <-look.C:
			printed = s.Printed()
			if d.Look(s) && pause < lastLook {
				pause *= 2
				look.Reset(pause)
			}
		}
	}
}
