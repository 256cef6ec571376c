package news

import (
	"testing"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/signals"
)

func running(tree int64, restarts int) snapshot {
	return snapshot{status: api.Status{State: api.Running, Restarts: restarts}, live: true, tree: time.Unix(tree, 0)}
}

func ended(state string, exit *int) snapshot {
	return snapshot{status: api.Status{State: state, Exit: exit}, ended: true, tree: time.Unix(1, 0)}
}

func TestEventBetween(t *testing.T) {
	failedWithLeftovers := ended(api.Done, new(1))
	failedWithLeftovers.live = true
	for name, c := range map[string]struct {
		before, now snapshot
		want        bool
	}{
		"nothing":                          {running(1, 0), running(1, 0), false},
		"an end":                           {running(1, 0), ended(api.Done, new(0)), true},
		"another tree":                     {running(1, 0), running(2, 1), true},
		"a restart that is only counted":   {running(1, 0), running(1, 1), false},
		"a reset after the end":            {ended(api.Stopped, nil), running(2, 0), true},
		"a failure that leaves processes":  {running(1, 0), failedWithLeftovers, true},
		"the end of what the failure left": {failedWithLeftovers, ended(api.Done, new(1)), false},
	} {
		if got := eventBetween(c.before, c.now); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWhatAClientDidItself(t *testing.T) {
	now := time.Now()
	acting := deeds{acting: 1}
	terminated := deeds{signal: signals.Terminate, signalled: now.Add(-time.Second)}
	gaveUp := ended(api.Done, new(143))
	gaveUp.status.GaveUp = true
	for name, c := range map[string]struct {
		deeds deeds
		now   snapshot
		want  bool
	}{
		"its stop":                          {acting, ended(api.Stopped, nil), true},
		"another's stop":                    {deeds{}, ended(api.Stopped, nil), false},
		"its reset":                         {acting, running(2, 0), true},
		"another's reset":                   {deeds{}, running(2, 0), false},
		"a crash after its reset":           {acting, ended(api.Done, new(3)), false},
		"a policy's restart after a reset":  {acting, running(3, 1), false},
		"a timeout during its stop":         {acting, ended(api.Timeout, nil), false},
		"death by its signal":               {terminated, ended(api.Done, new(143)), true},
		"a clean end after its signal":      {terminated, ended(api.Done, new(0)), true},
		"a restart after its signal":        {terminated, running(2, 1), true},
		"a crash after its signal":          {terminated, ended(api.Done, new(3)), false},
		"death by another signal":           {terminated, ended(api.Done, new(137)), false},
		"another's stop after its signal":   {terminated, ended(api.Stopped, nil), false},
		"giving up after its signal":        {terminated, gaveUp, false},
		"an end long after its signal":      {deeds{signal: signals.Terminate, signalled: now.Add(-time.Minute)}, ended(api.Done, new(0)), false},
		"a clean end with no signal at all": {deeds{}, ended(api.Done, new(0)), false},
	} {
		if got := c.deeds.explain(c.now, now); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
