package news

import (
	"strconv"
	"strings"
	"time"
	"weak"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

// A Feed is the news that one daemon has for one client.
type Feed struct {
	desk      *Desk
	workspace string

	watches map[*supervisor.Session]*watch
	posted  map[string]api.NewsItem // The key is the name.
	// serial is that of the newest item, and advanced is closed when it next rises.
	serial   uint64
	advanced chan struct{}
	closed   bool
	// away means that the client has no connection.
	away bool
}

// A watch is one client's interest in one service.
type watch struct {
	feed    *Feed
	service *service
	item    api.NewsItem
	deeds   deeds
}

// noteEvent decides whether the event that the item now describes is news.
func (w *watch) noteEvent(now snapshot) {
	w.item.Event = w.item.Serial
	if w.deeds.explain(now, time.Now()) || now.exitedWith(w.feed.desk.planned[weak.Make(w.service.session)]...) {
		w.item.Event = 0
	}
	w.deeds.signalled = time.Time{} // A signal explains one event.
}

// NewFeed returns a feed that watches nothing yet, for a client in a workspace. It must
// be closed.
func (d *Desk) NewFeed(workspace string) *Feed {
	return &Feed{desk: d, workspace: workspace, watches: map[*supervisor.Session]*watch{}, posted: map[string]api.NewsItem{}}
}

// Watch makes news of what happens to a service from now on.
func (f *Feed) Watch(s *supervisor.Session) {
	f.desk.mu.Lock()
	defer f.desk.mu.Unlock()
	f.watchLocked(s)
}

// WatchLive is Watch for a service that the client takes to be live, so that an end
// which has already happened is news too.
func (f *Feed) WatchLive(s *supervisor.Session) {
	f.desk.mu.Lock()
	defer f.desk.mu.Unlock()
	if w, first := f.watchLocked(s); first && w.service.now.ended {
		w.noteEvent(w.service.now)
	}
}

// watchLocked returns nil for a session that cannot be watched.
func (f *Feed) watchLocked(s *supervisor.Session) (w *watch, first bool) {
	if w := f.watches[s]; w != nil || f.closed || !s.Info().Service {
		return w, false
	}
	d := f.desk
	v := d.services[s]
	if v == nil {
		v = &service{session: s, watches: map[*Feed]*watch{}}
		v.now, _ = d.snapshotOf(s) // If it is on its way somewhere, its arrival is news.
		d.services[s] = v
	}
	d.refreshLocked(v)
	w = &watch{feed: f, service: v}
	v.watches[f], f.watches[s] = w, w
	d.reviseLocked(w, v.now)
	d.adjustObserverLocked(v)
	return w, true
}

// SetPresent says whether the client has a connection. Its services cost nothing while it has none.
func (f *Feed) SetPresent(present bool) {
	f.desk.mu.Lock()
	defer f.desk.mu.Unlock()
	f.away = !present
	for _, w := range f.watches {
		f.desk.refreshLocked(w.service)
		f.desk.adjustObserverLocked(w.service)
	}
}

// Act says that the client is about to stop or reset a service, which is no news to it
// until done is called. A failure of the new tree still is.
func (f *Feed) Act(s *supervisor.Session) (done func()) {
	f.desk.mu.Lock()
	defer f.desk.mu.Unlock()
	w, _ := f.watchLocked(s)
	if w == nil {
		return func() {}
	}
	f.desk.refreshLocked(w.service)
	w.deeds.acting++
	return func() {
		f.desk.mu.Lock()
		defer f.desk.mu.Unlock()
		f.desk.refreshLocked(w.service)
		w.deeds.acting--
	}
}

// Signal says that the client is about to send a signal to a service. An end or a
// restart that comes of it is no news to the client.
func (f *Feed) Signal(s *supervisor.Session, signal signals.Signal) {
	f.desk.mu.Lock()
	defer f.desk.mu.Unlock()
	if w, _ := f.watchLocked(s); w != nil && signalExits[signal] != 0 {
		f.desk.refreshLocked(w.service)
		w.deeds.signal, w.deeds.signalled = signal, time.Now()
	}
}

// Post makes news of a service that has no session, as in "web" and "not started: db failed".
func (f *Feed) Post(name, text string) {
	d := f.desk
	d.mu.Lock()
	defer d.mu.Unlock()
	d.serial++
	f.posted[name] = api.NewsItem{Status: api.Status{Name: name, Warning: text}, Serial: d.serial, Event: d.serial}
	f.advanceLocked(d.serial)
}

func (f *Feed) advanceLocked(serial uint64) {
	f.serial = serial
	if f.advanced != nil {
		close(f.advanced)
		f.advanced = nil
	}
}

// Advanced returns a channel that is closed when the feed next has a new item. Call it
// before Since, or an item can slip between.
func (f *Feed) Advanced() <-chan struct{} {
	f.desk.mu.Lock()
	defer f.desk.mu.Unlock()
	if f.advanced == nil {
		f.advanced = make(chan struct{})
	}
	return f.advanced
}

// Received returns the serial that an api.NewsHeader gives for this daemon.
func (f *Feed) Received(header string) uint64 {
	for word := range strings.FieldsSeq(header) {
		if source, serial, _ := strings.Cut(word, "="); source == f.desk.source {
			received, _ := strconv.ParseUint(serial, 10, 64) // With 0, the client gets everything again.
			return received
		}
	}
	return 0
}

// Since returns the items beyond a serial, in no order.
func (f *Feed) Since(serial uint64) api.News {
	f.desk.mu.Lock()
	defer f.desk.mu.Unlock()
	news := api.News{Source: f.desk.source, Serial: f.serial}
	if f.serial <= serial {
		return news
	}
	for _, w := range f.watches {
		if w.item.Serial > serial {
			news.Items = append(news.Items, w.item)
		}
	}
	for _, item := range f.posted {
		if item.Serial > serial {
			news.Items = append(news.Items, item)
		}
	}
	return news
}

// Forget stops watching a service.
func (f *Feed) Forget(s *supervisor.Session) {
	f.desk.mu.Lock()
	defer f.desk.mu.Unlock()
	f.forgetLocked(s)
}

// Close forgets all services, and watches no more.
func (f *Feed) Close() {
	f.desk.mu.Lock()
	defer f.desk.mu.Unlock()
	f.closed = true
	for s := range f.watches {
		f.forgetLocked(s)
	}
}

func (f *Feed) forgetLocked(s *supervisor.Session) {
	w := f.watches[s]
	if w == nil {
		return
	}
	delete(f.watches, s)
	delete(w.service.watches, f)
	f.desk.adjustObserverLocked(w.service)
	if len(w.service.watches) == 0 {
		delete(f.desk.services, s)
	}
}
