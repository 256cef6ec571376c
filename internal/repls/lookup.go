package repls

import "github.com/paddock/paddock/supervisor"

// Lookup returns the session that the request means now, live or ended, or nil if there
// is none. It starts nothing and never waits.
func (r *Registry) Lookup(caller Caller, request Request) *supervisor.Session {
	s, _, _ := r.resolve(caller, request.withDefaults(caller))
	return s
}
