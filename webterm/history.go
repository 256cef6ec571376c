package webterm

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock/paddock/supervisor"
)

// previewLines and previewBytes bound the code in an entry. A page asks for the rest.
const previewLines, previewBytes = 3, 240

// A historyEntry is a command, a new start of the session, or both. Its Text is a preview.
type historyEntry struct {
	supervisor.CommandInfo
	// Status is the CommandInfo's, with its label.
	Status status `json:"status"`
	// More means that the preview is not all of the code.
	More bool `json:"more,omitempty"`
	// FirstLine and LastLine enclose an ended command's output, if it had any.
	FirstLine int64 `json:"firstLine,omitempty"`
	LastLine  int64 `json:"lastLine,omitempty"`
}

// historyChanges bring a page's history up to date.
type historyChanges struct {
	Numbers []int          `json:"numbers"` // are those of all entries, oldest first
	Changed []historyEntry `json:"changed"`
	Cut     bool           `json:"cut"` // means that earlier commands are forgotten
}

// historyUpdater returns what keeps a page's history up to date. A page that has asked for
// changes gets each entry when it begins and when it ends. Any other gets them all each time.
func historyUpdater(k *socket, session *supervisor.Session, r *http.Request) func() {
	if r.URL.Query().Get("history") != "changes" {
		return func() { k.update("history", session.History()) }
	}
	var sentAsEnded map[int]bool
	return func() {
		changes := historyChanges{Cut: session.HistoryIsCut()}
		ended := map[int]bool{}
		for _, c := range session.Commands() {
			info := c.Info()
			if info.Text == "" && info.Follows == "" {
				continue
			}
			ended[info.Number] = !info.Ended.IsZero()
			changes.Numbers = append(changes.Numbers, info.Number)
			if was, sent := sentAsEnded[info.Number]; !sent || was != ended[info.Number] {
				changes.Changed = append(changes.Changed, newHistoryEntry(session, c, info))
			}
		}
		sentAsEnded = ended
		if len(changes.Changed) > 0 {
			k.sendUpdate("historyChanges", changes)
		}
	}
}

func newHistoryEntry(session *supervisor.Session, c *supervisor.Command, info supervisor.CommandInfo) historyEntry {
	entry := historyEntry{CommandInfo: info, Status: newStatus(info.Status, "")}
	code := strings.TrimSpace(session.Conceal(info.Text))
	lines := strings.SplitN(code[:min(len(code), previewBytes)], "\n", previewLines+1)
	entry.Text = strings.ToValidUTF8(strings.Join(lines[:min(len(lines), previewLines)], "\n"), "")
	entry.More = entry.Text != code
	if !info.Ended.IsZero() {
		entry.FirstLine, entry.LastLine = c.Lines()
	}
	return entry
}

// serveCode gives as much of a command's code as was kept.
func (s *Server) serveCode(w http.ResponseWriter, r *http.Request) {
	session, err := s.sup.Find("", r.PathValue("id"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	commands := session.Commands()
	i := slices.IndexFunc(commands, func(c *supervisor.Command) bool { return strconv.Itoa(c.Info().Number) == r.PathValue("number") })
	if i < 0 {
		http.NotFound(w, r)
		return
	}
	code, whole := commands[i].Code()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"code": code, "whole": whole}) // A browser that has gone needs no code.
}
