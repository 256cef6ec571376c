package webterm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"strconv"

	"github.com/paddock/paddock/internal/digest"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/supervisor"
)

// rowsReach is how many lines the log's page holds on either side of the one in view.
const rowsReach = 300

// A logExtent says how much of a log there is.
type logExtent struct {
	First    int64  `json:"first"`
	Last     int64  `json:"last"`
	Bytes    int64  `json:"bytes"`
	Dropped  int64  `json:"dropped"`
	Lost     int64  `json:"lost"`
	Revision int64  `json:"revision"` // It changes when text is rewritten, as a progress bar is.
	Problem  string `json:"problem,omitempty"`
}

func extentOf(session *supervisor.Session) logExtent {
	log, err := session.Log()
	if err != nil {
		return logExtent{First: 1, Problem: err.Error()}
	}
	stats := log.Stats()
	extent := logExtent{First: stats.FirstLine, Last: stats.Lines, Bytes: stats.Bytes, Dropped: stats.Dropped, Lost: stats.Lost}
	extent.Revision = log.Revision()
	if stats.Err != nil {
		extent.Problem = stats.Err.Error()
	}
	return extent
}

// serveLogUpdates tells the log's page when there is more. The page asks for the lines that it wants.
func (s *Server) serveLogUpdates(k *socket, r *http.Request) {
	session, err := s.sup.Find("", r.PathValue("id"))
	if err != nil {
		k.sendUpdate("missing", true)
	} else {
		go k.keepUpdated(session.Changed, func() {
			k.update("session", s.summarize(session))
			k.update("log", extentOf(session))
		})
	}
	k.discardInput()
}

// A logRequest is a page's question about a log. Its context ends when the page stops waiting.
type logRequest struct {
	*http.Request
	log     *logstore.Log
	pattern *regexp.Regexp // It is nil unless the page is searching.
}

// withLog answers a question in JSON, or with the text of its error.
func (s *Server) withLog(answer func(logRequest) (any, error)) http.HandlerFunc {
	return s.guard.withToken(func(w http.ResponseWriter, r *http.Request) {
		_, log := s.openLog(w, r)
		if log == nil {
			return
		}
		var result any
		pattern, err := searchPattern(r)
		if err == nil {
			result, err = answer(logRequest{r, log, pattern})
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // A browser that has gone needs no answer.
	})
}

// openLog returns the session that a request names and its log, or else sends the reason and returns nil.
func (s *Server) openLog(w http.ResponseWriter, r *http.Request) (*supervisor.Session, *logstore.Log) {
	session, err := s.sup.Find("", r.PathValue("id"))
	if err != nil {
		http.Error(w, "there is no such session", http.StatusNotFound)
		return nil, nil
	}
	log, err := session.Log()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
	return session, log
}

// searchPattern compiles "find", which is plain text in any case unless "regex" or "case" is set.
func searchPattern(r *http.Request) (*regexp.Regexp, error) {
	pattern, flags := r.FormValue("find"), "(?i)"
	if r.FormValue("regex") == "" {
		pattern = regexp.QuoteMeta(pattern)
	}
	if r.FormValue("case") != "" {
		flags = ""
	}
	return reading.CompilePattern("this", flags, pattern)
}

// number returns a parameter, or otherwise if there is none.
func (r logRequest) number(name string, otherwise int64) (int64, error) {
	text := r.FormValue(name)
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%s is a whole number, not %q", name, text)
	}
	return n, nil
}

// logRows returns the lines around "line", or the last ones.
func logRows(r logRequest) (any, error) {
	line, err := r.number("line", math.MaxInt64)
	if err != nil {
		return nil, err
	}
	return reading.RowsAround(r.Context(), r.log, r.pattern, line, rowsReach)
}

// logPart returns the part of a long "line" from "offset" on.
func logPart(r logRequest) (any, error) {
	line, lineErr := r.number("line", 1)
	offset, offsetErr := r.number("offset", 0)
	if err := cmp.Or(lineErr, offsetErr); err != nil {
		return nil, err
	}
	row, found := reading.RowPart(r.log, r.pattern, line, offset)
	if !found {
		return nil, fmt.Errorf("the log does not have line %d", line)
	}
	return row, nil
}

// logTally counts matches in the lines "from" one "to" another, or in the first of those.
func logTally(r logRequest) (any, error) {
	from, fromErr := r.number("from", 1)
	to, toErr := r.number("to", math.MaxInt64)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	if r.pattern == nil {
		return nil, errors.New("there is nothing to find")
	}
	return reading.TallyMatches(r.Context(), r.log, r.pattern, from, to)
}

// logFindings returns the digest of the whole log.
func (s *Server) logFindings(r logRequest) (any, error) {
	patterns, err := s.patterns()
	if err != nil {
		return nil, err
	}
	return reading.Source{Log: r.log, Patterns: patterns}.Report(r.Context())
}

func (s *Server) patterns() (*digest.Matcher, error) {
	if s.options.Patterns != nil {
		return s.options.Patterns(), nil
	}
	return digest.New(nil)
}
