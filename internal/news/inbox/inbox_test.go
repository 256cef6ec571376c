package inbox

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/api"
)

// event is an item about the service with the id "id-NAME".
func event(serial uint64, name string, status api.Status) api.NewsItem {
	status.ID, status.Name = "id-"+name, name
	return api.NewsItem{Status: status, Serial: serial, Event: serial, Live: status.State == api.Running}
}

func exit(status int) api.Status { return api.Status{State: api.Done, Exit: &status} }

func restarts(n int) api.Status { return api.Status{State: api.Running, Restarts: n} }

func frame(source string, items ...api.NewsItem) api.News {
	return api.News{Source: source, Serial: items[len(items)-1].Serial, Items: items}
}

func expect(t *testing.T, in *Inbox, want string) {
	t.Helper()
	if got := in.Take(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWords(t *testing.T) {
	for want, status := range map[string]api.Status{
		"exit 3":                           exit(3),
		"exit 139 (SEGV)":                  {State: api.Done, Exit: new(139), Signal: "SEGV"},
		"exit 0":                           exit(0),
		"stopped":                          {State: api.Stopped},
		"timeout":                          {State: api.Timeout},
		"lost":                             {State: api.Lost},
		"memory limit of 64 MB":            {State: api.Limit, MemoryMB: 64},
		"exit 1 (its probe failed)":        {State: api.Done, Exit: new(1), Warning: "its probe failed"},
		"ended":                            {State: api.Done},
		"exit 1, gave up after 8 restarts": {State: api.Done, Exit: new(1), GaveUp: true, Restarts: 8},
		"restarted":                        restarts(1),
		"restarted (4 restarts in all)":    restarts(4),
	} {
		in := New()
		in.Add("", frame("a", event(1, "web", status)))
		expect(t, in, "web: "+want)
		expect(t, in, "")
	}
}

func TestWhatAReplyTellsIsNoNews(t *testing.T) {
	question := api.NewsItem{Status: api.Status{ID: "id-web", Name: "web", State: api.Running}, Serial: 1, Question: 1, Live: true}
	skipped := api.NewsItem{Status: api.Status{Name: "web", Warning: "not started"}, Serial: 1, Event: 1}
	for _, c := range []struct {
		item api.NewsItem
		told api.Status
		want string
	}{
		{event(1, "web", exit(3)), api.Status{ID: "id-web", State: api.Done}, ""},
		{event(1, "web", exit(3)), api.Status{ID: "id-web", State: api.Running}, "web: exit 3"},
		{event(1, "web", exit(3)), api.Status{ID: "id-db", State: api.Done}, "web: exit 3"},
		{event(1, "web", restarts(1)), api.Status{ID: "id-web", State: api.Running, Restarts: 1}, ""},
		{event(1, "web", restarts(1)), api.Status{ID: "id-web", State: api.Running}, "web: restarted"},
		{event(1, "web", restarts(0)), api.Status{ID: "id-web", State: api.Running}, "web: restarted"},
		{question, api.Status{ID: "id-web", State: api.Input}, ""},
		{question, api.Status{ID: "id-web", State: api.Running}, "web: asks for input"},
		{skipped, api.Status{Name: "web", State: api.Skipped}, ""},
		{skipped, api.Status{Name: "web", State: api.Pending}, "web: not started"},
	} {
		in := New()
		in.Add("", frame("a", c.item))
		in.Told(c.told)
		expect(t, in, c.want)
	}
}

func TestFramesMayBeDoubledOrLate(t *testing.T) {
	in := New()
	early, late := frame("a", event(1, "web", restarts(1))), frame("a", event(2, "web", exit(3)))
	if !in.Add("", late) || in.Add("", early) {
		t.Error("only the first frame of a daemon is its first")
	}
	expect(t, in, "web: exit 3")
	in.Add("", late)
	expect(t, in, "")
	if got := in.Header(""); got != "a=2" {
		t.Errorf("the header is %q", got)
	}
}

func TestRestartsFoldAndAreNotRepeatedWithAQuestion(t *testing.T) {
	in := New()
	in.Add("", frame("a", event(1, "web", restarts(1))))
	item := event(2, "web", restarts(2))
	in.Add("", frame("a", item))
	expect(t, in, "web: restarted (2 restarts in all)")
	item.Serial, item.Question = 3, 3
	in.Add("", frame("a", item))
	expect(t, in, "web: asks for input")
}

func TestHostsAndTheirSuccessiveDaemons(t *testing.T) {
	in := New()
	in.Add("box", frame("a", event(7, "web", restarts(1))))
	expect(t, in, "box:web: restarted")
	if got := in.Live("box"); !slices.Equal(got, []string{"id-web"}) || in.Live("") != nil || in.Header("") != api.NoNewsYet {
		t.Errorf("live on the host: %v, and here: %v", got, in.Live(""))
	}
	in.Add("box", frame("b", event(1, "web", api.Status{State: api.Lost})))
	expect(t, in, "box:web: lost")
	if got := in.Live("box"); got != nil {
		t.Errorf("still live: %v", got)
	}
}

func TestWorstFirstWithinTheBound(t *testing.T) {
	var items []api.NewsItem
	for i := range uint64(200) {
		items = append(items, event(i+1, fmt.Sprint("job", i), exit(0)))
	}
	items = append(items, event(201, "db", exit(1)), event(202, "api", exit(2)), event(203, strings.Repeat("é", 200), exit(0)))
	in := New()
	in.Add("", frame("a", items...))
	line := in.Take()
	shown := strings.Count(line, ": exit")
	if !strings.HasPrefix(line, "db: exit 1; api: exit 2; job0: exit 0;") || len(line) > maxBytes+30 ||
		!strings.HasSuffix(line, fmt.Sprintf("; and %d more: see list", len(items)-shown)) {
		t.Errorf("got %q", line)
	}
	expect(t, in, "")
}
