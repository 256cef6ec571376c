// Package config finds Paddock's home and reads its config.toml.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/digest"
	"github.com/paddock/paddock/internal/tomlfile"
)

// Config is the settings, with defaults filled in.
type Config struct {
	Linger, DefaultTimeout  time.Duration
	ReplyBytes, MaxSessions int
	LogBytes, TotalLogBytes int64
	AuditLog                string
	MaskEnv                 []string
	Hosts                   map[string]Host
	Patterns                []digest.Pattern
}

// A Host is another machine. One of its fields is set.
type Host struct {
	SSH     string   `toml:"ssh"`
	Command []string `toml:"command"`
}

type fileSettings struct {
	Linger         string             `toml:"linger"`
	DefaultTimeout string             `toml:"default_timeout"`
	ReplyBytes     int                `toml:"reply_bytes"`
	LogMB          int                `toml:"log_mb"`
	TotalLogMB     int                `toml:"total_log_mb"`
	MaxSessions    int                `toml:"max_sessions"`
	AuditLog       string             `toml:"audit_log"`
	MaskEnv        []string           `toml:"mask_env"`
	Hosts          map[string]Host    `toml:"hosts"`
	Patterns       map[string]pattern `toml:"patterns"`
}

type pattern struct {
	Regex    string `toml:"regex"`
	Severity string `toml:"severity"`
}

// Load reads the home's config.toml, which need not exist.
func (h Home) Load() (Config, error) {
	path := h.Path("config.toml")
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Config{}, err
	}
	file := tomlfile.New(path, data)
	w := fileSettings{Linger: "30m", DefaultTimeout: "0", ReplyBytes: 16000, LogMB: 256, TotalLogMB: 2048, MaxSessions: 1000}
	if err := file.Decode(&w); err != nil {
		return Config{}, err
	}
	var errs []error
	duration := func(key, text string) time.Duration {
		d, err := ParseDuration(text)
		if err != nil {
			errs = append(errs, file.Errorf([]string{key}, "%w", err))
		}
		return d
	}
	within := func(key string, value, least, most int) int {
		if value < least || value > most {
			errs = append(errs, file.Errorf([]string{key}, "must be from %d to %d, not %d", least, most, value))
		}
		return value
	}
	c := Config{
		Linger: duration("linger", w.Linger), DefaultTimeout: duration("default_timeout", w.DefaultTimeout),
		ReplyBytes:    within("reply_bytes", w.ReplyBytes, 500, 8<<20),
		LogBytes:      int64(within("log_mb", w.LogMB, 1, 1<<30)) << 20,
		TotalLogBytes: int64(within("total_log_mb", w.TotalLogMB, 1, 1<<30)) << 20,
		MaxSessions:   within("max_sessions", w.MaxSessions, 1, 1<<20),
		AuditLog:      h.resolve(w.AuditLog), MaskEnv: w.MaskEnv, Hosts: w.Hosts,
	}
	for _, pattern := range w.MaskEnv {
		if err := checkVariablePattern(pattern); err != nil {
			errs = append(errs, file.Errorf([]string{"mask_env"}, "%w", err))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.Hosts)) {
		if err := w.Hosts[name].check(name); err != nil {
			errs = append(errs, file.Errorf([]string{"hosts", name}, "%w", err))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.Patterns)) {
		p := digest.Pattern{Name: name, Regex: w.Patterns[name].Regex}
		// The pattern is checked before and after it gets its severity, to tell which key is at fault.
		key, err := "regex", p.Check()
		if err == nil {
			p.Severity = w.Patterns[name].Severity
			key, err = "severity", p.Check()
		}
		if err != nil {
			errs = append(errs, file.Errorf([]string{"patterns", name, key}, "%w", err))
		}
		c.Patterns = append(c.Patterns, p)
	}
	return c, errors.Join(errs...)
}

// resolve takes a relative path as being in the home, since the daemon has no
// directory of its own.
func (h Home) resolve(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return h.Path(path)
}

func (h Host) check(name string) error {
	switch {
	case name == "" || strings.ContainsAny(name, ": \t/"):
		return errors.New("a host's name cannot be empty or hold a colon, a slash or a space")
	case (h.SSH == "") == (len(h.Command) == 0):
		return errors.New(`needs either ssh = "user@name" or command = [..., "paddock", "proxy"]`)
	case strings.HasPrefix(h.SSH, "-"):
		return errors.New("ssh must be a destination such as user@name: for options, use command or ~/.ssh/config")
	}
	return nil
}

// checkVariablePattern refuses what would silently match no variable, and so leave a
// secret unmasked.
func checkVariablePattern(pattern string) error {
	if strings.Contains(pattern, "=") { // What follows may be the secret itself, so it is not quoted.
		return errors.New(`a pattern cannot hold "=": give only the variable's name, such as "API_KEY" or "*_TOKEN"`)
	}
	_, err := path.Match(pattern, "")
	looksLikeRegex := strings.Contains(pattern, ".*") || strings.HasPrefix(pattern, "^")
	if err != nil || pattern == "" || looksLikeRegex || strings.ContainsAny(pattern, " \t\r\n,|$%{") {
		return fmt.Errorf(`%q is not a pattern for a variable's name: write one such as "API_KEY" or "*_TOKEN", with *, ? and [A-Z] as in a shell`, pattern)
	}
	return nil
}

// MaxSeconds bounds every duration, far below where time.Duration overflows.
const MaxSeconds = 10 * 365 * 24 * 3600

// ParseDuration reads "90s" or "1h30m", or a bare number of seconds.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 && seconds <= MaxSeconds {
		return time.Duration(math.Round(seconds * 1e9)), nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 || d.Seconds() > MaxSeconds {
		return 0, fmt.Errorf("%q is not a duration: write one such as \"500ms\", \"90s\", \"30m\" or \"2h\"", text)
	}
	return d, nil
}
