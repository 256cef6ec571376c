//go:build unix

package platform

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock/paddock/platform/internal/proc"
)

// pipelineFilters returns the children of the tree's program whose stdin is another's stdout.
func (t *Tree) pipelineFilters(members []member) map[proc.ID]bool {
	children := slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.Parent != t.pid })
	filters, written := map[proc.ID]bool{}, map[string]bool{}
	if len(children) < 2 {
		return filters
	}
	for _, m := range children {
		written[m.pipe(1)] = true
	}
	for _, m := range children {
		if pipe := m.pipe(0); pipe != "" && written[pipe] {
			filters[m.ID] = true
		}
	}
	return filters
}

// behindShell returns the command for which a shell merely waits, or else the program
// itself. A shell becomes its last command, unless that has a redirection or a pipe.
func (t *Tree) behindShell(program member) member {
	processes := t.Processes()
	if !slices.ContainsFunc(processes, func(p Process) bool { return p.PID == t.pid && runsOneCommand(p.Argv) }) {
		return program
	}
	var members []member
	t.each(func(m member) { members = append(members, m) })
	filters := t.pipelineFilters(members)
	commands := slices.DeleteFunc(members, func(m member) bool { return m.Parent != t.pid || filters[m.ID] })
	if len(commands) != 1 {
		return program
	}
	return commands[0]
}

// runsOneCommand reports whether argv is a shell whose text has nothing but pipes,
// redirections and && between its commands. Any other text is a program in its own right.
func runsOneCommand(argv []string) bool {
	if len(argv) != 3 || argv[1] != "-c" || !slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, filepath.Base(argv[0])) {
		return false
	}
	text := strings.NewReplacer("&&", "", ">&", "", "&>", "", "<&", "", "|&", "").Replace(strings.TrimSpace(argv[2]))
	return !strings.ContainsAny(text, ";&\n") && !strings.Contains(text, "||")
}
