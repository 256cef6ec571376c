package agentrepl

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

func (t *toolset) revise(ctx context.Context, s *session, a mcptool.Arguments) (string, error) {
	action, err := chosen(a, "action", "revise", "track", "includet", "status")
	if err != nil {
		return "", err
	}
	path := strings.TrimSpace(a.Text("path"))
	if path == "" && (action == "track" || action == "includet") {
		return "", errRequired("path", action)
	}
	call := strings.TrimSpace("revise " + action + " " + path)
	result, err := t.watched(ctx, s, "# "+call, operation{
		function: "revise", arguments: []string{juliaString(action), juliaString(path)}, title: "[paddock " + call + "]",
	})
	if err != nil {
		return "", err
	}
	if result.fields.first("missing") != "" {
		missing := "Revise.jl is not available in session '" + s.name + "'.\n" + `Install it with: pkg(action="add", packages="Revise")`
		if action == "status" {
			return missing, nil
		}
		return "", refusal("Error: " + missing)
	}
	if err := result.err(); err != nil {
		return "", refusal("Error: " + shorten(err.Error(), maxProblem))
	}
	text := map[string]string{
		"revise":   "Revise completed — the edits to tracked files are loaded.",
		"track":    "Now tracking '" + path + "' with Revise. The action revise loads its edits.",
		"includet": "Included and tracking '" + path + "'. The action revise loads its edits.",
		"status":   reviseStatus(s.name, result.fields),
	}[action]
	return adapter.JoinLines(text, result.printed(), adapter.Aftermath(result.Status)), nil
}

func reviseStatus(session string, status fields) string {
	files := slices.Sorted(slices.Values(status["file"]))
	lines := []string{
		"Revise.jl Status (session: " + session + "):",
		"Watched packages: " + cmp.Or(strings.Join(slices.Sorted(slices.Values(status["package"])), ", "), "(none)"),
		"Tracked files: " + either(len(files) > 0, fmt.Sprintf("%d files", len(files)), "(none)"),
	}
	for _, file := range files {
		lines = append(lines, "  - "+file)
	}
	return shorten(strings.Join(lines, "\n"), defaultMaxOutput)
}
