package pwshrepl

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// startAudit makes the audit log's folder, and marks the server's start in it. A failure shows at
// the first script, which is then refused.
func (t *toolset) startAudit() {
	if t.auditLog != "" && os.MkdirAll(filepath.Dir(t.auditLog), 0o700) == nil {
		_ = t.audit("SESSION_MANAGER_START", defaultSession, "Audit logging initialized")
	}
}

// audit records an event in the audit log, if there is one. After an error the script
// must not be run.
func (t *toolset) audit(event, session, content string) error {
	if t.auditLog == "" {
		return nil
	}
	if quoted := strconv.Quote(session); strings.ContainsAny(quoted, ` \`) {
		session = quoted
	}
	file, err := os.OpenFile(t.auditLog, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err == nil {
		_, err = fmt.Fprintf(file, "[%s] %s session=%s content=\"%s\"\n", time.Now().Format("2006-01-02 15:04:05.000"), event, session, escapeUnprintable(content))
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("nothing was run, because PWSH_MCP_AUDIT_LOG cannot be written: %w", err)
	}
	return nil
}

// escapeUnprintable keeps text on one line. Quotes and backslashes stay as they are, so that
// a search of the log finds a path as it was typed.
func escapeUnprintable(text string) string {
	var line strings.Builder
	for _, r := range text {
		if r == '\t' || unicode.IsGraphic(r) {
			line.WriteRune(r)
		} else {
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return line.String()
}
