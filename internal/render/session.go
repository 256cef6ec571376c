package render

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/paddock/paddock/internal/api"
)

// OneLine makes any text safe for a line of a table on a terminal, and cuts it to at
// most that many characters.
func OneLine(text string, most int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		switch {
		case r == '\n':
			return '↵'
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return ' '
		}
		return r
	}, strings.TrimSpace(text)))
	if len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return string(runes)
}

// These are the most characters in a table's cell, and on a line of details.
const (
	shortText = 80
	longText  = 400
)

// summary is the state and what matters most beside it.
func summary(s api.Status) string {
	text := s.State
	if s.Exit != nil {
		text += fmt.Sprintf(" exit=%d", *s.Exit)
	}
	if s.Signal != "" {
		text += " signal=" + s.Signal
	}
	if s.Left > 0 {
		text += fmt.Sprintf(" left=%d", s.Left)
	}
	if s.Restarts > 0 {
		text += fmt.Sprintf(" restarts=%d", s.Restarts)
	}
	if s.GaveUp {
		text += " gave_up"
	}
	return text
}

// condition says what a session's status does not, or returns "".
func condition(s api.Session) string {
	switch {
	case s.Restarting:
		return "restarting"
	case s.Suspended:
		return "suspended"
	case s.Stopping:
		return "stopping"
	case s.Unhealthy:
		return "unhealthy"
	case s.EndedByLinger:
		return "by linger"
	}
	return ""
}

// endsCell says when a live session will be stopped for want of an agent.
func endsCell(s api.Session) string {
	switch {
	case s.Linger != nil:
		return "agent+" + roughly(*s.Linger)
	case s.EndsIn != nil:
		return "in " + roughly(*s.EndsIn)
	case s.Live && s.Keep:
		return "kept"
	}
	return "-"
}

// endsRow is endsCell in whole words.
func endsRow(s api.Session) string {
	switch {
	case s.Linger != nil:
		return roughly(*s.Linger) + " after its agents have left (linger)"
	case s.EndsIn != nil:
		return "in " + roughly(*s.EndsIn) + ", unless an agent uses it (linger)"
	}
	return endsCell(s)
}

// roughly gives whole seconds, and leaves out the zeros of a time such as 10m0s.
func roughly(s float64) string {
	text := time.Duration(s * float64(time.Second)).Round(time.Second).String()
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(text)
}

// stateCell is the summary of a session, with its condition.
func stateCell(s api.Session) string {
	if note := condition(s); note != "" {
		return summary(s.Status) + " (" + note + ")"
	}
	return summary(s.Status)
}

func seconds(s float64) string {
	d := time.Duration(s * float64(time.Second))
	if d < 10*time.Second {
		return d.Round(time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

// uptimeCell is "-" for a session that is not up just now, or whose end nobody saw.
func uptimeCell(s api.Session) string {
	if s.Restarting || (!s.Live && s.Ended.IsZero() && s.Uptime == 0) {
		return "-"
	}
	return seconds(s.Uptime)
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.1fMB", float64(bytes)/(1<<20)) }

func usageCells(s api.Session) (cpu, memory, ports string) {
	if !s.Live {
		return "-", "-", "-"
	}
	list := make([]string, len(s.Ports))
	for i, port := range s.Ports {
		list[i] = strconv.Itoa(port)
	}
	return fmt.Sprintf("%.0f%%", s.CPU), megabytes(s.Memory), cmp.Or(strings.Join(list, ","), "-")
}

// Table writes a line per session, and names the services that have none. howToSeeAll tells
// the reader how to get the sessions that were left out.
func Table(w io.Writer, l api.Listing, howToSeeAll string) {
	if len(l.Sessions) == 0 {
		fmt.Fprintf(w, "no sessions in %s\n", OneLine(l.Workspace, longText))
	} else {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tNAME\tSTATE\tUPTIME\tCPU\tMEMORY\tPORTS\tENDS\tCOMMAND")
		for _, s := range l.Sessions {
			cpu, memory, ports := usageCells(s)
			command := OneLine(s.Command, shortText)
			if s.Workspace != l.Workspace {
				command += "  (in " + OneLine(s.Workspace, shortText) + ")"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n",
				s.ID, cmp.Or(OneLine(s.Name, longText), "-"), stateCell(s), uptimeCell(s), cpu, memory, ports, endsCell(s), command)
		}
		_ = table.Flush()
	}
	writeUnstarted(w, l.Unstarted)
	if l.More > 0 {
		fmt.Fprintf(w, "(%d more, ended or in other workspaces: %s)\n", l.More, howToSeeAll)
	}
}

// writeUnstarted names the first few services of each state, on one line.
func writeUnstarted(w io.Writer, services []api.Service) {
	const most = 8
	var groups []string
	for _, state := range []string{api.Pending, api.Skipped, api.Failed} {
		var names []string
		for _, service := range services {
			if service.State == state {
				names = append(names, OneLine(service.Name, shortText))
			}
		}
		if len(names) > most {
			names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
		}
		if len(names) > 0 {
			groups = append(groups, state+": "+strings.Join(names, ", "))
		}
	}
	if len(groups) > 0 {
		fmt.Fprintf(w, "not started (%s)\n", strings.Join(groups, "; "))
	}
}

// Tree writes the session's processes, each indented under its parent.
func Tree(w io.Writer, s api.Session) {
	depth := map[int]int{}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, p := range s.Processes {
		depth[p.PID] = depth[p.Parent] + 1
		note := ""
		if p.Suspended {
			note = " (suspended)"
		}
		fmt.Fprintf(table, "  %d\t%.1fs\t%s\t%s%s%s\n", p.PID, p.CPU, megabytes(p.Memory),
			strings.Repeat("  ", min(depth[p.PID]-1, 20)), OneLine(p.Command, longText), note)
	}
	_ = table.Flush()
}

// Details writes all that is known of the session, with its latest commands.
func Details(w io.Writer, s api.Session, commands int) {
	fmt.Fprintln(w, Status(s.Status))
	if condition(s) != "" {
		fmt.Fprintln(w, "state:", stateCell(s))
	}
	cpu, memory, ports := usageCells(s)
	for _, row := range [][2]string{
		{"name", s.Name}, {"command", s.Command}, {"directory", s.Dir}, {"workspace", s.Workspace}, {"environment", s.Environment},
		{"started", s.Created.Format(time.DateTime)}, {"uptime", uptimeCell(s)}, {"ends", endsRow(s)},
		{"cpu", cpu}, {"memory", memory}, {"ports", ports}, {"log lines", strconv.FormatInt(s.Lines, 10)},
	} {
		if row[1] != "" && row[1] != "-" {
			fmt.Fprintf(w, "%s: %s\n", row[0], OneLine(row[1], longText))
		}
	}
	if s.Preset != "" || len(s.History) > 1 {
		fmt.Fprintln(w, "history (number, state, time, log line, text):")
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for _, c := range s.History[max(0, len(s.History)-commands):] {
			text := OneLine(c.Text, shortText)
			if c.Typed {
				text += "  (typed)"
			}
			took := seconds(c.Seconds)
			if c.State == api.Lost {
				took = "-"
			}
			fmt.Fprintf(table, "  %d\t%s\t%s\t%d\t%s\n", c.Number, summary(c.Status), took, c.Line, text)
		}
		_ = table.Flush()
	}
	if len(s.Processes) > 0 {
		fmt.Fprintln(w, "processes (pid, cpu time, memory, command):")
		Tree(w, s)
	}
}

// Usage is the session's uptime and what it uses, on one line.
func Usage(s api.Session) string {
	cpu, memory, ports := usageCells(s)
	return fmt.Sprintf("(up %s, cpu %s, memory %s, ports %s)", uptimeCell(s), cpu, memory, ports)
}
