package daemon

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/supervisor"
)

// containerClients are programs that have an engine, outside their tree, listen for them.
var containerClients = []string{"docker", "docker-compose", "podman", "podman-compose", "nerdctl", "finch", "container"}

// A portWatch tells for which session a port has been opened, in a wait on sessions that run
// already. A listener in a session's current tree counts for that session alone. One that is in
// no session's counts if it appears during the wait, as it does for run, or if the session runs
// a container.
type portWatch struct {
	port int
	sup  *supervisor.Supervisor
	// acceptsOutsider means that a listener in no session's tree counts. It is set once the
	// port has been seen free, or from the start if the caller takes any listener.
	acceptsOutsider bool
}

// openedFor returns the reader whose session the port now listens for, or nil.
func (p *portWatch) openedFor(readers []*reader) *reader {
	if !platform.Listening(p.port) {
		p.acceptsOutsider = true
		return nil
	}
	candidates := slices.DeleteFunc(slices.Clone(readers), func(r *reader) bool {
		phase := r.session.Phase()
		return phase != supervisor.PhaseRunning && phase != supervisor.PhaseDaemonized && phase != supervisor.PhaseLeftovers
	})
	if i := slices.IndexFunc(candidates, func(r *reader) bool { return p.isOwnedBy(r.session) }); i >= 0 {
		return candidates[i]
	}
	i := slices.IndexFunc(candidates, func(r *reader) bool { return runsContainer(r.session) })
	if len(candidates) == 0 || (i < 0 && !p.acceptsOutsider) {
		return nil
	}
	// The listener is looked for again, since its session may have closed it meanwhile.
	if slices.ContainsFunc(p.sup.Live(), p.isOwnedBy) || !platform.Listening(p.port) {
		return nil
	}
	return candidates[max(i, 0)]
}

func (p *portWatch) isOwnedBy(s *supervisor.Session) bool {
	tree := s.Tree()
	return tree != nil && slices.Contains(tree.Ports(), p.port)
}

func runsContainer(s *supervisor.Session) bool {
	tree := s.Tree()
	return tree != nil && slices.ContainsFunc(tree.Processes(), func(process platform.Process) bool {
		return len(process.Argv) > 0 && slices.Contains(containerClients, strings.TrimSuffix(filepath.Base(process.Argv[0]), ".exe"))
	})
}
