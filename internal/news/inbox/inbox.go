// Package inbox is the client's half of package news. It gathers the items of all the
// daemons that a client uses, drops what a reply has told, and gives the rest out once.
package inbox

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/paddock/paddock/internal/api"
)

// An Inbox holds one client's news. Its methods may be called from any goroutine. A host
// is the client's name for a machine, or "" for this one.
type Inbox struct {
	mu    sync.Mutex
	hosts map[string]*origin
	// entries has the services that are live or have news, and pending the latter.
	entries, pending map[key]*entry
	arrived          chan struct{}
}

// An origin is what has come from the daemons of one host.
type origin struct {
	serials map[string]uint64 // The key is the source.
	header  string
}

// A key names a service by its id as replies give it, or by its name if it has no session.
type key struct{ id, name string }

func keyOf(status api.Status) key {
	if status.ID != "" {
		return key{id: status.ID}
	}
	return key{name: status.Name}
}

// An entry is the latest item of a service, with the host before its id and name.
type entry struct {
	api.NewsItem
	host, source string
	// told is the highest Event or Question that the client has been given.
	toldEvent, toldQuestion uint64
}

func (e *entry) hasEvent() bool    { return e.Event > e.toldEvent }
func (e *entry) hasQuestion() bool { return e.Question > e.toldQuestion }

// New returns an empty Inbox.
func New() *Inbox {
	return &Inbox{hosts: map[string]*origin{}, entries: map[key]*entry{}, pending: map[key]*entry{}, arrived: make(chan struct{}, 1)}
}

// Header returns the api.NewsHeader for a call to a host.
func (in *Inbox) Header(host string) string {
	in.mu.Lock()
	defer in.mu.Unlock()
	if o := in.hosts[host]; o != nil {
		return o.header
	}
	return api.NoNewsYet
}

// Add takes in a frame from a host, and reports whether it is the first of its daemon.
// Frames may come twice, and out of order.
func (in *Inbox) Add(host string, news api.News) (first bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	o := in.hosts[host]
	if o == nil {
		o = &origin{serials: map[string]uint64{}}
		in.hosts[host] = o
	}
	received := o.serials[news.Source]
	for _, item := range news.Items {
		if item.Serial > received {
			in.storeLocked(host, news.Source, item)
		}
	}
	o.serials[news.Source] = max(received, news.Serial)
	var words []string
	for source, serial := range o.serials {
		words = append(words, fmt.Sprintf("%s=%d", source, serial))
	}
	o.header = strings.Join(words, " ")
	if len(in.pending) > 0 {
		select {
		case in.arrived <- struct{}{}:
		default:
		}
	}
	return received == 0
}

func (in *Inbox) storeLocked(host, source string, item api.NewsItem) {
	item.ID, item.Name = qualify(host, item.ID), qualify(host, item.Name)
	e := in.entries[keyOf(item.Status)]
	if e == nil || e.source != source { // Each daemon has its own serials.
		e = &entry{host: host, source: source}
	}
	e.NewsItem = item
	in.fileLocked(e)
}

func qualify(host, name string) string {
	if host == "" || name == "" {
		return name
	}
	return host + ":" + name
}

// fileLocked puts an entry where it belongs after a change.
func (in *Inbox) fileLocked(e *entry) {
	k := keyOf(e.Status)
	in.entries[k], in.pending[k] = e, e
	if e.hasEvent() || e.hasQuestion() {
		return
	}
	delete(in.pending, k)
	if !e.Live {
		delete(in.entries, k)
	}
}

// Told drops the news that these statuses of a reply give too.
func (in *Inbox) Told(statuses ...api.Status) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, status := range statuses {
		e := in.pending[keyOf(status)]
		if e == nil {
			continue
		}
		if tellsEvent(status, e.Status) {
			e.toldEvent = e.Event
		}
		if status.State == api.Input {
			e.toldQuestion = e.Question
		}
		in.fileLocked(e)
	}
}

// tellsEvent reports whether a reply's status shows the event that left a service as it is now.
func tellsEvent(told, now api.Status) bool {
	switch {
	case now.ID == "":
		return told.State == api.Skipped || told.State == api.Failed
	case now.State == api.Running: // Only a policy's restarts show in a status.
		return now.Restarts > 0 && told.Restarts >= now.Restarts
	}
	return told.State == now.State
}

// Take returns the news that the client has not been given, or "". It is a line such as
// "cache: exit 3; web: restarted", with the worst first and a count of what does not fit.
func (in *Inbox) Take() string {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.pending) == 0 {
		return ""
	}
	var phrases []phrase
	for _, e := range slices.Collect(maps.Values(in.pending)) {
		phrases = append(phrases, phraseOf(e))
		e.toldEvent, e.toldQuestion = e.Event, e.Question
		in.fileLocked(e)
	}
	slices.SortFunc(phrases, func(a, b phrase) int {
		return cmp.Or(cmp.Compare(a.gravity, b.gravity), cmp.Compare(a.serial, b.serial), cmp.Compare(a.text, b.text))
	})
	return join(phrases)
}

// Arrived gets a value when there may be news to take.
func (in *Inbox) Arrived() <-chan struct{} { return in.arrived }

// Live returns the ids, as their host knows them, of the services there that were live
// at the last word.
func (in *Inbox) Live(host string) []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	var ids []string
	for _, e := range in.entries {
		if e.Live && e.host == host {
			ids = append(ids, strings.TrimPrefix(e.ID, host+":"))
		}
	}
	return ids
}
