package repls

import (
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/supervisor"
)

// Lookup returns the session that the request means now, live or ended, or nil if there
// is none. It starts nothing and never waits.
func (r *Registry) Lookup(caller Caller, request Request) *supervisor.Session {
	request, err := r.complete(caller, request)
	if err != nil {
		return nil
	}
	s, _, _ := r.resolve(caller, request)
	return s
}

// Own returns the REPL, live or ended, in which the caller's code runs when it names only
// this preset, in any of the ways that presets.Resolve takes. It is nil if there is none.
func (r *Registry) Own(caller Caller, preset string) (*supervisor.Session, error) {
	preset, err := presets.Resolve(r.home.Presets(), preset)
	if err != nil || preset == "" {
		return nil, err
	}
	s := r.Lookup(caller, Request{Preset: preset})
	if s == nil || s.Info().Preset != preset { // A command may have taken the preset's name.
		return nil, nil
	}
	return s, nil
}
