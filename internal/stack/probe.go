package stack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/stack/plan"
	"github.com/paddock/paddock/supervisor"
)

const (
	// Until it first passes, a readiness probe is tried at intervals that double from
	// firstRetry to slowestRetry.
	firstRetry   = 25 * time.Millisecond
	slowestRetry = 200 * time.Millisecond
)

type probeKind string

const (
	readiness probeKind = "readiness"
	liveness  probeKind = "liveness"
)

// A prober tries one probe of one run.
type prober struct {
	plan.Probe
	kind probeKind
}

// watch calls check again and again, and reports each result. It returns why it has given
// up, or nil when ctx ends.
func (p prober) watch(ctx context.Context, check func(context.Context) error, report func(error)) error {
	next := time.Now().Add(p.InitialDelay)
	if p.kind == readiness {
		if err := p.awaitFirstPass(ctx, check, report); err != nil {
			return err
		}
		next = time.Now().Add(p.Period)
	}
	for failures := 0; sleep(ctx, time.Until(next)); {
		next = time.Now().Add(p.Period)
		err := check(ctx)
		if ctx.Err() != nil {
			break
		}
		if err == nil {
			failures = 0
			report(nil)
			continue
		}
		failures++
		report(fmt.Errorf("%s probe: %w", p.kind, err))
		if failures >= p.FailureThreshold {
			return fmt.Errorf("%s probe failed (%d in a row): %w", p.kind, failures, err)
		}
	}
	return nil
}

// awaitFirstPass is watch for the time that the file allows a service to become ready.
func (p prober) awaitFirstPass(ctx context.Context, check func(context.Context) error, report func(error)) error {
	// The product is taken in floats, in which the largest numbers cannot overflow.
	allowed := p.InitialDelay.Seconds() + p.Period.Seconds()*float64(p.FailureThreshold)
	began := time.Now()
	for pause := firstRetry; ; pause = min(2*pause, slowestRetry) {
		tried := time.Now()
		err := check(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case err == nil:
			report(nil)
			return nil
		}
		report(fmt.Errorf("%s probe: %w", p.kind, err))
		if time.Since(began).Seconds() >= allowed {
			return fmt.Errorf("%s probe did not pass within %g s: %w", p.kind, allowed, err)
		}
		if !sleep(ctx, pause-time.Since(tried)) {
			return nil
		}
	}
}

// check tries the probe once, and returns why it has failed.
func (p prober) check(ctx context.Context, session *supervisor.Session) error {
	ctx, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	var err error
	if p.HTTP != nil {
		err = checkHTTP(ctx, *p.HTTP)
	} else {
		err = checkCommand(ctx, session, *p.Exec)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("timed out after %v", p.Timeout)
	}
	return err
}

func checkCommand(ctx context.Context, session *supervisor.Session, command plan.Command) error {
	result, err := session.RunSide(ctx, sideCommand(command))
	if err != nil || result.Exit == 0 {
		return err
	}
	output := strings.TrimSpace(result.Output)
	if output == "" {
		return fmt.Errorf("exit %d", result.Exit)
	}
	return fmt.Errorf("exit %d: %s", result.Exit, output[strings.LastIndexByte(output, '\n')+1:])
}

func checkHTTP(ctx context.Context, get plan.HTTPGet) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, get.URL, nil)
	if err != nil {
		return err
	}
	for name, value := range get.Headers {
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	// A new Transport has no proxy. A connection that stayed open would block a server
	// that takes one at a time.
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	if get.Status/100 == 3 {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // The URL may hold a secret.
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != get.Status {
		return fmt.Errorf("status %d, not %d", response.StatusCode, get.Status)
	}
	return nil
}
