package repls

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestGates(t *testing.T) {
	var g gates
	one, other := identity{id: "one"}, identity{id: "other"}
	passed, far := time.Now(), time.Now().Add(testkit.Patience)
	leaveOne, err := g.enter(t.Context(), one, passed)
	if err != nil {
		t.Fatalf("a free gate gave %v", err)
	}
	leaveOther, err := g.enter(t.Context(), other, passed)
	if err != nil {
		t.Fatalf("another identity's gate gave %v", err)
	}
	leaveOther()
	if _, err := g.enter(t.Context(), one, passed); !errors.Is(err, errGateTimeout) {
		t.Errorf("after the deadline a held gate gave %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := g.enter(cancelled, one, far); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled caller got %v", err)
	}

	inside := 0 // Only the gate guards it.
	var queue sync.WaitGroup
	for range 10 {
		queue.Go(func() {
			if leave, err := g.enter(t.Context(), one, far); err == nil {
				inside++
				leave()
			}
		})
	}
	leaveOne()
	queue.Wait()
	if inside != 10 || len(g.inUse) != 0 {
		t.Errorf("%d callers got in, and %d gates remain", inside, len(g.inUse))
	}
}
