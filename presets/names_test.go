package presets

import (
	"strings"
	"testing"
)

func TestResolve(t *testing.T) {
	dir := folder(t,
		"mine/preset.toml", "extends = 'python'\naliases = ['JS', 'both', 'zsh']",
		"heir/preset.toml", "extends = 'mine'",
		"other/preset.toml", "extends = 'bash'\naliases = ['both']",
		"py/preset.toml", "extends = 'bash'",
		"python/preset.toml", "extends = 'python'",
		"irb/preset.toml", "extends = 'irb'\naliases = []",
		"broken/preset.toml", "aliases = [",
	)
	for word, want := range map[string]string{
		"python": "python", "PYTHON": "python", "Python3": "python", "PowerShell": "pwsh", "Mine": "mine",
		"js": "mine", "nodejs": "node", "zsh": "zsh", "py": "py", "PY": "py", "ruby": "ruby", "cobol": "cobol",
	} {
		if got, err := Resolve(dir, word); got != want || err != nil {
			t.Errorf("%s is %q, %v; want %s", word, got, err, want)
		}
	}
	if _, err := Resolve(dir, "both"); err == nil || !strings.Contains(err.Error(), "mine, other") {
		t.Errorf("an alias of two presets gave %v", err)
	}
	if aliases := mustLoad(t, dir, "heir").Aliases; aliases != nil {
		t.Errorf("the aliases %q were inherited", aliases)
	}
}

func TestEachBuiltInAliasMeansItsPreset(t *testing.T) {
	for _, name := range Names("") {
		for _, alias := range mustLoad(t, "", name).Aliases {
			if got, err := Resolve("", alias); got != name {
				t.Errorf("%s's alias %s means %q, %v", name, alias, got, err)
			}
		}
	}
}

func TestAnAliasMustBeUsableAsAnID(t *testing.T) {
	dir := folder(t, "mine/preset.toml", "extends = 'bash'\naliases = ['a,b']")
	if _, err := Load(dir, "mine"); err == nil || !strings.Contains(err.Error(), "preset.toml:2: aliases") {
		t.Errorf("got %v", err)
	}
}
