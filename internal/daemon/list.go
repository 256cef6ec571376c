package daemon

import (
	"slices"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/repls"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// recentlyEnded is how many ended sessions a plain list shows.
const recentlyEnded = 5

// list takes no handle, because looking at a session is not using it.
func (d *daemon) list(c *call, r api.ListRequest) (api.Listing, error) {
	listing := api.Listing{Workspace: c.caller.Workspace, Sessions: []api.Session{}, ReplyBytes: c.config.ReplyBytes}
	if r.ID != "" {
		s, err := d.lookUp(c, r.ID)
		if err != nil {
			return api.Listing{}, err
		}
		listing.Sessions = append(listing.Sessions, describeInDetail(s, d.repls.Known(s), r.Brief))
		return listing, nil
	}
	var ended []api.Session
	for _, s := range slices.Backward(d.sup.Sessions()) {
		switch here := s.Info().Workspace == c.caller.Workspace; {
		case s.Live() && (here || r.All):
			listing.Sessions = append(listing.Sessions, describe(s, r.Brief))
		case !s.Live() && (r.All || (here && len(ended) < recentlyEnded)):
			ended = append(ended, describe(s, true))
		default:
			listing.More++
		}
	}
	listing.Sessions = append(listing.Sessions, ended...)
	for _, service := range d.unstartedServices(c) {
		described := describeService(c, service.Report)
		described.Name = service.Name // The responder adds the host, also to the names from peers.
		listing.Unstarted = append(listing.Unstarted, described)
	}
	if r.Presets {
		listing.Presets = describePresets(d.home.Presets(), c.caller)
	}
	return listing, nil
}

// mergeListings adds the sessions of other daemons to own, as if one daemon had them all.
// A session that has just moved between two is taken from the one that has it live, or else
// from own.
func mergeListings(own api.Listing, others []api.Listing, all bool) api.Listing {
	sessions := own.Sessions
	for _, other := range others {
		sessions = append(sessions, other.Sessions...)
		own.More += other.More
		own.Unstarted = append(own.Unstarted, other.Unstarted...)
	}
	slices.SortStableFunc(sessions, func(a, b api.Session) int {
		switch {
		case a.Live == b.Live:
			return b.Created.Compare(a.Created)
		case a.Live:
			return -1
		}
		return 1
	})
	own.Sessions = make([]api.Session, 0, len(sessions))
	seen, ended := map[string]bool{}, 0
	for _, s := range sessions {
		switch {
		case seen[s.ID]:
		case s.Live:
			own.Sessions = append(own.Sessions, s)
		case all || ended < recentlyEnded:
			own.Sessions = append(own.Sessions, s)
			ended++
		default:
			own.More++
		}
		seen[s.ID] = true
	}
	return own
}

// describe measures the session unless brief is set.
func describe(s *supervisor.Session, brief bool) api.Session {
	info := s.Info()
	status := info.Status
	var usage supervisor.Usage
	if !brief {
		status, usage = s.Status(nil), s.Usage()
	}
	d := api.Session{
		Status: sessionStatus(info, status), Name: info.Name, Workspace: info.Workspace, Command: info.Title, Dir: info.Dir,
		Preset: info.Preset, Environment: info.Environment, TTY: info.Terminal, Live: s.Live(), Keep: !info.Transient,
		Created: info.Created, Active: s.LastActive(), Ended: info.KnownEnd(),
		CPU: usage.CPU, Memory: usage.Memory, Ports: usage.Ports,
	}
	if d.Ended.Equal(info.Ended) {
		d.Uptime = lasted(info.Started, info.Ended)
	}
	condition := s.Condition(usage.Processes)
	d.Restarting, d.Suspended = condition == supervisor.ConditionRestarting, condition == supervisor.ConditionSuspended
	d.Stopping = condition == supervisor.ConditionStopping
	d.Unhealthy = condition == supervisor.ConditionUnhealthy || status.Unhealthy
	d.EndedByLinger = info.Lapsed && status.State == supervisor.Stopped
	if d.Live && !s.BetweenTrees() {
		d.PID = info.PID
	}
	switch stay, held := s.Linger(); {
	case !d.Live || d.Keep:
	case held:
		d.Linger = new(stay.Seconds())
	default:
		d.EndsIn = new(stay.Seconds())
	}
	for _, p := range usage.Processes {
		d.Processes = append(d.Processes, api.Process(p))
	}
	return d
}

// lasted returns the seconds until ended, or until now if that is zero.
func lasted(started, ended time.Time) float64 {
	if ended.IsZero() {
		ended = time.Now()
	}
	if started.IsZero() { // The record is damaged.
		return 0
	}
	return ended.Sub(started).Seconds()
}

// describeInDetail adds what only the listing of a single session has. target is the
// session's REPL, or nil.
func describeInDetail(s *supervisor.Session, target *repl.REPL, brief bool) api.Session {
	d := describe(s, brief)
	if target == nil {
		target = repl.Attach(s)
	}
	d.AtPrompt, d.WorkingDir = target.AtPrompt(), s.Conceal(target.Dir())
	d.Unfinished = target.Unfinished()
	if log, err := s.Log(); err == nil {
		d.Lines = log.Stats().Lines
	} else {
		d.Warning = err.Error()
	}
	info := s.Info()
	for _, c := range s.History() {
		command := api.Command{
			Status: commandStatus(info, c.Status), Number: c.Number, Text: c.Text, Typed: c.Typed, Started: c.Started, Line: c.Line,
		}
		if c.Status.State != supervisor.Lost {
			command.Seconds = lasted(c.Started, c.Ended)
		}
		d.History = append(d.History, command)
	}
	return d
}

func describePresets(dir string, caller repls.Caller) (list []api.Preset) {
	for _, name := range presets.Names(dir) {
		described := api.Preset{Name: name}
		preset, err := presets.Load(dir, name)
		if err == nil {
			described.Description, described.Hooked = preset.Description, preset.Trigger != ""
			described.Aliases = preset.Aliases
			described.Program, err = repl.Program(preset, caller.Env, caller.Dir)
		}
		if err != nil {
			described.Problem = err.Error()
		}
		list = append(list, described)
	}
	return list
}
