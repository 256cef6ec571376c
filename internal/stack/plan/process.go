package plan

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// The keys of a process. Those that are ignored concern process-compose's own display and logs.
const (
	processKeys = `command entrypoint working_dir environment env_file is_dotenv_disabled vars
		is_template_disabled extends replicas namespace disabled is_disabled is_foreground is_tty
		is_interactive is_daemon is_elevated success_exit_codes depends_on ready_log_line
		readiness_probe liveness_probe availability shutdown `
	ignoredProcessKeys = `description log_location log_configuration truncate_log disable_ansi_colors
		monitor_for monitor_silence_threshold launch_timeout_seconds`
)

// readProcess reads one replica of a process. It returns nil for one that is disabled and has
// no command, which is only there to be extended.
func (p *project) readProcess(n *node, replica, replicas int) *entry {
	p.allow(n, processKeys+ignoredProcessKeys)
	if p.exhausted() || (!n.isNull() && n.kind != yaml.MappingNode) {
		return nil
	}
	p.vars = maps.Clone(p.globalVars)
	maps.Copy(p.vars, p.values(n.get("vars")))
	p.vars["PC_REPLICA_NUM"] = replica
	p.note(p.spend(n.position, 16*len(p.vars)))

	s := Service{Name: n.key, Group: n.key}
	if replicas > 1 {
		s.Name = fmt.Sprintf("%s-%0*d", n.key, len(strconv.Itoa(replicas)), replica)
	}
	p.note(checkName(n.position, s.Name))
	foreground := p.flag(n.get("is_foreground"))
	s.Disabled = p.isDisabled(n, s.Name) || foreground
	if n.get("command") == nil && n.get("entrypoint") == nil && s.Disabled {
		return nil
	}
	dir := p.directory(n.get("working_dir"), templated, p.dir)
	s.Command = p.readCommand(n, dir)
	s.Env, s.unstartable = p.readEnv(n, dir, replica)
	if !s.Disabled {
		p.note(s.unstartable)
	}
	s.Namespaces = p.readNamespaces(n.get("namespace"))
	tty, interactive := p.flag(n.get("is_tty")), p.flag(n.get("is_interactive"))
	s.Terminal = tty || interactive || foreground
	s.Daemon = p.flag(n.get("is_daemon"))
	if elevated := n.get("is_elevated"); p.flag(elevated) {
		p.fail(elevated, `the key "is_elevated" in %s is not supported: put sudo in the command, and set is_tty`, n.key)
	}
	for _, code := range p.children(n.get("success_exit_codes"), yaml.SequenceNode) {
		s.SuccessCodes = append(s.SuccessCodes, p.number(code, 255))
	}
	s.ReadyLine = p.text(n.get("ready_log_line"), plainText)
	s.Readiness = p.readProbe(n.get("readiness_probe"), dir)
	s.Liveness = p.readProbe(n.get("liveness_probe"), dir)
	if s.ReadyLine != "" && s.Readiness != nil {
		p.fail(n.get("ready_log_line"), "%q has both ready_log_line and readiness_probe: keep one", n.key)
	}
	if strings.Contains(s.ReadyLine, "\n") {
		p.fail(n.get("ready_log_line"), "ready_log_line must be a part of one line, with no line break")
	}
	s.Availability = p.readAvailability(n.get("availability"))
	s.Shutdown = p.readShutdown(n.get("shutdown"), dir, s.Terminal)
	return &entry{Service: s, at: n.position, wants: p.readDependsOn(n.get("depends_on"))}
}

func (p *project) isDisabled(n *node, name string) bool {
	disabled := p.flag(n.get("disabled"))
	if explicit := n.get("is_disabled"); p.text(explicit, plainText) != "" {
		disabled = p.flag(explicit)
	}
	listed := cmp.Or(p.overrides.get("PC_DISABLED_PROCESSES"), p.caller.get("PC_DISABLED_PROCESSES"))
	return disabled || slices.Contains(strings.Split(listed, ","), name)
}

// directory reads a working_dir, which is otherwise if absent.
func (p *project) directory(n *node, kind textKind, otherwise string) string {
	if path := p.text(n, kind); path != "" {
		return resolve(cmp.Or(n.base, p.dir), path)
	}
	return otherwise
}

// readCommand prefers command to entrypoint, as process-compose does.
func (p *project) readCommand(n *node, dir string) Command {
	kind := script | templated
	if p.flag(n.get("is_template_disabled")) {
		kind = script | untemplated
	}
	problems := len(p.problems)
	var argv []string
	for _, word := range p.children(n.get("entrypoint"), yaml.SequenceNode) {
		if word.isNull() {
			p.fail(word, "an item of entrypoint is null: put it between quotes")
		}
		argv = append(argv, p.text(word, kind&untemplated))
	}
	if text := p.text(n.get("command"), kind); strings.TrimSpace(text) != "" {
		return p.command(text, dir)
	}
	if (len(argv) == 0 || argv[0] == "") && len(p.problems) == problems {
		p.fail(n, "%q has nothing to run: give it a command or an entrypoint", n.key)
	}
	return Command{Argv: argv, Shell: p.shell, Dir: dir}
}

// readEnv returns a process's variables, or else why its env_file cannot be read.
func (p *project) readEnv(n *node, dir string, replica int) ([]string, error) {
	env := variables{}
	if !p.flag(n.get("is_dotenv_disabled")) {
		env = layered(p.dotenv)
	}
	env.set("PC_PROC_NAME", n.key)
	env.set("PC_REPLICA_NUM", strconv.Itoa(replica))
	own := p.environment(n.get("environment"), templated)

	var fromFile variables
	if name := p.text(n.get("env_file"), plainText); name != "" {
		path := resolve(dir, name)
		if p.envFiles[path] == nil {
			read, err := readDotenv(path, p.known, p.overrides)
			if err != nil {
				return nil, fileError(n.get("env_file"), err)
			}
			p.envFiles[path] = read
		}
		fromFile = p.envFiles[path]
	}
	env = layered(env, p.overrides, p.global, fromFile, own)
	p.note(p.spend(n.position, env.bytes()+16*len(env)))
	return env.list(), nil
}

func (p *project) readNamespaces(n *node) []string {
	items := []*node{n}
	if n != nil && n.kind == yaml.SequenceNode {
		items = p.children(n, yaml.SequenceNode)
	}
	var names []string
	for _, item := range items {
		if name := p.text(item, plainText); name != "" {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return []string{"default"}
	}
	return names
}

func (p *project) readDependsOn(n *node) []want {
	var wants []want
	for _, dependency := range p.children(n, yaml.MappingNode) {
		p.allow(dependency, "condition")
		word := p.choice(dependency.get("condition"), string(Started), string(Completed), string(Succeeded), string(Healthy), string(LogReady))
		wants = append(wants, want{Dependency{p.keyOf(dependency), cmp.Or(Condition(word), Started)}, dependency.position})
	}
	return wants
}

func (p *project) readAvailability(n *node) Availability {
	p.allow(n, "restart backoff_seconds max_restarts exit_on_end exit_on_skipped")
	policy := p.choice(n.get("restart"), "no", "always", "on_failure", "exit_on_failure")
	return Availability{
		Restart:       map[string]Restart{"always": Always, "on_failure": OnFailure}[policy],
		Backoff:       cmp.Or(p.seconds(n.get("backoff_seconds")), time.Second),
		MaxRestarts:   p.number(n.get("max_restarts"), maxCount),
		ExitOnFailure: policy == "exit_on_failure",
		ExitOnEnd:     p.flag(n.get("exit_on_end")),
		ExitOnSkipped: p.flag(n.get("exit_on_skipped")),
	}
}

func (p *project) readShutdown(n *node, dir string, hasTerminal bool) Shutdown {
	p.allow(n, "command send_keys signal parent_only timeout_seconds")
	shutdown := Shutdown{
		Signal:     p.number(n.get("signal"), 31),
		ParentOnly: p.flag(n.get("parent_only")),
		Timeout:    p.seconds(n.get("timeout_seconds")),
	}
	if text := p.text(n.get("command"), script); strings.TrimSpace(text) != "" {
		shutdown.Command = new(p.command(text, dir))
	}
	if text := p.text(n.get("send_keys"), plainText); text != "" {
		shutdown.Keys = keystrokes(text)
	}
	if shutdown.Keys != nil && !hasTerminal {
		p.fail(n.get("send_keys"), "send_keys needs a terminal: set is_interactive or is_tty")
	}
	if shutdown.Command != nil || shutdown.Keys != nil {
		shutdown.Timeout = cmp.Or(shutdown.Timeout, 10*time.Second)
	}
	return shutdown
}

func (p *project) readProbe(n *node, dir string) *Probe {
	if !p.is(n, yaml.MappingNode) {
		return nil
	}
	p.allow(n, "exec http_get initial_delay_seconds period_seconds timeout_seconds success_threshold failure_threshold")
	p.number(n.get("success_threshold"), maxCount) // process-compose documents it as having no effect.
	probe := &Probe{
		InitialDelay:     p.seconds(n.get("initial_delay_seconds")),
		Period:           cmp.Or(p.seconds(n.get("period_seconds")), 10*time.Second),
		Timeout:          cmp.Or(p.seconds(n.get("timeout_seconds")), time.Second),
		FailureThreshold: cmp.Or(p.number(n.get("failure_threshold"), maxCount), 3),
	}
	switch exec, get := n.get("exec"), n.get("http_get"); {
	case (exec == nil) == (get == nil):
		p.fail(n, "%s needs exactly one of exec and http_get", n.key)
	case exec != nil:
		p.allow(exec, "command working_dir")
		problems := len(p.problems)
		text := p.text(exec.get("command"), script|templated)
		if strings.TrimSpace(text) == "" && len(p.problems) == problems {
			p.fail(exec, "exec needs a command")
		}
		probe.Exec = new(p.command(text, p.directory(exec.get("working_dir"), plainText, dir)))
	default:
		probe.HTTP = p.readHTTPGet(get)
	}
	return probe
}

func (p *project) readHTTPGet(n *node) *HTTPGet {
	p.allow(n, "scheme host port path headers status_code")
	part := func(key, otherwise string) string {
		return cmp.Or(strings.TrimSpace(p.text(n.get(key), templated)), otherwise)
	}
	scheme, host := strings.ToLower(part("scheme", "http")), part("host", "127.0.0.1")
	if port := part("port", ""); port != "" {
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
			p.fail(n.get("port"), "port must be a whole number from 1 to %d", maxPort)
			return nil
		}
		host = net.JoinHostPort(strings.Trim(host, "[]"), port)
	} else if port := n.get("port"); port != nil {
		p.fail(port, "port is empty: set the variable that it uses, or remove it")
	}
	get := &HTTPGet{
		URL:    scheme + "://" + host + "/" + strings.TrimPrefix(part("path", "/"), "/"),
		Status: cmp.Or(p.number(n.get("status_code"), 599), http.StatusOK),
	}
	if parsed, err := url.Parse(get.URL); err != nil || parsed.Host != host || (scheme != "http" && scheme != "https") {
		p.fail(n, "http_get does not make a URL: scheme is http or https, and host is only a name or an address")
	}
	if get.Status < http.StatusContinue {
		p.fail(n.get("status_code"), "status_code must be an HTTP status, such as 200")
	}
	for _, header := range p.children(n.get("headers"), yaml.MappingNode) {
		if get.Headers == nil {
			get.Headers = map[string]string{}
		}
		get.Headers[p.keyOf(header)] = p.text(header, plainText)
	}
	return get
}
