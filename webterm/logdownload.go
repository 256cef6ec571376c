package webterm

import (
	"fmt"
	"net/http"

	"github.com/paddock/paddock/internal/logstore"
)

// serveLog sends the log as a file, with a line in place of each part that it no longer has.
func (s *Server) serveLog(w http.ResponseWriter, r *http.Request) {
	session, log := s.openLog(w, r)
	if log == nil {
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="paddock-`+session.ID()+`.log"`)
	if err := log.Copy(w, describeGap); err != nil {
		panic(http.ErrAbortHandler) // Breaking the connection keeps a part of the log from passing for the whole.
	}
}

func describeGap(gap logstore.Gap) string {
	if gap.Offset == 0 {
		return fmt.Sprintf("[paddock: the first %d bytes are no longer kept (see log_mb); the log begins in line %d]\n", gap.Bytes, gap.NextLine)
	}
	return fmt.Sprintf("\n[paddock: %d bytes are missing here; the log goes on in line %d]\n", gap.Bytes, gap.NextLine)
}
