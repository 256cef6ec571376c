package agentrepl

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
)

// An object is a resource's JSON.
type object = map[string]any

func (t *toolset) resources() []mcptool.Resource {
	return []mcptool.Resource{
		resource("sessions", "Sessions", "Each session's process, project, use of Revise and age.", t.readSessions),
		resource("session/variables", "Current session variables", "The name, type and size of each variable.", t.inspecting(true, readVariables)),
		resource("session/info", "Current session info", "Julia's version, the project, the process and what it has loaded.", t.inspecting(false, readInfo)),
		resource("session/project", "Current session project", "The project's folder and Project.toml, and whether it has a manifest.", t.inspecting(false, readProject)),
		resource("session/log", "Current session log", "The end of today's audit log, if JULIA_REPL_AUDIT_DIR is set.", t.readLog),
	}
}

// resource gives what read returns as JSON, or else an object with its error.
func resource(path, name, description string, read func(context.Context) (object, error)) mcptool.Resource {
	return mcptool.Resource{
		URI: "agentrepl://" + path, Name: name, Description: description, MediaType: "application/json",
		Read: func(ctx context.Context, _ map[string]string) (string, error) {
			value, err := read(ctx)
			if err != nil {
				value = object{"error": err.Error()}
			}
			data, err := json.Marshal(value)
			return string(data), err
		},
	}
}

// inspecting reads a resource from what the current session's Julia says of itself.
func (t *toolset) inspecting(sizes bool, read func(sessionState, outcome) (object, error)) func(context.Context) (object, error) {
	return func(ctx context.Context) (object, error) {
		mcptool.Unadmitted.Await(ctx, api.Forever)
		s := t.sessions.currentOrDefault()
		leave, err := t.takeTurn(ctx, s)
		defer leave()
		if err != nil {
			return nil, err
		}
		result, err := s.inspect(ctx, sizes)
		if err != nil {
			return nil, err
		}
		value, err := read(s.snapshot(), result)
		if err != nil {
			return nil, err
		}
		value["session"] = s.name
		return value, nil
	}
}

// orNull makes JSON's null of a zero value.
func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func (t *toolset) readSessions(ctx context.Context) (object, error) {
	all, current := t.sessions.list()
	listed := []object{}
	var currentName string
	for _, s := range all {
		summary, err := s.summary(ctx)
		if err != nil {
			return nil, err
		}
		if s == current {
			currentName = s.name
		}
		listed = append(listed, object{
			"name": s.name, "worker_pid": orNull(summary.pid), "project": orNull(summary.project), "revise": summary.hasRevise,
			"is_current": s == current, "age_seconds": math.Round(time.Since(s.created).Seconds()*10) / 10,
		})
	}
	return object{"sessions": listed, "current": orNull(currentName)}, nil
}

func readVariables(_ sessionState, result outcome) (object, error) {
	variables := []object{}
	for i, name := range result.fields["variable"] {
		variables = append(variables, object{"name": name, "type": result.fields["type"][i], "size": result.fields["size"][i]})
	}
	return object{"variables": variables}, nil
}

func readInfo(state sessionState, result outcome) (object, error) {
	modules, err := strconv.Atoi(result.fields.first("modules"))
	return object{
		"is_current": true, "julia_version": result.fields.first("version"), "project": result.fields.first("project"),
		"loaded_modules": modules, "revise_loaded": state.hasRevise, "worker_pid": state.pid, "eval_count": state.evals, "notes": []string{},
	}, err
}

func readProject(_ sessionState, result outcome) (object, error) {
	folder := result.fields.first("project")
	project, err := os.ReadFile(filepath.Join(folder, "Project.toml"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	_, noManifest := os.Stat(filepath.Join(folder, "Manifest.toml"))
	return object{"project_dir": folder, "project_toml": string(project), "manifest_present": noManifest == nil}, nil
}

func (t *toolset) readLog(context.Context) (object, error) {
	name := t.sessions.currentOrDefault().name
	if t.audit.folder == "" {
		return object{"session": name, "audit_enabled": false, "note": "No audit log is kept. JULIA_REPL_AUDIT_DIR names a folder for one."}, nil
	}
	tail, err := t.audit.tail(name)
	return object{"session": name, "audit_enabled": true, "path": t.audit.path(name), "tail": tail}, err
}
