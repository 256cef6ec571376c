package mcpserver

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// A Guard decides which HTTP requests get in.
type Guard struct {
	// Token is the bearer token. If it is empty, nobody gets in.
	Token string
	// Names are the host names that clients may use, beside localhost and addresses.
	Names []string
}

func (g Guard) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse := func(status int, why string) {
			w.Header().Set("Connection", "close") // The server need not wait for a stranger's body.
			http.Error(w, why, status)
		}
		origin := r.Header.Get("Origin")
		switch {
		case !g.knowsHost(r.Host):
			refuse(http.StatusForbidden, "this server does not go by the name in Host: start it with --http-name to add one")
		case origin != "" && !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host):
			refuse(http.StatusForbidden, "this server takes no requests from other sites' pages (see Origin)")
		case !g.knowsToken(r.Header.Get("Authorization")):
			w.Header().Set("WWW-Authenticate", `Bearer realm="paddock"`)
			refuse(http.StatusUnauthorized, "send the header Authorization: Bearer TOKEN; the server says at its start where the token is")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// knowsHost keeps out a page whose own name has been pointed at this machine. That
// takes a name, so any address will do, and any port, which may be forwarded.
func (g Guard) knowsHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	same := func(name string) bool { return strings.EqualFold(name, host) }
	_, err := netip.ParseAddr(host)
	return err == nil || same("localhost") || (host != "" && slices.ContainsFunc(g.Names, same))
}

// knowsToken compares digests, so that its time does not tell even the length.
func (g Guard) knowsToken(authorization string) bool {
	scheme, token, _ := strings.Cut(authorization, " ")
	given, wanted := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(g.Token))
	return subtle.ConstantTimeCompare(given[:], wanted[:]) == 1 && strings.EqualFold(scheme, "Bearer") && g.Token != ""
}
