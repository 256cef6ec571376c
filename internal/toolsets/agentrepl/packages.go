package agentrepl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

func (t *toolset) activate(ctx context.Context, s *session, a mcptool.Arguments) (string, error) {
	path := a.Text("path")
	if path == "" {
		return "", errors.New("'path' is empty: give a folder, . or @name")
	}
	result, err := t.watched(ctx, s, "pkg> activate "+path, operation{
		function: "activate", arguments: []string{juliaString(path)}, title: "[paddock activate " + path + "]",
	})
	if err != nil {
		return "", err
	}
	if err := result.err(); err != nil {
		return "", refusal("Error activating project: " + shorten(err.Error(), maxProblem))
	}
	project := result.fields.first("project")
	s.update(func(state *sessionState) { state.project = project })
	return adapter.JoinLines("Activated project: "+project+"\n\nUse `pkg(action=\"instantiate\")` to install dependencies if needed.",
		adapter.Aftermath(result.Status)), nil
}

// maxProblem is how many characters a reply has of an error that may repeat an argument.
const maxProblem = 4000

func pkgActions() []string {
	return []string{"add", "rm", "status", "update", "instantiate", "resolve", "test", "develop", "free"}
}

func (t *toolset) pkg(ctx context.Context, s *session, a mcptool.Arguments) (string, error) {
	action, err := chosen(a, "action", pkgActions()...)
	if err != nil {
		return "", err
	}
	packages := strings.FieldsFunc(a.Text("packages"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(packages) == 0 && slices.Contains([]string{"add", "rm", "develop", "free"}, action) {
		return "", errRequired("packages", action)
	}
	if slices.Contains([]string{"status", "instantiate", "resolve"}, action) {
		packages = nil // They are about the whole project.
	}
	words := append([]string{action}, packages...)
	op := operation{function: "pkg", title: "[paddock pkg " + strings.Join(words, " ") + "]"}
	for _, word := range words {
		op.arguments = append(op.arguments, juliaString(word))
	}
	result, err := t.watched(ctx, s, "pkg> "+strings.Join(words, " "), op)
	if err != nil {
		return "", err
	}
	if err := result.err(); err != nil {
		return "", refusal("Error during Pkg." + action + ":\n" + shorten(err.Error(), defaultMaxOutput))
	}
	text := pkgSummary(action, packages)
	if stdout := result.stdout.String(); strings.TrimSpace(stdout) != "" {
		text += "\nOutput:\n" + stdout
	}
	if stderr := result.stderr.String(); strings.TrimSpace(stderr) != "" {
		text += "\n[stderr]\n" + stderr
	}
	return adapter.JoinLines(text, adapter.Aftermath(result.Status)), nil
}

// pkgSummary is the first line of the reply to an action that has succeeded.
func pkgSummary(action string, packages []string) string {
	count, names := fmt.Sprintf("%d package(s)", len(packages)), strings.Join(packages, ", ")
	return map[string]string{
		"add":         "Added " + count + ": " + names,
		"rm":          "Removed " + count + ": " + names,
		"status":      "Package Status:",
		"update":      either(names == "", "Updated all packages", "Updated "+count+": "+names),
		"instantiate": "Instantiated environment (downloaded and precompiled dependencies)",
		"resolve":     "Resolved dependencies (updated Manifest.toml)",
		"test":        either(names == "", "Ran tests for current project", "Ran tests for: "+names),
		"develop":     "Put " + count + " in development mode: " + names,
		"free":        "Freed " + count + " from development mode: " + names,
	}[action]
}
