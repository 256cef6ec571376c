package plan

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The keys at the top of a file. Those that are ignored concern process-compose's own display
// and logs, except that a stack is always shut down in order.
const (
	projectKeys        = "processes environment shell vars extends disable_env_expansion is_strict "
	ignoredProjectKeys = "version name log_location log_level log_length log_format log_configuration is_tui_disabled ordered_shutdown"
)

// A project is what the processes of a process-compose file share.
type project struct {
	reader
	dir                  string
	shell, shellArgument string
	// The layers of a service's variables. dotenv lacks those that the caller's environment has.
	dotenv, caller, overrides, global variables
	globalVars                        map[string]any
	// envFiles are the env_file files read so far, by path.
	envFiles map[string]variables
}

// readCompose reads a process-compose file, and its override file unless that is "". As in
// process-compose, .env and relative paths are taken from the caller's directory.
func readCompose(path, override string, source Source) ([]Service, error) {
	p := &project{dir: source.Dir, envFiles: map[string]variables{}}
	p.caller, p.overrides = source.variables()
	var err error
	p.dotenv, err = readProjectDotenv(source.Dir, p.caller, p.overrides)
	if err != nil {
		return nil, err
	}
	// .env wins over the caller's environment in a reference, and loses to it in a process.
	p.known = layered(p.caller, p.dotenv, p.overrides)
	maps.DeleteFunc(p.dotenv, func(name, _ string) bool { return p.caller[name] != "" })

	root, err := p.readFile(path, nil)
	if err != nil {
		return nil, err
	}
	if override != "" {
		over, err := p.readFile(override, nil)
		if err != nil {
			return nil, err
		}
		root = p.merge(root, over)
	}
	p.readShared(root)
	entries := p.readProcesses(root.get("processes"))
	if err := p.err(); err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, position{path, 1}.errorf("there are no services: list them under `processes:`")
	}
	p.link(entries, p.flag(root.get("is_strict")))
	if err := p.err(); err != nil {
		return nil, err
	}
	return inOrder(entries)
}

// readFile parses one file, laid over any that it extends. extending are those that led to it.
func (p *project) readFile(path string, extending []string) (*node, error) {
	root, err := p.parseYAML(path)
	if err != nil || !p.is(root, yaml.MappingNode) {
		return nil, cmp.Or(err, p.err())
	}
	if p.flag(root.get("disable_env_expansion")) {
		root.walk(func(n *node) { n.literal = true })
	}
	for _, process := range p.children(root.get("processes"), yaml.MappingNode) {
		process.key = p.keyOf(process)
		if len(extending) > 0 {
			anchor(process, filepath.Dir(path))
		}
	}
	extends := root.get("extends")
	name := p.text(extends, plainText)
	if name == "" {
		return root, nil
	}
	basePath := resolve(filepath.Dir(path), name)
	extending = append(extending, path)
	if slices.Contains(extending, basePath) || len(extending) > maxDepth {
		return nil, extends.errorf("extends leads back to this file, or through more than %d files", maxDepth)
	}
	base, err := p.readFile(basePath, extending)
	if err != nil {
		return nil, fileError(extends, err)
	}
	return p.merge(base, root), nil
}

// anchor makes a process of a file that another extends run from its own file's folder.
func anchor(process *node, dir string) {
	if process.kind != yaml.MappingNode {
		return
	}
	i := process.index("working_dir")
	if i < 0 {
		i = len(process.children)
		process.children = append(process.children, &node{position: process.position, key: "working_dir"})
	}
	if process.children[i].isNull() {
		process.children[i].kind, process.children[i].text = yaml.ScalarNode, "."
	}
	process.children[i].base = dir
}

// readShared reads the keys at the top of the file that apply to every process.
func (p *project) readShared(root *node) {
	p.allow(root, projectKeys+ignoredProjectKeys)
	p.globalVars = p.values(root.get("vars"))
	p.vars = p.globalVars
	p.global = p.environment(root.get("environment"), plainText)

	shell := root.get("shell")
	p.allow(shell, "shell_command shell_argument elevated_shell_command elevated_shell_argument")
	usual := cmp.Or(p.overrides.get("COMPOSE_SHELL"), p.caller.get("COMPOSE_SHELL"), composeShell)
	p.shell = cmp.Or(p.text(shell.get("shell_command"), plainText), usual)
	p.shellArgument = cmp.Or(p.text(shell.get("shell_argument"), plainText), composeShellArgument)
}

// command returns how the file's shell runs a script. The supervisor knows best how to hand a
// script to a shell in the usual way, which for cmd is not as an argument.
func (p *project) command(script, dir string) Command {
	if p.shellArgument == composeShellArgument || p.shellArgument == "-c" || p.shellArgument == "/c" {
		return Command{Script: script, Shell: p.shell, Dir: dir}
	}
	return Command{Argv: []string{p.shell, p.shellArgument, script}, Dir: dir}
}

// readProcesses returns an entry for each replica of each process.
func (p *project) readProcesses(processes *node) []*entry {
	var entries []*entry
	for i, written := range p.children(processes, yaml.MappingNode) {
		process := p.inherit(processes, written, nil)
		replicas := max(1, p.number(process.get("replicas"), maxServices))
		if i == maxServices || len(entries)+replicas > maxServices {
			p.fail(written, "a stack may have at most %d services, counting replicas", maxServices)
			break
		}
		for replica := range replicas {
			if e := p.readProcess(process, replica, replicas); e != nil {
				entries = append(entries, e)
			}
		}
	}
	return entries
}

// inherit lays a process over the one that it extends. heirs are those that led to it.
func (p *project) inherit(processes, process *node, heirs []string) *node {
	extends := process.get("extends")
	name := p.text(extends, plainText)
	if name == "" {
		return process
	}
	heirs = append(heirs, process.key)
	switch {
	case processes.get(name) == nil:
		p.fail(extends, "%q extends %q, which is not a process", process.key, extends.text)
	case slices.Contains(heirs, name):
		p.fail(extends, "processes extend each other in a cycle: %s → %s", strings.Join(heirs, " → "), name)
	case len(heirs) > maxDepth:
		p.fail(extends, "extends leads through more than %d processes", maxDepth)
	default:
		return p.merge(p.inherit(processes, processes.get(name), heirs), process)
	}
	return process
}
