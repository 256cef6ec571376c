package daemon

import (
	"encoding/json"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/supervisor"
)

// maxUnrecorded keeps the answer to askHandOver within the limit of a peer's line.
const maxUnrecorded = 12 << 20

// unrecorded is supervisor.Unrecorded on its way between two daemons.
type unrecorded struct {
	Argv      api.Words `json:"argv,omitempty"`
	Variables api.Words `json:"variables,omitempty"`
	Script    []byte    `json:"script,omitempty"`
	Stdin     []byte    `json:"stdin,omitempty"`
}

// handOver gives an ended session to the daemon of that name, with what a reset needs and
// only memory holds. If that is too much, it is gone as it is after a daemon's restart.
func (d *daemon) handOver(id, to string) (match, error) {
	s, err := d.sup.Find("", id)
	if err != nil {
		return match{}, err
	}
	if err := d.sup.HandOver(s, to); err != nil {
		return match{}, err
	}
	known := s.Unrecorded()
	if known == nil {
		return match{}, nil
	}
	carried := &unrecorded{Argv: known.Argv, Variables: known.Variables, Script: []byte(known.Script), Stdin: known.Stdin}
	if text, _ := json.Marshal(carried); len(text) > maxUnrecorded { // Plain data cannot fail.
		return match{}, nil
	}
	return match{ID: id, Unrecorded: carried}, nil
}

// takeOver makes a peer's ended session this daemon's.
func (d *daemon) takeOver(c *call, owner *peer, id string) error {
	given, err := d.askPeer(c.ctx, owner, peerRequest{Ask: askHandOver, Daemon: d.locks.name, Wanted: wanted{Session: id}})
	if err != nil {
		return peerError{err, owner}
	}
	d.sup.Receive(id)
	// The operation itself reports a session that has not arrived.
	if s, err := d.sup.Find("", id); err == nil && given.Unrecorded != nil {
		carried := given.Unrecorded
		s.Remind(supervisor.Unrecorded{Argv: carried.Argv, Variables: carried.Variables, Script: string(carried.Script), Stdin: carried.Stdin})
	}
	return nil
}
