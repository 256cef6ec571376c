package daemon

import (
	"fmt"
	"log"
	"os"
	"sync"
	"time"
)

// An auditLog gets one line per entry, whatever its text holds.
type auditLog struct {
	mu     sync.Mutex
	path   string
	failed bool // The last entry could not be written.
}

// appendTo opens the file for each entry, so that it can be rotated at any time.
func appendTo(path string, line []byte) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Write(line)
	return err
}

// open makes later entries go to path, or nowhere if it is empty.
func (a *auditLog) open(path string) error {
	if path != "" {
		if err := appendTo(path, nil); err != nil {
			return fmt.Errorf("cannot write the audit_log of config.toml: %w", err)
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.path = path
	return nil
}

// record adds an entry. Of several failures in a row, only the first is logged.
func (a *auditLog) record(session, event, text string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.path == "" {
		return
	}
	now := time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	err := appendTo(a.path, fmt.Appendf(nil, "%s %s session=%s text=%q\n", now, event, session, text))
	if err != nil && !a.failed {
		log.Printf("the audit log is losing entries: %v", err)
	}
	a.failed = err != nil
}
