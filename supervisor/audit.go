package supervisor

// An auditEntry is one call of Options.Audit that has yet to be made. All sessions
// share one queue of them, which keeps them in order.
type auditEntry struct {
	session     *Session
	event, text string
}

// Audit tells Options.Audit of an event, with secrets concealed, and returns when
// that has been told. A Driver must not call it from Output.
func (s *Session) Audit(event, text string) {
	s.queueAudit(event, text)
	s.sup.audits.flush()
}

// queueAudit is Audit for the output path: it touches memory only.
func (s *Session) queueAudit(event, text string) {
	if s.sup.options.Audit != nil {
		s.sup.audits.add(auditEntry{session: s, event: event, text: s.Conceal(text)})
	}
}

func (sup *Supervisor) writeAudits(entries []auditEntry) {
	for _, entry := range entries {
		guard(entry.session.failCurrent).run(func() { sup.options.Audit(entry.session.id, entry.event, entry.text) })
	}
}
