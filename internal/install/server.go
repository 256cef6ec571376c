package install

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const homeVariable = "PADDOCK_HOME"

// A Server says how a client is to start Paddock.
type Server struct {
	// Name is its key in the client's file.
	Name string
	// Program is an absolute path: a client may not have the shell's PATH.
	Program string
	// Tools is the value of --tools, and Home that of PADDOCK_HOME. Each may be "".
	Tools, Home string
}

func (s Server) check() error {
	if !isBare(s.Name) || s.Name[0] == '-' {
		return fmt.Errorf("%q is not a name that every client takes: use letters, digits, _ and -, and no - at the start", s.Name)
	}
	for _, path := range []string{s.Program, s.Home} {
		if !utf8.ValidString(path) || strings.Contains(path, "${") {
			return fmt.Errorf("a client would misread the path %q: use one that is UTF-8 and has no ${", path)
		}
	}
	return nil
}

func isBare(name string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}

// An entry is a Server as clients write it.
type entry struct {
	Name    string            `json:"name,omitempty" toml:"-"`
	Type    string            `json:"type,omitempty" toml:"-"`
	Command string            `json:"command" toml:"command"`
	Args    []string          `json:"args" toml:"args"`
	Env     map[string]string `json:"env,omitempty" toml:"env,omitempty"`
}

func (s Server) entry(typed bool) entry {
	e := entry{Command: s.Program, Args: s.args(nil)}
	if typed {
		e.Type = "stdio"
	}
	if s.Home != "" {
		e.Env = map[string]string{homeVariable: s.Home}
	}
	return e
}

// args returns the server's arguments. It keeps any flags that a person has added to old,
// the arguments of an earlier entry.
func (s Server) args(old []string) []string {
	var tools []string
	if s.Tools != "" {
		tools = []string{"--tools", s.Tools}
	}
	if len(old) == 0 || old[0] != "mcp" {
		old = []string{"mcp"}
	}
	for i, word := range old {
		if word == "--tools" || strings.HasPrefix(word, "--tools=") {
			end := i + 1
			if word == "--tools" {
				end = min(i+2, len(old))
			}
			return slices.Concat(old[:i], tools, old[end:])
		}
	}
	return slices.Concat(old, tools)
}

// A change sets one key, which is relative to the entry.
type change struct {
	key   []string
	value any
}

// changes returns the edits that turn the entry old into this server. Old is nil if there is no entry.
func (s Server) changes(old map[string]any, typed bool) (changes []change) {
	if old == nil {
		return []change{{nil, s.entry(typed)}}
	}
	if old["command"] != s.Program {
		changes = append(changes, change{[]string{"command"}, s.Program})
	}
	oldArgs := asStrings(asList(old["args"]))
	args := s.args(oldArgs)
	if command, _ := old["command"].(string); command != s.Program && !strings.Contains(command[strings.LastIndexAny(command, `/\`)+1:], "paddock") {
		args = s.args(nil) // The old arguments were another program's.
	}
	if !slices.Equal(args, oldArgs) {
		changes = append(changes, change{[]string{"args"}, args})
	}
	if s.Home != "" && s.Home != homeOf(old) {
		changes = append(changes, change{[]string{"env", homeVariable}, s.Home})
	}
	return changes
}

func homeOf(entry map[string]any) string {
	env, _ := entry["env"].(map[string]any)
	home, _ := env[homeVariable].(string)
	return home
}

func asList(value any) []any {
	items, _ := value.([]any)
	return items
}

func asStrings(items []any) (words []string) {
	for _, item := range items {
		if item != nil {
			words = append(words, fmt.Sprint(item))
		}
	}
	return words
}
