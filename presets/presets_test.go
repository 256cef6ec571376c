package presets

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// folder returns a user's folder of presets. It takes each file's name and then its text.
func folder(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func mustLoad(t *testing.T, dir, name string) *Preset {
	t.Helper()
	p, err := Load(dir, name)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestManualIsComplete(t *testing.T) {
	pages := map[string][]string{"presets.md": Names("")}
	for field := range reflect.TypeFor[Preset]().Fields() {
		if field.Type != reflect.TypeFor[Doctor]() {
			pages["presets.md"] = append(pages["presets.md"], field.Tag.Get("toml"))
		}
	}
	for field := range reflect.TypeFor[Doctor]().Fields() {
		pages["install.md"] = append(pages["install.md"], field.Tag.Get("toml"))
	}
	for page, words := range pages {
		manual, err := os.ReadFile("../docs/" + page)
		if err != nil {
			t.Fatal(err)
		}
		for _, word := range words {
			if word != "-" && !strings.Contains(string(manual), "`"+word+"`") {
				t.Errorf("docs/%s lacks %s", page, word)
			}
		}
	}
}

// Every built-in prompt is tried in every session, so one that matches a question
// would have code typed as its answer.
func TestBuiltInPrompts(t *testing.T) {
	for line, want := range map[string]string{
		"me@box:~/a b$ ": "bash", "box% ": "zsh", "box# ": "zsh", "me@box src % ": "zsh", ">>> ": "python", "(Pdb) ": "python", "In [12]: ": "ipython",
		"irb(main):001:0> ": "irb", "irb(main):001> ": "irb", "3.3.0 :001 > ": "irb", "[1] pry(#<Shop>)> ": "pry",
		"shop(prod)> ": "rails_console", "shop(dev):001> ": "rails_console", "julia> ": "julia", "(@v1.12) pkg> ": "julia",
		"PS /home/me> ": "pwsh", `[box]: PS C:\Users> `: "pwsh", "[DBG]: PS /tmp>> ": "pwsh",
		"sqlite> ": "sqlite3", "shop=# ": "psql", "shop=*> ": "psql", "(gdb) ": "gdb", "Browse[2]> ": "r",
		"irb(main):002:1> ": "", "irb(main):002* ": "", "shop-# ": "", "   ...> ": "", "> ": "",
		"Name? ": "", "Password: ": "", "Continue (y/n)> ": "", "100% ": "", "Copied 50% ": "", "==> ": "", "a => ": "", "<html> ": "",
	} {
		var got []string
		for _, name := range Names("") {
			if p := mustLoad(t, "", name); p.Prompt != "" && regexp.MustCompile("(?:"+p.Prompt+") *$").MatchString(line) {
				got = append(got, name)
			}
		}
		if (want == "" && len(got) > 0) || (want != "" && !slices.Contains(got, want)) {
			t.Errorf("%q is the prompt of %q, want %q", line, got, want)
		}
	}
}

func TestExtends(t *testing.T) {
	dir := folder(t,
		"python/preset.toml", "extends = 'python'\nsetup = ['a']\nenv = {A = '1', B = '1'}",
		"mine/preset.toml", "extends = 'python'\ncommand = ['pypy']\nsetup = ['b']\nenv = {B = '2'}\npkg = {add = 'x'}",
		"mine/hook.py", "mine")
	p := mustLoad(t, dir, "mine")
	if !slices.Equal(p.Setup, []string{"a", "b"}) || !maps.Equal(p.Env, map[string]string{"A": "1", "B": "2", "PYTHONUNBUFFERED": ""}) ||
		!slices.Equal(p.Command, []string{"pypy"}) || p.Alternatives != nil || p.Pkg["add"] != "x" || p.Pkg["rm"] == "" {
		t.Errorf("got setup %q, env %q, command %q or %q, pkg %q", p.Setup, p.Env, p.Command, p.Alternatives, p.Pkg)
	}
	if string(p.Files["hook.py"]) != "mine" || p.Files["_paddock.py"] == nil {
		t.Error("its own files must replace the inherited ones by name")
	}
	if setup := mustLoad(t, dir, "ipython").Setup; len(setup) > 0 {
		t.Errorf("a built-in preset inherited a user's set-up: %q", setup)
	}
}

func TestBadPresets(t *testing.T) {
	const good = "command = ['x']\nprompt = '> $'\n"
	for want, files := range map[string][]string{
		`unknown preset "x": use one of bash`:    {},
		"a preset is a folder":                   {"x.toml", good},
		"command: is needed":                     {"x/preset.toml", ""},
		"prompt: is needed":                      {"x/preset.toml", "command = ['x']"},
		"preset.toml:1: command: must be a list": {"x/preset.toml", "command = 'x -i'"},
		"preset.toml:3: unknown key promt":       {"x/preset.toml", good + "promt = 'x'"},
		"preset.toml:3: frame: error parsing":    {"x/preset.toml", good + "frame = '('"},
		"continuation: matches an empty line":    {"x/preset.toml", good + "continuation = '.*'"},
		"trigger: must be one line":              {"x/preset.toml", good + `trigger = "a\nb"`},
		"extension: must be":                     {"x/preset.toml", good + "extension = '/x'"},
		"interrupt_ms: must be":                  {"x/preset.toml", good + "interrupt_ms = [5, 1]"},
		"is not a variable's name":               {"x/preset.toml", good + "env = {'A=B' = ''}"},
		`extends: unknown preset "y"`:            {"x/preset.toml", "extends = 'y'"},
		"extends itself, by way of x, y":         {"x/preset.toml", "extends = 'y'", "y/preset.toml", "extends = 'x'"},
		"is over 1 MiB":                          {"x/preset.toml", good, "x/data", strings.Repeat("x", maxFileBytes+1)},
	} {
		if _, err := Load(folder(t, files...), "x"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
