package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const maxPort = 65535

// AssignPorts returns the services as they are to be started. Each that has a Port gets the
// first from there on that is not in use, and that no other of them has, in Port, in Env and
// in place of $PORT in its command. Give it only services that are about to start. inUse
// should also be true of a port that was given to a live service, which may not listen yet.
func AssignPorts(services []Service, inUse func(port int) bool) ([]Service, error) {
	owners := map[int]string{}
	for _, s := range services {
		owners[s.Port] = s.Name
	}
	assigned := slices.Clone(services)
	for i, s := range services {
		if s.Port == 0 {
			continue
		}
		port := s.Port
		for port <= maxPort && ((owners[port] != "" && owners[port] != s.Name) || inUse(port)) {
			port++
		}
		if port > maxPort {
			return nil, fmt.Errorf("no port from %d up is free for %s: set a lower PORT", s.Port, s.Name)
		}
		owners[port] = s.Name
		assigned[i] = s.withPort(port)
	}
	return assigned, nil
}

// withPort writes the number into the command as foreman does, so that $PORT also works
// between single quotes and in a shell that has another syntax for variables.
func (s Service) withPort(port int) Service {
	number := strconv.Itoa(port)
	s.Env = slices.Clone(s.Env)
	if i := slices.Index(s.Env, "PORT="+strconv.Itoa(s.Port)); i >= 0 {
		s.Env[i] = "PORT=" + number
	}
	s.Port = port
	s.Command.Script = replaceVariables(s.Command.Script, func(name string) (string, bool) {
		return number, name == "PORT"
	})
	return s
}

// replaceVariables replaces each $NAME and ${NAME} in script for which replacement says so.
func replaceVariables(script string, replacement func(name string) (string, bool)) string {
	return variableReference().ReplaceAllStringFunc(script, func(reference string) string {
		if text, ok := replacement(strings.Trim(reference, "${}")); ok {
			return text
		}
		return reference
	})
}

// variableReference also matches what a backslash escapes and $$, so that those are passed over.
var variableReference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\[\\$]|\$\$|\$\w+|\$\{\w+\}`)
})
