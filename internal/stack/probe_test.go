package stack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/paddock/paddock/internal/stack/plan"
)

func TestWhenAProbeIsTried(t *testing.T) {
	for _, test := range []struct {
		name    string
		kind    probeKind
		results string // "+" passes and "-" fails. The last is repeated.
		tries   string // in milliseconds
		gaveUp  string
	}{
		{"readiness is eager and then periodic", readiness, "--+", "0 25 75 1075 2075 3075 4075", ""},
		{"readiness has its delay and periods", readiness, "-", "0 25 75 175 375 575 775 975 1175 1375 1575 1775 1975 2175 2375 2575", "did not pass within 2.5 s"},
		{"only failures in a row count", readiness, "+-+--", "0 1000 2000 3000 4000", "failed (2 in a row)"},
		{"liveness keeps its delay and period", liveness, "-", "500 1500", "failed (2 in a row)"},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 4500*time.Millisecond)
			defer cancel()
			p := prober{plan.Probe{InitialDelay: 500 * time.Millisecond, Period: time.Second, FailureThreshold: 2}, test.kind}
			began := time.Now()
			var tries []string
			err := p.watch(ctx, func(context.Context) error {
				tries = append(tries, fmt.Sprint(time.Since(began).Milliseconds()))
				if test.results[min(len(tries), len(test.results))-1] == '-' {
					return errors.New("refused")
				}
				return nil
			}, func(error) {})
			if got := strings.Join(tries, " "); got != test.tries {
				t.Errorf("%s: tried at %s, not %s", test.name, got, test.tries)
			}
			if (err != nil) != (test.gaveUp != "") || (err != nil && !strings.HasSuffix(err.Error(), test.gaveUp+": refused")) {
				t.Errorf("%s: gave up with %v, not %q", test.name, err, test.gaveUp)
			}
		})
	}
}

func TestAnHTTPProbe(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/", http.StatusFound)
		case r.URL.Path == "/slow":
			<-r.Context().Done()
		case r.URL.Path == "/guarded" && (r.Host != "shop.test" || r.Header.Get("X-Key") != "k"):
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer server.Close()
	for _, test := range []struct {
		get     plan.HTTPGet
		timeout time.Duration
		want    string
	}{
		{plan.HTTPGet{URL: "/", Status: 200}, time.Minute, "<nil>"},
		{plan.HTTPGet{URL: "/moved", Status: 200}, time.Minute, "<nil>"},
		{plan.HTTPGet{URL: "/moved", Status: 302}, time.Minute, "<nil>"},
		{plan.HTTPGet{URL: "/guarded", Status: 200}, time.Minute, "status 403, not 200"},
		{plan.HTTPGet{URL: "/guarded", Status: 200, Headers: map[string]string{"host": "shop.test", "x-key": "k"}}, time.Minute, "<nil>"},
		{plan.HTTPGet{URL: "/slow", Status: 200}, 20 * time.Millisecond, "timed out after 20ms"},
	} {
		test.get.URL = server.URL + test.get.URL
		p := prober{Probe: plan.Probe{HTTP: &test.get, Timeout: test.timeout}}
		if got := fmt.Sprint(p.check(t.Context(), nil)); got != test.want {
			t.Errorf("%+v gave %s, not %s", test.get, got, test.want)
		}
	}
}
