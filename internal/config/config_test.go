package config

import (
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

func load(t *testing.T, text string) (Config, error) {
	home := Home(t.TempDir())
	if err := os.WriteFile(home.Path("config.toml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return home.Load()
}

func TestDefaults(t *testing.T) {
	c, err := Home(t.TempDir()).Load()
	if err != nil || c.Linger != 30*time.Minute || c.DefaultTimeout != 0 || c.ReplyBytes != 16000 ||
		c.LogBytes != 256<<20 || c.TotalLogBytes != 2048<<20 || c.MaxSessions != 1000 || c.AuditLog != "" {
		t.Errorf("%+v, %v", c, err)
	}
}

func TestHoweverItIsSaved(t *testing.T) {
	const sample = "linger = \"90s\" # é\nlog_mb = 7\n\n[hosts.box]\nssh = \"me@box\"\n[patterns.mine]\nregex = '^OOPS'\n"
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + sample)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"plain": sample, "BOM": "\ufeff" + sample, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "UTF-16": string(wide),
	} {
		c, err := load(t, text)
		if err != nil || c.Linger != 90*time.Second || c.LogBytes != 7<<20 || c.Hosts["box"].SSH != "me@box" || c.Patterns[0].Regex != "^OOPS" {
			t.Errorf("%s: %+v, %v", name, c, err)
		}
	}
}

func TestMistakesGiveFileLineAndKey(t *testing.T) {
	for text, want := range map[string]string{
		"\nlingr = \"1m\"":                            "config.toml:2: unknown key lingr: the keys here are linger, ",
		"[hosts.a]\nssh = \"x\"\nlog_mb = 1":          "config.toml:3: unknown key hosts.a.log_mb: the keys here are ssh, command",
		"[host.a]\nssh = \"x\"":                       "config.toml:1: unknown key host.a",
		"\r\n\r\nlog_mb = \"ten\"":                    "config.toml:3: log_mb: must be a whole number",
		"log_mb = 1.5":                                "config.toml:1: log_mb: must be a whole number",
		"linger = 30":                                 "config.toml:1: linger: must be text in quotes",
		"linger = 30m":                                "linger = 30m",
		"\nlinger = \"soon\"":                         "config.toml:2: linger: \"soon\" is not a duration",
		"default_timeout = \"-1s\"":                   "config.toml:1: default_timeout: ",
		"max_sessions = 0":                            "config.toml:1: max_sessions: must be from 1",
		"log_mb = 1\nlog_mb = 2":                      "config.toml:2: log_mb: ",
		"\n[hosts.a]":                                 "config.toml:2: hosts.a: needs either",
		"[hosts.a]\nssh = \"-oProxyCommand=x\"":       "config.toml:1: hosts.a: ssh must be a destination",
		"[patterns.p]\nregex = '('":                   "config.toml:2: patterns.p.regex: ",
		"[patterns.p]\nregex = 'x'\nseverity = 'bad'": "config.toml:3: patterns.p.severity: ",
		"\nmask_env = ['A', '[A-']":                   `config.toml:2: mask_env: "[A-" is not a pattern`,
		"mask_env = ['.*_TOKEN']":                     `config.toml:1: mask_env: ".*_TOKEN" is not a pattern`,
		"mask_env = ['A,B']":                          `config.toml:1: mask_env: "A,B" is not a pattern`,
		"mask_env = ['']":                             `config.toml:1: mask_env: "" is not a pattern`,
		"mask_env = ['KEY=value']":                    `config.toml:1: mask_env: a pattern cannot hold "="`,
		"mask_env = '*_TOKEN'":                        "config.toml:1: mask_env: must be a list",
		"# caf\xe9":                                   "config.toml:1: this is not UTF-8",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWindowsPathInDoubleQuotesIsExplained(t *testing.T) {
	for value, hinted := range map[string]bool{
		`"C:\Users\me"`: true, `"C:\Program Files"`: true, `"C:\temp\"`: true, "[\n'a', \"b\", \"D:\\x\",\n]": true,
		`"open`: false, `'C:\open`: false, `"a" "b" # C:\x`: false,
	} {
		_, err := load(t, "audit_log = "+value+"\n")
		if err == nil || strings.Contains(err.Error(), "single quotes") != hinted {
			t.Errorf("%s: got %v", value, err)
		}
	}
}

func TestQuotesAroundTheHomeAreExplained(t *testing.T) {
	for _, value := range []string{`"C:\a b"`, `"C:\a b"\paddock`, `'/a b'`} {
		t.Setenv("PADDOCK_HOME", value)
		if _, err := FindHome(); err == nil || !strings.Contains(err.Error(), "has quotes") {
			t.Errorf("%s: got %v", value, err)
		}
	}
}
