package daemon

import (
	"github.com/paddock/paddock/internal/stack"
	"github.com/paddock/paddock/supervisor"
)

// treeFacts are what only the OS knows of a service.
type treeFacts struct {
	ports     []int
	suspended bool
}

// examineTrees returns the facts of each service that has processes, by its name.
func examineTrees(reports []stack.Report) map[string]treeFacts {
	facts := map[string]treeFacts{}
	for _, report := range reports {
		if report.Session == nil {
			continue
		}
		tree := report.Session.Tree()
		if tree == nil {
			continue
		}
		var processes []supervisor.Process
		for _, p := range tree.Processes() {
			processes = append(processes, supervisor.Process{PID: p.PID, Parent: p.Parent, Suspended: p.Suspended})
		}
		facts[report.Name] = treeFacts{ports: tree.Ports(), suspended: report.Info.Suspended(processes)}
	}
	return facts
}
