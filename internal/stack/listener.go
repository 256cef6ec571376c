package stack

import (
	"context"
	"net"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/paddock/paddock/internal/stack/plan"
	"github.com/paddock/paddock/platform"
)

// outwaitEarlierListener holds a probe back while its port belongs to a listener that was
// there before the run, which would pass for a service that is about to die of the clash.
// A service that outlives the wait is taken to have meant it, as with a running container.
func (t *trial) outwaitEarlierListener(ctx context.Context, p prober) {
	port := loopbackPort(p.HTTP)
	isTaken := func() bool {
		tree := t.service.session.Tree()
		return platform.Listening(port) && tree != nil && !slices.Contains(tree.Ports(), port)
	}
	if port == 0 || !isTaken() {
		return
	}
	t.service.update(func() { t.takenPort = port })
	patience := busyPatience
	if p.kind == readiness { // A liveness probe's delay is still to come.
		patience = max(patience, p.InitialDelay)
	}
	for began := time.Now(); time.Since(began) < patience && sleep(ctx, slowestRetry); {
		if !isTaken() && ctx.Err() == nil {
			t.service.update(func() { t.takenPort = 0 })
			return
		}
	}
}

// loopbackPort returns the port that a probe asks on this machine, or else 0.
func loopbackPort(get *plan.HTTPGet) int {
	if get == nil {
		return 0
	}
	address, err := url.Parse(get.URL)
	if err != nil {
		return 0 // The probe itself says what is wrong.
	}
	ip := net.ParseIP(address.Hostname())
	if address.Hostname() != "localhost" && !ip.IsLoopback() && !ip.IsUnspecified() {
		return 0
	}
	if port, err := strconv.Atoi(address.Port()); err == nil {
		return port
	}
	return map[string]int{"http": 80, "https": 443}[address.Scheme]
}
