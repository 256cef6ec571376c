package webterm

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/supervisor"
)

const (
	// endedShown is how many of the sessions that have ended the dashboard lists.
	endedShown = 100
	// questionRunes is how much of a prompt is shown.
	questionRunes = 200
)

// A summary is a session as the pages show it: see Session in page/types.d.ts.
type summary struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Workspace   string            `json:"workspace"`
	Title       string            `json:"title"`
	Dir         string            `json:"dir"`
	Environment string            `json:"environment"`
	REPL        bool              `json:"repl"`
	Live        bool              `json:"live"`
	TakesInput  bool              `json:"takesInput"`
	Terminal    bool              `json:"terminal"`
	Resettable  bool              `json:"resettable"`
	Started     time.Time         `json:"started"`
	Ended       time.Time         `json:"ended,omitzero"`
	Status      supervisor.Status `json:"status"`
	Usage       supervisor.Usage  `json:"usage"`
	// Latest is a REPL's latest command, and Question the line that asks for input.
	Latest   string `json:"latest"`
	Question string `json:"question"`
}

func (s *Server) summarize(session *supervisor.Session) summary {
	info := session.Info()
	m := summary{
		ID: info.ID, Name: info.Name, Workspace: info.Workspace, Title: info.Title, Dir: info.Dir, Environment: info.Environment,
		REPL: info.REPL, Live: session.Live(), TakesInput: session.TakesInput(), Terminal: info.Terminal,
		Started: info.Started, Ended: info.Ended, Status: session.Status(nil), Usage: session.Usage(),
	}
	m.Resettable = s.options.Reset != nil
	if last := session.Last(); last != nil && info.REPL {
		m.Latest = last.Info().Text
	}
	if m.Status.State != supervisor.Input {
		return m
	}
	if log, err := session.Log(); err == nil {
		line := []rune(strings.TrimSpace(log.LastLine()))
		m.Question = string(line[max(0, len(line)-questionRunes):])
	}
	return m
}

func (s *Server) serveDashboard(k *socket, _ *http.Request) {
	go k.keepUpdated(s.sup.Changed, func() {
		list, ended := []summary{}, 0
		for _, session := range slices.Backward(s.sup.Sessions()) {
			if !session.Live() {
				ended++
				if ended > endedShown {
					continue
				}
			}
			m := s.summarize(session)
			m.Usage.Processes = nil
			list = append(list, m)
		}
		k.update("sessions", list)
	})
	k.discardInput()
}
