package daemon

import (
	"os"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/digest"
	"github.com/paddock/paddock/supervisor"
)

// settings follows config.toml, so that a change needs no restart.
type settings struct {
	mu       sync.Mutex
	current  *configuration // the last one that was valid
	err      error
	modified time.Time
	size     int64
}

// A configuration is a valid config.toml, with its patterns compiled.
type configuration struct {
	config.Config
	matcher *digest.Matcher
}

func (c *configuration) limits() supervisor.Limits {
	return supervisor.Limits{LogBytes: c.LogBytes, TotalLogBytes: c.TotalLogBytes, Sessions: c.MaxSessions}
}

// reload returns the last valid settings, and what is wrong with the file now. It costs
// a stat, which is what makes a change hold for the very next call.
func (d *daemon) reload() (*configuration, error) {
	s := &d.settings
	var modified time.Time
	var size int64
	if info, err := os.Stat(d.home.Path("config.toml")); err == nil {
		modified, size = info.ModTime(), info.Size()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil && s.err == nil && modified.Equal(s.modified) && size == s.size {
		return s.current, nil
	}
	s.modified, s.size = modified, size
	next, err := d.loadConfiguration()
	s.err = err
	if err != nil {
		return s.current, err
	}
	s.current = next
	if d.sup != nil {
		d.sup.SetLimits(next.limits())
		d.sup.SetMaskEnv(next.MaskEnv)
	}
	return next, nil
}

// loadConfiguration reads config.toml, and if it is valid opens the audit log that it names.
func (d *daemon) loadConfiguration() (*configuration, error) {
	loaded, err := d.home.Load()
	if err != nil {
		return nil, err
	}
	matcher, err := digest.New(loaded.Patterns)
	if err != nil {
		return nil, err
	}
	if err := d.audit.open(loaded.AuditLog); err != nil {
		return nil, err
	}
	return &configuration{Config: loaded, matcher: matcher}, nil
}

// patterns returns the digest's patterns, with those of the last valid config.toml.
func (d *daemon) patterns() *digest.Matcher {
	current, _ := d.reload() // The next call of a client reports the error.
	return current.matcher
}
