package repl

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock/paddock/supervisor"
)

const (
	// fillRetry is how long a fill that has failed is not tried again. After that time the
	// working folder of a fill is known to have been left by a crash.
	fillRetry = 24 * time.Hour
	// fillPrefix begins the name of a fill's working folder in the cache.
	fillPrefix = "fill-"
)

// fillCache starts the command that the hook has asked for in the file "fill", if it has.
// Whatever prevents that only leaves the next start as slow as this one, and it asks again.
func (p *process) fillCache() {
	if p.cache == "" {
		return
	}
	request, err := os.ReadFile(filepath.Join(p.session.Folder(), supervisor.DriverFolder, "fill"))
	if err != nil {
		return
	}
	digest := sha256.Sum256(request)
	failure := filepath.Join(p.cache, fmt.Sprintf("failed-%x.log", digest[:8]))
	limit := time.Now().Add(-fillRetry)
	if info, err := os.Stat(failure); err == nil && info.ModTime().After(limit) {
		return
	}
	removeBefore(p.cache, fillPrefix, limit)
	// The session's own copy of the files goes when the session ends, which may be sooner.
	folder, err := os.MkdirTemp(p.cache, fillPrefix)
	if err != nil {
		return
	}
	done := func(result supervisor.SideResult, err error) {
		deleted := !exists(folder) // Deleting the cache is no fault of the command.
		if (err != nil || result.Exit != 0) && !errors.Is(err, context.Canceled) && !deleted {
			report := fmt.Sprintf("%s\nstatus: %d\nerror: %v\n%s\n", request, result.Exit, err, result.Output)
			_ = os.WriteFile(failure, []byte(report), 0o600) // Without it, the fill is tried again sooner.
		}
		_ = os.RemoveAll(folder) // A later fill removes what stays.
	}
	argv := strings.Split(strings.TrimSuffix(string(request), "\n"), "\n")
	if writePresetFiles(folder, p.preset) != nil || !p.session.StartChore(argv, folder, done) {
		_ = os.RemoveAll(folder) // A later fill removes what stays.
	}
}
