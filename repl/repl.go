// Package repl evaluates code in a session, and knows when it has finished.
//
// Start starts a REPL from a preset, and Run evaluates code in one call. Eval starts
// code and returns it as a supervisor.Command, to wait for and read like any other.
//
// With a hook, the code goes to a private file (files.go), a short trigger is typed
// (trigger.go), and the hook prints marks around the output. The state machine that
// reads those is package conversation, and process.go connects it to the session.
// Without a hook, the code is typed line by line and a prompt shows the end
// (hookless.go).
//
// The locks are taken in this order: REPL.turn, process.mu, and then the session's.
// REPL.mu and hookFiles.mu are held alone, or with REPL.turn.
package repl

import (
	"cmp"
	"os"
	"strings"
	"sync"

	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl/internal/conversation"
	"github.com/paddock/paddock/supervisor"
)

// Options say what REPL to start. The fields mean what they do in supervisor.Spec, so
// an empty Dir is the current directory.
type Options struct {
	Preset          *presets.Preset
	Name, Workspace string
	Dir             string
	Env             []string
	Owner           string
	Transient       bool
	// Environment is activated as Activate does. If it is "", the first of the
	// preset's Environments that Dir or the Workspace has is.
	Environment string
	// Attributes and Variables are as in supervisor.Spec.
	Attributes platform.Attributes
	Variables  []string
	// CacheDir is a folder in which each hook gets one of its own, to keep what it has
	// compiled for later starts. If it is "", hooks compile at every start.
	CacheDir string
}

// A REPL evaluates code in one session. Its methods may be called from any
// goroutine.
type REPL struct {
	session *supervisor.Session
	turn    chan struct{} // held by the Eval that goes next; waiters queue in order

	banners bannerSearch

	mu      sync.Mutex
	options Options
	process *process // nil in a session that Paddock did not start as a REPL
	prompts prompts
	line    conversation.Line // what somebody has typed at a prompt without a hook
	ahead   conversation.Line // what they have typed while the last command there ran
	guessed *guessedCommand   // the latest command whose end only a prompt shows
}

// Start starts a REPL as a new session. It does not wait for the first prompt.
func Start(sup *supervisor.Supervisor, options Options) (*REPL, error) {
	r := Attach(nil)
	err := r.launch(options, "", func(spec supervisor.Spec) error {
		_, err := sup.Start(spec)
		return err
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Attach returns a REPL for a session that exists: a program on a terminal, at
// whose prompts Eval can work, or an ended REPL to Restart.
func Attach(session *supervisor.Session) *REPL {
	return &REPL{session: session, turn: make(chan struct{}, 1)}
}

// Session is the REPL's session.
func (r *REPL) Session() *supervisor.Session { return r.session }

// Preset is the preset that the REPL was last started with, or nil.
func (r *REPL) Preset() *presets.Preset {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.options.Preset
}

// Hooked reports whether the REPL itself tells when its code has ended.
func (r *REPL) Hooked() bool {
	p := r.current()
	return p != nil && p.hooked()
}

// Dir is the working directory that the hook last reported, or else the one that
// the session started in.
func (r *REPL) Dir() string {
	if p := r.current(); p != nil {
		return p.workingDir()
	}
	return r.session.Info().Dir
}

// Restart ends the REPL's tree, if it has one, and starts another under the same id.
func (r *REPL) Restart(options Options) error { return r.launch(options, "", r.session.Restart) }

// Reset is Restart with the options that the REPL has.
func (r *REPL) Reset() error { return r.ResetWith(nil) }

// ResetWith is Reset with other attributes, unless they are nil.
func (r *REPL) ResetWith(attributes platform.Attributes) error {
	return r.ResetWithVariables(attributes, nil)
}

// ResetWithVariables is ResetWith that also sets variables, each NAME=VALUE, from now on.
func (r *REPL) ResetWithVariables(attributes platform.Attributes, variables []string) error {
	options, err := r.currentOptions()
	if err != nil {
		return err
	}
	if attributes != nil {
		options.Attributes = attributes
	}
	options.Env, options.Variables = platform.MergeEnv(options.Env, variables...), platform.MergeEnv(options.Variables, variables...)
	return r.Restart(options)
}

// Conflict returns an error unless the live REPL is as these ask. Each may be
// empty. Dir is absolute, variables are NAME=VALUE, and environment is named as
// seen from base.
func (r *REPL) Conflict(dir string, variables []string, environment, base string) error {
	r.mu.Lock()
	options := r.options
	r.mu.Unlock()
	info := r.session.Info()
	refuse := func(what, way string) error {
		return problem.Errorf("session %s is already running with %s: %s, or use another session", r.id(), what, way)
	}
	if now := r.Dir(); dir != "" && !sameDir(dir, now) {
		return refuse("cwd "+r.session.Conceal(now), "change directory in the code")
	}
	for _, variable := range variables {
		if name, value, _ := strings.Cut(variable, "="); platform.Getenv(options.Env, name) != value {
			return refuse("another env value for "+name, "set it in the code")
		}
	}
	if environment != "" {
		e, err := findEnvironment(environment, options.Env, base, "any")
		if err != nil {
			return err
		}
		if !sameDir(e.path, info.Environment) {
			return refuse("environment "+cmp.Or(info.Environment, "none"), "switch with manage action=activate")
		}
	}
	return nil
}

func (r *REPL) currentOptions() (Options, error) {
	r.mu.Lock()
	options := r.options
	r.mu.Unlock()
	if options.Preset == nil {
		return options, problem.Errorf("session %s was not started from a preset: stop it and run it again", r.id())
	}
	options.Transient = r.session.Info().Transient
	return options, nil
}

func (r *REPL) current() *process {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.process
}

// id is the session's id, as an argument of problem.Errorf.
func (r *REPL) id() problem.Session { return problem.Session(r.session.ID()) }

// sameDir sees through links, since a hook may report either name.
func sameDir(a, b string) bool {
	if a == b {
		return true
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
