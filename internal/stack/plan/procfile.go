package plan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

const (
	firstPort = "5000"
	portStep  = 100
)

var procfileEntry = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([\w-]+):[\s\p{Zs}]*([^\s\p{Zs}].*)$`)
})

// readProcfile reads a Procfile and the .env beside it. foreman passes over any line that is
// not an entry, which hides a mistyped one, so here only comments and blank lines may be others.
func readProcfile(path string, source Source) ([]Service, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(path)
	caller, overrides := source.variables()
	dotenv, err := readProjectDotenv(dir, caller, overrides)
	if err != nil {
		return nil, err
	}
	env := layered(dotenv, overrides)
	port, err := strconv.Atoi(cmp.Or(env.get("PORT"), caller.get("PORT"), firstPort))
	if err != nil || port < 1 || port > maxPort {
		return nil, fmt.Errorf("%s: PORT, from .env or the environment, must be a number from 1 to %d", path, maxPort)
	}

	var services []Service
	lineOf := map[string]int{}
	for i, line := range strings.Split(text, "\n") {
		if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
			continue
		}
		at := position{path, i + 1}
		match := procfileEntry().FindStringSubmatch(line)
		if match == nil {
			return nil, at.errorf("expected NAME: COMMAND from the start of the line, with only letters, digits, _ and - in NAME (# starts a comment)")
		}
		name, command := match[1], strings.TrimSpace(match[2])
		if err := cmp.Or(checkName(at, name), checkScript(at, command)); err != nil {
			return nil, err
		}
		switch {
		case lineOf[name] != 0:
			return nil, at.errorf("%q is already on line %d: rename or remove one", name, lineOf[name])
		case len(services) == maxServices:
			return nil, at.errorf("a stack may have at most %d services", maxServices)
		case port > maxPort:
			return nil, at.errorf("the port of %q would be over %d: set a lower PORT", name, maxPort)
		case (len(services)+1)*env.bytes() > maxPlanBytes:
			return nil, at.errorf("the services' variables come to more than %d MiB: shorten .env", maxPlanBytes>>20)
		}
		lineOf[name] = at.line
		env.set("PORT", strconv.Itoa(port))
		env.set("PS", name+".1")
		services = append(services, Service{
			Name:    name,
			Group:   name,
			Command: Command{Script: procfileScript(command, env), Shell: procfileShell, Dir: dir},
			Env:     env.list(),
			Port:    port,
		})
		port += portStep
	}
	if len(services) == 0 {
		return nil, position{path, 1}.errorf("there are no services: add a line such as `web: npm start`")
	}
	return services, nil
}
