package plan

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const everyKey = `version: "0.5"
log_level: debug
x-unused: ${BROKEN
processes:
  api:
    description: ignored
    log_location: {{.IGNORED}}
    entrypoint: [serve, 80, "a b"]
    working_dir: web
    namespace: front
    is_interactive: yes
    is_daemon: true
    success_exit_codes: [130, 143]
    depends_on:
      db: {condition: process_log_ready}
    readiness_probe:
      http_get: {port: 80${N}, headers: {X-Key: k}}
    liveness_probe:
      exec: {command: ping}
      initial_delay_seconds: 1
      period_seconds: ${N}
      timeout_seconds: 3
      failure_threshold: 4
    availability: {restart: on_failure, backoff_seconds: 5, max_restarts: 6, exit_on_end: true, exit_on_skipped: true}
    shutdown: {command: halt, signal: 2, parent_only: true}
  db:
    command: store
    ready_log_line: up (.*
    availability: {restart: exit_on_failure}
`

func TestEveryKey(t *testing.T) {
	p := files{composeFile: everyKey}.load(t, "N=2")
	dir := filepath.Dir(p.File)
	web := filepath.Join(dir, "web")
	want := []Service{{
		Name: "db", Group: "db", Namespaces: []string{"default"},
		Command:      Command{Script: "store", Shell: composeShell, Dir: dir},
		Env:          []string{"PC_PROC_NAME=db", "PC_REPLICA_NUM=0"},
		ReadyLine:    "up (.*",
		Availability: Availability{Backoff: time.Second, ExitOnFailure: true},
	}, {
		Name: "api", Group: "api", Namespaces: []string{"front"},
		Command:  Command{Argv: []string{"serve", "80", "a b"}, Shell: composeShell, Dir: web},
		Env:      []string{"PC_PROC_NAME=api", "PC_REPLICA_NUM=0"},
		Terminal: true, Daemon: true, SuccessCodes: []int{130, 143},
		DependsOn: []Dependency{{"db", LogReady}},
		Readiness: &Probe{
			HTTP:   &HTTPGet{URL: "http://127.0.0.1:802/", Headers: map[string]string{"X-Key": "k"}, Status: 200},
			Period: 10 * time.Second, Timeout: time.Second, FailureThreshold: 3,
		},
		Liveness: &Probe{
			Exec:         &Command{Script: "ping", Shell: composeShell, Dir: web},
			InitialDelay: time.Second, Period: 2 * time.Second, Timeout: 3 * time.Second, FailureThreshold: 4,
		},
		Availability: Availability{Restart: OnFailure, Backoff: 5 * time.Second, MaxRestarts: 6, ExitOnEnd: true, ExitOnSkipped: true},
		Shutdown:     Shutdown{Command: &Command{Script: "halt", Shell: composeShell, Dir: web}, Signal: 2, ParentOnly: true, Timeout: 10 * time.Second},
	}}
	for i := range p.Services {
		p.Services[i].Digest = ""
	}
	equal(t, "services", p.Services, want)
}

func TestExpansionAndTemplates(t *testing.T) {
	t.Setenv("DAEMONS", "must not be seen")
	for command, want := range map[string]string{
		`a ${WHO} ${BOTH} ${NONE}${DAEMONS}.`:         "a me file .",
		`a $$WHO $${WHO} $WHO $1 $(b) $`:              "a $WHO ${WHO} $WHO $1 $(b) $",
		`${NONE:-a: b #c} ${NONE:-${WHO}}`:            "a: b #c me",
		`${WHO^^} ${WHO/m/w} ${WHO%e} ${#WHO}`:        "ME we m 2",
		`a ${WHO:?} ${WHO:+yes}${NONE:+no}`:           "a me yes",
		`a ${ODD}`:                                    "a \"x\": #y\n{{.N}} ${WHO}",
		`sed 's/\\/\//'`:                              `sed 's/\\/\//'`,
		`a {{.N}} {{.S}} {{.M.k}}`:                    "a 2 own v",
		`a {{if .OFF}}on{{else}}off{{end}}`:           "a off",
		`a {{or "${NONE}" .UNSET .S}}`:                "a own",
		`a {{printf "%02d" .PC_REPLICA_NUM}}`:         "a 00",
		`a {{ "{{.State}}" }}`:                        "a {{.State}}",
		"a {{.N}}\n    is_template_disabled: true":    "a {{.N}}",
		"a $$ ${WHO} ${\ndisable_env_expansion: true": "a $$ ${WHO} ${",
	} {
		p := files{
			".env":      "BOTH=file",
			composeFile: "vars: {N: 2, S: top, OFF: false, M: {k: v}}\nprocesses:\n  a:\n    vars: {S: own}\n    command: " + command,
		}.load(t, "WHO=me", "BOTH=caller", "ODD=\"x\": #y\n{{.N}} ${WHO}")
		equal(t, command, p.Services[0].Command.Script, want)
	}
}

func TestPrecedenceOfVariables(t *testing.T) {
	dir := files{
		".env":        "A=dotenv\nB=dotenv\nC=dotenv\nD=dotenv",
		"sub/own.env": "E=file\nF=file",
		composeFile: `environment: [D=global, E=global]
processes:
  a: {command: x, working_dir: sub, env_file: own.env, environment: [F=own=1, G=$A:$NONE]}
  b: {command: x, is_dotenv_disabled: true}`,
	}.write(t)
	p := mustLoad(t, Source{Dir: dir, Env: []string{"B=caller"}, Overrides: map[string]string{"C": "call"}})
	equal(t, "a", strings.Join(p.Services[0].Env, " "), "A=dotenv C=call D=global E=file F=own=1 G=dotenv:$NONE PC_PROC_NAME=a PC_REPLICA_NUM=0")
	equal(t, "b", strings.Join(p.Services[1].Env, " "), "C=call D=global E=global PC_PROC_NAME=b PC_REPLICA_NUM=0")
}

func TestShell(t *testing.T) {
	const process = "\nprocesses: {a: {command: x}}"
	equal(t, "argv", files{composeFile: "shell: {shell_command: python3, shell_argument: -m}" + process}.load(t).Services[0].Command.Argv, []string{"python3", "-m", "x"})
	equal(t, "COMPOSE_SHELL", files{composeFile: process}.load(t, "COMPOSE_SHELL=zsh").Services[0].Command.Shell, "zsh")
}

func TestReplicas(t *testing.T) {
	p := files{composeFile: `processes:
  w: {command: "x {{.PC_REPLICA_NUM}}", replicas: 2, readiness_probe: {http_get: {host: "::1", port: "90{{.PC_REPLICA_NUM}}", path: up}}}
  a: {command: x, depends_on: {w-0: , w: {condition: process_healthy}}}
  ten: {command: x, replicas: 10}`}.load(t)
	equal(t, "names", names(p.Services[:5]), "w-0 w-1 a ten-00 ten-01")
	equal(t, "script", p.Services[1].Command.Script, "x 1")
	equal(t, "URL", p.Services[1].Readiness.HTTP.URL, "http://[::1]:901/up")
	equal(t, "env", p.Services[1].Env, []string{"PC_PROC_NAME=w", "PC_REPLICA_NUM=1"})
	equal(t, "dependencies", p.Services[2].DependsOn, []Dependency{{"w-0", Started}, {"w-1", Healthy}})
}

func TestMerging(t *testing.T) {
	p := files{
		"base/common.yaml": "processes: {db: {command: x}, cache: {command: x, working_dir: data}}",
		composeFile: `extends: base/common.yaml
x-one: &one {command: first, is_tty: true}
x-two: &two {command: second, is_daemon: true, is_tty: false}
processes:
  a: {entrypoint: [run], environment: [A=1, B=1], namespace: [n], disabled: true, depends_on: {db: }, availability: {restart: always}}
  b: {<<: [*one, *two], is_daemon: false}
  c: {extends: b, command: third, is_disabled: "true", disabled: false}`,
		"process-compose.override.yaml": `processes:
  b:
  a: {entrypoint: [-v], environment: [B=x=y], namespace: [m], disabled: false, depends_on: {cache: }, availability: {max_restarts: 2}}`,
	}.load(t)
	equal(t, "names", names(p.Services), "db cache a b c")
	dir, a, b, c := filepath.Dir(p.File), p.Services[2], p.Services[3], p.Services[4]
	equal(t, "extended file's folder", p.Services[0].Command.Dir, filepath.Join(dir, "base"))
	equal(t, "extended file's working_dir", p.Services[1].Command.Dir, filepath.Join(dir, "base", "data"))
	equal(t, "a", fmt.Sprint(a.Command.Argv, a.Env[:2], a.Namespaces, a.Disabled, len(a.DependsOn)), "[run -v] [A=1 B=x=y] [m] false 2")
	equal(t, "availability", a.Availability, Availability{Restart: Always, Backoff: time.Second, MaxRestarts: 2})
	equal(t, "b", []any{b.Command.Script, b.Terminal, b.Daemon}, []any{"first", true, false})
	equal(t, "c", []any{c.Command.Script, c.Terminal, c.Disabled}, []any{"third", true, true})
}

func TestWrongProcesses(t *testing.T) {
	for line, want := range map[string]string{
		`schedule: {cron: x}`:                                    `key "schedule"`,
		`shutdown: {send_keys: q}`:                               "send_keys needs a terminal",
		`is_elevated: true`:                                      `key "is_elevated"`,
		`command: again`:                                         `"command" is already on line 4`,
		`replicas: ${SECRET}`:                                    "replicas must be a whole number",
		`replicas: 1.5`:                                          "replicas must be a whole number",
		`success_exit_codes: [256]`:                              "from 0 to 255",
		`is_tty: ${SECRET}`:                                      "true or false",
		`availability: {restart: ${SECRET}}`:                     "restart must be one of",
		`environment: {A: b}`:                                    "environment must be a list",
		`environment: [${SECRET}]`:                               "NAME=VALUE",
		`env_file: ${SECRET}`:                                    "cannot read ${SECRET}",
		`depends_on: [b]`:                                        "depends_on must be a mapping",
		`depends_on: {nope: }`:                                   `depends on "nope"`,
		`depends_on: {b: {condition: process_healthy}}`:          "has no probe",
		`depends_on: {b: {condition: process_log_ready}}`:        "has no ready_log_line",
		`depends_on: {b: {condition: process_completed}}`:        "always restarts",
		`readiness_probe: {period_seconds: 1}`:                   "exactly one of",
		`readiness_probe: {http_get: {port: ${SECRET}}}`:         "port must be",
		`readiness_probe: {http_get: {port: ${NONE}}}`:           "port is empty",
		`readiness_probe: {http_get: {host: "${SECRET}/x"}}`:     "does not make a URL",
		`working_dir: "${SECRET} {{.NONE}}"`:                     "not in vars",
		`working_dir: "{{${SECRET}}}"`:                           "not a valid template",
		`working_dir: "{{range 9999999999}}{{end}}"`:             "may use only",
		`working_dir: {{.X}}`:                                    "between quotes",
		`working_dir: ${SECRET:2:-9}`:                            "malformed",
		`working_dir: ${NONE:?}`:                                 "NONE is required",
		`working_dir: !path here`:                                "YAML tag",
		`shutdown: {command: "halt {{.PC_REPLICA_NUM}}"}`:        "does not fill in",
		`extends: nope`:                                          `extends "nope"`,
		`extends: a`:                                             "cycle: a → a",
		"ready_log_line: x\n    readiness_probe: {http_get: {}}": "keep one",
	} {
		t.Run(line, func(t *testing.T) {
			text := "processes:\n  b: {command: x, availability: {restart: always}}\n  a:\n    command: x\n    " + line
			files{composeFile: text}.refused(t, composeFile+":5:", want)
		})
	}
}

func TestWrongComposeFiles(t *testing.T) {
	laughs := "x-0: &a0 [x, x]\n"
	for i := range 30 {
		laughs += fmt.Sprintf("x-%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	const fine = "processes: {a: {command: x}}\n"
	for text, want := range map[string]string{
		"":               ":1: there are no services",
		fine + "x-a: *b": ":2: *b has no &b",
		"processes: {a: {command: npm\u00a0start}}":      ":1: the command has a no-break space",
		"processes: {a: {command: '${A//a/${A//a/b}}'}}": "cannot hold another",
		"- a":                            ":1: the file must be a mapping",
		"a: b\n c: d: e":                 ":2: not valid YAML",
		fine + "env_cmds: {A: b}":        `:2: the key "env_cmds"`,
		fine + "---\n" + fine:            ":3: a second YAML document",
		fine + "extends: " + composeFile: ":2: extends leads back",
		"processes:\n  a:\n":             `:2: "a" has nothing to run`,
		"processes: {a: {command: x, replicas: 2}, a-1: {command: x}}":                                                                        `two services would be called "a-1"`,
		"processes: {a: {command: x, replicas: 500}, b: {command: x}}":                                                                        "at most 500 services",
		"processes: {a: {command: x, depends_on: {hen: }},\n hen: {command: x, depends_on: {egg: }}, egg: {command: x, depends_on: {hen: }}}": ":2: services depend on each other in a cycle: hen → egg → hen",
		"is_strict: true\nprocesses: {a: {command: x, depends_on: {b: }}, b: {command: x, disabled: true}}":                                   "is disabled",
		laughs:         "each use of an alias",
		"x-a: &a [*a]": "each use of an alias",
		"processes: {a: {replicas: 500, command: " + strings.Repeat("x", 200_000) + "}}": "more than 32 MiB",
	} {
		files{composeFile: text}.refused(t, want)
	}
	files{composeFile: fine, "process-compose.override.yaml": "processes:\n  a: {watch: {}, colour: red}"}.
		refused(t, `override.yaml:2: the key "watch"`, `override.yaml:2: the key "colour"`)
}
