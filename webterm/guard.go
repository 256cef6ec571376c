package webterm

import (
	"crypto/rand"
	"crypto/subtle"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	ticketLife = time.Minute

	// xterm.js writes its colours and metrics as inline styles. They can load nothing.
	// A session's pictures are blobs, because fetching them takes the token.
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' blob:; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)

// A guard decides who gets in.
//
// The token in a link is exchanged for a cookie, which every route needs. But a
// browser sends that cookie to every server on localhost, whatever its port, so it
// opens only the static files. A session's data needs the token as well, which the
// page keeps in storage that no other port can read.
type guard struct {
	token, cookie string

	mu      sync.Mutex
	tickets map[string]time.Time // It gives the time at which each one-time token was made.
}

func newGuard() *guard {
	return &guard{token: rand.Text(), cookie: rand.Text(), tickets: map[string]time.Time{}}
}

// equalSecrets takes a time that does not reveal where the two differ.
func equalSecrets(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func (g *guard) isToken(text string) bool { return equalSecrets(text, g.token) }

// newTicket returns a token that works once, within ticketLife.
func (g *guard) newTicket() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	maps.DeleteFunc(g.tickets, func(_ string, made time.Time) bool { return time.Since(made) > ticketLife })
	ticket := rand.Text()
	g.tickets[ticket] = time.Now()
	return ticket
}

// redeem reports whether a ticket is valid, and uses it up.
func (g *guard) redeem(ticket string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	made, ok := g.tickets[ticket]
	delete(g.tickets, ticket)
	return ok && time.Since(made) <= ticketLife
}

// admit sets the security headers, and passes a request on only if it is for localhost,
// from no other origin, and has the token or the cookie. A ticket is redirected to the token.
func (g *guard) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": contentPolicy, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store",
			"Referrer-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
		} {
			w.Header().Set(name, value)
		}
		// Any port will do in Host, so that ssh can forward ours to another.
		host, origin := url.URL{Host: r.Host}, r.Header.Get("Origin")
		if !slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, strings.ToLower(host.Hostname())) ||
			(origin != "" && origin != "http://"+r.Host) {
			http.Error(w, "Paddock answers only its own pages, on localhost.", http.StatusForbidden)
			return
		}
		name, token := "paddock-"+host.Port(), r.URL.Query().Get("token")
		cookies := r.CookiesNamed(name) // Another server may have set one of the same name.
		switch {
		case g.isToken(token):
			http.SetCookie(w, &http.Cookie{Name: name, Value: g.cookie, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
			next.ServeHTTP(w, r)
		case g.redeem(token):
			http.Redirect(w, r, "http://"+r.Host+r.URL.EscapedPath()+"?token="+g.token, http.StatusSeeOther)
		case slices.ContainsFunc(cookies, func(c *http.Cookie) bool { return equalSecrets(c.Value, g.cookie) }):
			next.ServeHTTP(w, r)
		default:
			refuse(w)
		}
	})
}

// withToken serves a form that holds the token.
func (g *guard) withToken(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		const maxFormBytes = 1 << 10
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		if g.isToken(r.PostFormValue("token")) {
			serve(w, r)
		} else {
			refuse(w)
		}
	}
}

func refuse(w http.ResponseWriter) {
	page, _ := assets.ReadFile("page/locked.html")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusUnauthorized)
	_, _ = w.Write(page) // A browser that has gone needs no page.
}
