package webterm

import (
	"errors"
	"fmt"

	"github.com/paddock/paddock/supervisor"
)

// act does a page's "stop" or "reset", and returns when that is over. It may take the
// session's whole grace, so call it in a goroutine. Its error is for the person to read.
//
// A session has one reset at a time, whichever pages ask. A stop is always taken.
func (s *Server) act(session *supervisor.Session, action string) error {
	switch action {
	case "stop":
		session.Stop(session.Grace())
		return nil
	case "reset":
		if err := s.checkReset(session); err != nil {
			return err
		}
		if _, underWay := s.resetting.LoadOrStore(session, true); underWay {
			return errors.New("a reset is still under way")
		}
		defer s.resetting.Delete(session)
		return s.options.Reset(session)
	}
	return fmt.Errorf("there is no action %q", action)
}

// offerReset completes a summary that is about to be sent. It looks at the disk, and so
// is no part of summarize.
func (s *Server) offerReset(m *summary, session *supervisor.Session) {
	m.WhyNoReset = textOf(s.checkReset(session))
	m.Resettable = m.WhyNoReset == ""
}

// checkReset returns why a reset is bound to fail, or nil.
func (s *Server) checkReset(session *supervisor.Session) error {
	switch {
	case s.options.Reset == nil:
		return errors.New("this server does not reset sessions")
	case s.options.CheckReset == nil:
		return nil
	}
	return s.options.CheckReset(session)
}
