package agentrepl

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

func (t *toolset) reset(ctx context.Context, s *session, _ mcptool.Arguments) (string, error) {
	before, err := s.summary(ctx)
	if err != nil {
		return "", err
	}
	t.viewer.begin(s.name, "# reset")
	if err := s.restart(ctx); err != nil {
		return "", cmp.Or(s.checkNotDestroyed(), err) // A destroy may have been waiting for the call that this has ended.
	}
	after, err := s.summary(ctx)
	return adapter.JoinLines(
		"Session reset complete.",
		"- Old worker (ID: "+either(before.pid != 0, strconv.Itoa(before.pid), "nothing")+") terminated",
		fmt.Sprintf("- New worker (ID: %d) spawned", after.pid),
		"- All variables, functions, and types cleared",
		"- Packages will need to be reloaded with `using`",
		either(after.project != "", "- Project re-activated: "+after.project, ""),
		"- "+reviseLine(after.hasRevise),
	), err
}

func reviseLine(loaded bool) string { return "Revise.jl: " + either(loaded, "loaded", "not available") }

// inspect asks Julia about the session, and with sizes also for each variable's type and size.
func (s *session) inspect(ctx context.Context, sizes bool) (outcome, error) {
	result, err := s.perform(ctx, operation{function: "info", arguments: []string{strconv.FormatBool(sizes)}, title: "[paddock info]"})
	return result, cmp.Or(err, result.err())
}

func (t *toolset) info(ctx context.Context, s *session, _ mcptool.Arguments) (string, error) {
	result, err := s.inspect(ctx, false)
	return adapter.JoinLines(
		"Julia Version: "+result.fields.first("version"),
		"Active Project: "+result.fields.first("project"),
		"User Variables: "+cmp.Or(shorten(strings.Join(result.fields["variable"], ", "), defaultMaxOutput), "(none)"),
		"Loaded Modules: "+result.fields.first("modules"),
		fmt.Sprintf("Worker ID: %d", s.snapshot().pid),
		"Session: "+s.name+either(s == t.sessions.currentOrDefault(), " (current)", ""),
		reviseLine(result.hasRevise()),
		adapter.Aftermath(result.Status),
	), err
}
