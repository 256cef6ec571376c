// Package install registers Paddock's MCP server with a coding client.
//
// The client's file (clients.go) is read first, and says what is to be done. A new
// entry is left to the client's own command, if that is there. Anything else is a
// splice into the file's text (json.go, toml.go), which is parsed again before it
// replaces the file (file.go).
package install

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The values of Result.Action.
const (
	Added     = "added"
	Updated   = "updated"
	Unchanged = "unchanged"
)

// A Result says what Register did.
type Result struct {
	Action string `json:"action"`
	File   string `json:"file"`
	// Ran is the client's own command, if that was used.
	Ran []string `json:"ran,omitempty"`
	// Was is the command line that an update replaced.
	Was     []string `json:"was,omitempty"`
	Warning string   `json:"warning,omitempty"`
}

// A format reads and edits one kind of file. Decode's tables are map[string]any.
type format interface {
	decode(text string) (map[string]any, error)
	// set gives key a value, and leaves all other text alone. The text must be valid.
	set(text string, key []string, value any) (string, error)
}

// Snippet is the text of a file that holds this server alone.
func (c Client) Snippet(s Server) (string, error) {
	if err := s.check(); err != nil {
		return "", err
	}
	return c.format.set("", []string{c.table, s.Name}, s.entry(c.typed))
}

// Register makes the client start the server. It changes nothing if that is so already.
func (c Client) Register(ctx context.Context, s Server) (Result, error) {
	if err := s.check(); err != nil {
		return Result{}, err
	}
	path, err := c.File()
	if err != nil {
		return Result{}, err
	}
	result, err := c.register(ctx, s, path)
	if err != nil {
		err = fmt.Errorf("cannot register with %s: %w; the same command with --print shows what to add by hand", c.Title, err)
	}
	return result, err
}

func (c Client) register(ctx context.Context, s Server, path string) (Result, error) {
	result := Result{Action: Unchanged, File: path}
	f, old, err := c.read(path, s.Name)
	if err != nil {
		return result, err
	}
	if old == nil {
		result.Action = Added
		// A client's command replaces a whole entry, and so is no good for an update.
		result.Ran = c.ownCommand(s)
		if result.Ran != nil {
			if err := run(ctx, result.Ran); err != nil {
				return result, err
			}
			f, old, err = c.read(path, s.Name)
			if err != nil {
				return result, err
			}
			if old == nil {
				result.Warning = fmt.Sprintf("%s succeeded, but %s has no entry %q: see whether %s lists it", result.Ran[0], path, s.Name, c.Title)
				return result, nil
			}
		}
	}
	if home := homeOf(old); home != "" && s.Home == "" {
		result.Warning = fmt.Sprintf("the entry keeps its PADDOCK_HOME, %s: set that in your shell too, or you will not see the agent's sessions", home)
	}
	changes := s.changes(old, c.typed)
	if len(changes) == 0 {
		return result, nil
	}
	if result.Action == Unchanged {
		result.Action, result.Was = Updated, asStrings(append([]any{old["command"]}, asList(old["args"])...))
	}
	text, err := c.edit(f.text, s, changes)
	if err != nil {
		return result, fmt.Errorf("%s: %w", path, err)
	}
	return result, f.replace(text)
}

// read returns the file, and its entry of that name or nil.
func (c Client) read(path, name string) (file, map[string]any, error) {
	f, err := readFile(path)
	if err != nil {
		return f, nil, err
	}
	entry, err := c.find(f.text, name)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return f, entry, err
}

// find returns the entry of that name, or nil. It fails if the text is invalid, or if the
// entry is of a kind that Paddock must not change.
func (c Client) find(text, name string) (entry map[string]any, err error) {
	table, err := c.format.decode(text)
	if err != nil {
		return nil, err
	}
	key := []string{c.table, name, "env"}
	for i, part := range key {
		inner, ok := table[part].(map[string]any)
		if !ok && table[part] != nil {
			return nil, fmt.Errorf("%s must hold names and values", strings.Join(key[:i+1], "."))
		}
		entry, table = table, inner
	}
	if entry["url"] != nil || entry["httpUrl"] != nil {
		return nil, fmt.Errorf("its entry %q is a server at a URL: remove that, or give --name", name)
	}
	return entry, nil
}

// edit applies the changes to text. It fails unless the result reads back as this server.
func (c Client) edit(text string, s Server, changes []change) (_ string, err error) {
	for _, change := range changes {
		text, err = c.format.set(text, slices.Concat([]string{c.table, s.Name}, change.key), change.value)
		if err != nil {
			return "", err
		}
	}
	if entry, err := c.find(text, s.Name); err != nil || len(s.changes(entry, c.typed)) > 0 {
		return "", fmt.Errorf("%s is written in a way that Paddock cannot edit", c.table)
	}
	return text, nil
}

// ownCommand returns the client's own command for adding the server. It returns nil if the
// client has none, or if that cannot be used.
func (c Client) ownCommand(s Server) []string {
	if c.add == nil {
		return nil
	}
	argv := c.add(s)
	program, err := exec.LookPath(argv[0])
	// A batch file's arguments pass through cmd, which would act on their & and %.
	if extension := strings.ToLower(filepath.Ext(program)); err != nil || extension == ".cmd" || extension == ".bat" {
		return nil
	}
	return append([]string{program}, argv[1:]...)
}

const commandTimeout = time.Minute

func run(ctx context.Context, argv []string) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.WaitDelay = time.Second // It may leave a process that holds its output.
	out, err := cmd.CombinedOutput()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		err = fmt.Errorf("it did not finish in %v", commandTimeout)
	}
	return fmt.Errorf("%s failed (%w), saying %.2000q", argv[0], err, strings.TrimSpace(string(out)))
}
