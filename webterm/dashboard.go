package webterm

import (
	"net/http"
	"slices"
)

// endedShown is how many of the sessions that have ended the dashboard lists.
const endedShown = 100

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
