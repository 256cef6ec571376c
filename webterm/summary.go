package webterm

import (
	"net/netip"
	"strings"
	"time"

	"github.com/paddock/paddock/supervisor"
)

// questionRunes is how much of a question's end is shown.
const questionRunes = 200

// A summary is a session as the pages show it: see Session in page/types.d.ts.
type summary struct {
	ID          string           `json:"id"`
	Name        string           `json:"name"`
	Workspace   string           `json:"workspace"`
	Title       string           `json:"title"`
	Dir         string           `json:"dir"`
	Environment string           `json:"environment"`
	REPL        bool             `json:"repl"`
	Live        bool             `json:"live"`
	TakesInput  bool             `json:"takesInput"`
	Terminal    bool             `json:"terminal"`
	Resettable  bool             `json:"resettable"`
	WhyNoReset  string           `json:"whyNoReset,omitempty"`
	Started     time.Time        `json:"started"`
	Ended       time.Time        `json:"ended,omitzero"`
	Active      time.Time        `json:"active"`
	Status      status           `json:"status"`
	Usage       supervisor.Usage `json:"usage"`
	Ports       []port           `json:"ports"`
	Stack       string           `json:"stack,omitempty"`
	// Latest is a REPL's latest command, and Question what it asks while it waits for input.
	Latest   string `json:"latest"`
	Question string `json:"question"`
}

// A status is a session's, with what the supervisor is doing to it.
type status struct {
	supervisor.Status
	Condition supervisor.Condition `json:"condition,omitempty"`
	label
}

func newStatus(s supervisor.Status, condition supervisor.Condition) status {
	return status{s, condition, labelOf(s, condition)}
}

// A port is one on which a session listens, with the host under which a URL reaches it.
type port struct {
	Port uint16 `json:"port"`
	Host string `json:"host"`
}

func (s *Server) summarize(session *supervisor.Session) summary {
	info := session.Info()
	m := summary{
		ID: info.ID, Name: info.Name, Workspace: info.Workspace, Title: info.Title, Dir: info.Dir, Environment: info.Environment,
		REPL: info.REPL, Live: session.Live(), TakesInput: session.TakesInput(), Terminal: info.Terminal,
		Started: info.Started, Ended: info.KnownEnd(), Active: session.LastActive(), Usage: session.Usage(),
	}
	m.Status, m.Ports = statusOf(session, m.Usage), portsOf(m.Usage.Addresses)
	m.Stack = stackKey(info.Workspace, info.Stack)
	m.Resettable = s.options.Reset != nil
	if last := session.Last(); last != nil && info.REPL {
		m.Latest = last.Info().Text
	}
	if m.Status.State == supervisor.Input {
		m.Question = endOf(session.PromptText(), questionRunes)
	}
	return m
}

// statusOf has the state Input only where a person is wanted. To an agent, a full-screen
// program is always in that state, since it is ready for keys, but it asks nothing.
func statusOf(session *supervisor.Session, usage supervisor.Usage) status {
	now, condition := session.Status(nil), session.Condition(usage.Processes)
	if now.State == supervisor.Input && (condition != "" || (session.TakenOver() && !now.Hidden)) {
		now.State, now.Hidden = supervisor.Running, false
	}
	return newStatus(now, condition)
}

// portsOf gives each port once, with the first of its addresses.
func portsOf(addresses []netip.AddrPort) []port {
	ports := []port{}
	for i, address := range addresses {
		if i > 0 && addresses[i-1].Port() == address.Port() {
			continue
		}
		host := address.Addr().String()
		switch {
		case address.Addr().IsUnspecified():
			host = "localhost"
		case address.Addr().Is6():
			host = "[" + host + "]"
		}
		ports = append(ports, port{address.Port(), host})
	}
	return ports
}

// endOf cuts the start off a text that has more than that many characters.
func endOf(text string, most int) string {
	runes := []rune(text)
	if len(runes) <= most {
		return text
	}
	return "…" + strings.TrimSpace(string(runes[len(runes)-most+1:]))
}
