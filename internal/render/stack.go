package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/api"
)

// Stack is the reply to up or down as an agent gets it: the status, and then the services.
func Stack(r api.StackReply) string {
	return strings.TrimSuffix(Status(r.Status)+"\n"+Services(r), "\n")
}

// Services gives each service's text, and counts those that the reply has left out.
// The failed ones come first, and then those that were skipped.
func Services(r api.StackReply) string {
	var text strings.Builder
	if r.EndedBy != "" {
		fmt.Fprintln(&text, EndedBy(r))
	}
	byUrgency := func(a, b api.Service) int { return urgency(b) - urgency(a) }
	for _, service := range slices.SortedStableFunc(slices.Values(r.Services), byUrgency) {
		text.WriteString(ServiceText(service))
	}
	var counts []string
	for _, state := range slices.Sorted(maps.Keys(r.More)) {
		counts = append(counts, fmt.Sprintf("%d %s", r.More[state], state))
	}
	if counts != nil {
		fmt.Fprintf(&text, "[… and %s; list shows their sessions]\n", strings.Join(counts, ", "))
	}
	return text.String()
}

// EndedBy says which service's end has stopped the others.
func EndedBy(r api.StackReply) string {
	return "the end of " + Quote(r.EndedBy) + " has brought the stack down"
}

func urgency(s api.Service) int {
	switch {
	case s.Failed:
		return 2
	case s.SkippedFor != nil:
		return 1
	}
	return 0
}

// ServiceText is a service's line, as in "db: ready ports=5432", and below it the cause of
// a failure. The cause is indented, so that no line of a log can pass for a service's.
func ServiceText(s api.Service) string {
	text := Quote(s.Name) + ": " + ServiceState(s) + "\n"
	for line := range strings.Lines(s.Cause) {
		text += "  " + strings.TrimSuffix(line, "\n") + "\n"
	}
	return text
}

// ServiceState says on one line how a service is doing, and why if it is not ready.
func ServiceState(s api.Service) string {
	words := stateWords(s)
	keys := s.Status
	keys.ID, keys.Name, keys.State = "", "", ""
	if keys := Status(keys); keys != "[]" {
		words = append(words, keys[1:len(keys)-1])
	}
	if len(s.Ports) > 0 {
		words = append(words, "ports="+strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Ports), "[]"), " ", ","))
	}
	if s.Port != 0 && !slices.Contains(s.Ports, s.Port) {
		words = append(words, fmt.Sprintf("PORT=%d", s.Port))
	}
	if remarks := serviceRemarks(s); remarks != nil {
		words = append(words, "("+strings.Join(remarks, "; ")+")")
	}
	return strings.Join(words, " ")
}

// stateWords is the session's state, or the stack's verdict where that says more.
func stateWords(s api.Service) []string {
	switch {
	case s.Failed && (s.State == api.Done || s.State == api.Failed):
		return []string{api.Failed}
	case s.Failed:
		return []string{api.Failed, "state=" + s.State}
	case s.Suspended:
		return []string{"suspended"}
	case s.Ready && s.State == api.Running:
		return []string{api.Ready}
	}
	return []string{s.State}
}

func serviceRemarks(s api.Service) (remarks []string) {
	if s.Unchanged {
		remarks = append(remarks, "unchanged")
	}
	if s.Changed {
		remarks = append(remarks, strings.TrimSpace("restarted: changed "+strings.Join(s.Changes, ", ")))
	}
	if len(s.ResetVariables) > 0 {
		remarks = append(remarks, "keeps "+OneLine(strings.Join(s.ResetVariables, ", "), longText)+" from a reset")
	}
	if s.Suspended {
		remarks = append(remarks, "signal CONT resumes it")
	}
	if s.PortWasTaken != 0 {
		remarks = append(remarks, fmt.Sprintf("its probe's port %d was already in use, by a process outside it", s.PortWasTaken))
	}
	if s.Busy {
		remarks = append(remarks, "still busy, so it may not have finished starting")
	}
	if s.SkippedFor != nil {
		remarks = append(remarks, "needs "+dependency(*s.SkippedFor))
	}
	if len(s.WaitsFor) > 0 {
		remark := "waits for " + dependency(s.WaitsFor[0])
		if others := len(s.WaitsFor) - 1; others > 0 {
			remark += fmt.Sprintf(", and %d more", others)
		}
		remarks = append(remarks, remark)
	}
	if s.Problem != "" {
		remarks = append(remarks, OneLine(s.Problem, longText))
	}
	return remarks
}

func dependency(d api.Dependency) string { return Quote(d.Name) + ": " + d.Condition }
