package agentrepl

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// maxAuditedValue is how many characters of a value an entry has.
	maxAuditedValue = 2000
	// auditTailLines is how many lines the log's resource gives.
	auditTailLines = 200
)

// An auditLog records each eval in a file for its session and day.
type auditLog struct {
	// folder is empty if no log is kept.
	folder string
}

type auditEntry struct {
	session                      string
	began                        time.Time
	code, output, value, failure string
}

func newAuditLog() (auditLog, error) {
	folder := os.Getenv("JULIA_REPL_AUDIT_DIR")
	if folder == "" {
		return auditLog{}, nil
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return auditLog{}, fmt.Errorf("cannot use JULIA_REPL_AUDIT_DIR: %w", err)
	}
	return auditLog{folder: folder}, nil
}

// path is today's file. The name is escaped, so that it cannot lead out of the folder.
func (l auditLog) path(session string) string {
	return filepath.Join(l.folder, url.QueryEscape(session)+"_"+time.Now().Format(time.DateOnly)+".log")
}

func (l auditLog) add(entry auditEntry) error {
	if l.folder == "" {
		return nil
	}
	file, err := os.OpenFile(l.path(entry.session), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err == nil {
		_, err = file.WriteString(entry.text(time.Now()))
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("the audit log lacks this call: %w", err)
	}
	return nil
}

func (e auditEntry) text(ended time.Time) string {
	elapsed := ended.Sub(e.began).Seconds()
	text := fmt.Sprintf("═══ %s ═══ session=%s elapsed=[%s]\n%s\n", ended.Format("2006-01-02T15:04:05.000"), e.session,
		either(elapsed < 1, fmt.Sprintf("%.1fms", elapsed*1000), fmt.Sprintf("%.2fs", elapsed)), afterPrompt(e.code))
	if e.output != "" {
		text += "--- output ---\n" + e.output + "\n"
	}
	if e.failure != "" {
		return text + "--- error ---\n" + e.failure + "\n\n"
	}
	return text + "--- result ---\n" + shorten(e.value, maxAuditedValue) + "\n\n"
}

// tail returns the last lines of today's file.
func (l auditLog) tail(session string) ([]string, error) {
	data, err := os.ReadFile(l.path(session))
	if errors.Is(err, fs.ErrNotExist) {
		return []string{}, nil
	}
	lines := strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
	return lines[max(0, len(lines)-auditTailLines):], err
}
