package repl

import (
	"cmp"
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/repl/internal/conversation"
	"github.com/paddock/paddock/supervisor"
)

// launch makes a new process of the REPL, and has start run it as a new or an
// existing session. If that fails, the REPL keeps the options that it had. Bare, if not
// "", is the reason to leave out the user's start-up files.
func (r *REPL) launch(options Options, bare string, start func(supervisor.Spec) error) error {
	if options.Preset == nil {
		return errNoPreset
	}
	p := newProcess(r, options.Preset, bare)
	if err := p.start(options, start); err != nil {
		return problem.Errorf("cannot start preset %q: %w", options.Preset.Name, err)
	}
	go p.setUp()
	return nil
}

func (p *process) start(options Options, start func(supervisor.Spec) error) error {
	// A restart that is bound to fail must not cost the REPL that is there.
	plan, err := options.plan()
	if err != nil {
		return err
	}
	spec := plan.spec
	if session := p.repl.session; session != nil {
		spec.Cols, spec.Rows = session.Size()
	}
	options.Dir, options.Environment, p.dir = spec.Dir, spec.Environment, newWorkingDir(spec.Dir)
	if p.bare == "" {
		p.startUpFiles = findStartUpFiles(p.preset, spec.Env, spec.Dir)
	}

	var previous Options
	spec.Driver = &supervisor.Driver{Output: p.output, Typed: p.typed, Asking: p.asking, Ended: p.ended}
	spec.Driver.Prepare = func(s *supervisor.Session) (argv, env []string, err error) {
		p.session = s
		folder := filepath.Join(s.Folder(), supervisor.DriverFolder)
		if err := p.files.create(folder, p.preset, s.SetDriverBytes); err != nil {
			return nil, nil, err
		}
		argv, env = p.prepareHook(folder, spec.Env, plan.active.programs)
		p.cache = openCache(options.CacheDir, p.preset)
		if p.cache != "" {
			env = platform.MergeEnv(env, "PADDOCK_HOOK_CACHE="+p.cache)
		}
		previous = p.begin(options)
		return append([]string{plan.program}, argv...), env, nil
	}
	if err := start(spec); err != nil {
		p.abort(err, previous)
		return err
	}
	return nil
}

// keptVariables are put back by a hook after the start-up files, because a pager or a
// buffer would keep output from a caller who cannot see why.
var keptVariables = []string{"PAGER", "GIT_PAGER", "MANPAGER", "PYTHONUNBUFFERED"}

// prepareHook makes the conversation, and returns the arguments and the environment
// that tell the hook of it. Programs are the active environment's folders.
func (p *process) prepareHook(folder string, env, programs []string) (args, hookEnv []string) {
	opening, closing := platform.Marks(rand.Text()[:10])
	startUpFile := os.DevNull
	if p.startUpFiles != nil {
		startUpFile = p.startUpFiles[0]
	}
	expand := strings.NewReplacer("{dir}", folder, "{cwd}", p.workingDir(), "{startup}", startUpFile, "{open}", opening, "{close}", closing).Replace
	words := p.preset.Command[1:]
	if p.bare != "" {
		words = slices.Concat(p.preset.BareArgs, words)
	}
	for _, word := range words {
		args = append(args, expand(word))
	}
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(p.preset.Env)) {
		if old := platform.Getenv(env, name); old != "" && p.hooked() {
			changes = append(changes, "PADDOCK_HOOK_OLD_"+name+"="+old)
		}
		changes = append(changes, name+"="+expand(p.preset.Env[name]))
	}
	if p.hooked() {
		p.mu.Lock()
		p.trigger = expand(p.preset.Trigger)
		p.conversation = conversation.New(conversation.Options{
			Opening: opening, Closing: closing, Trigger: p.trigger, InterruptStop: p.preset.InterruptStop,
		})
		p.mu.Unlock()
		changes = append(changes, "PADDOCK_HOOK_DIR="+folder, "PADDOCK_HOOK_OPEN="+opening, "PADDOCK_HOOK_CLOSE="+closing,
			"PADDOCK_HOOK_PATH="+strings.Join(programs, string(os.PathListSeparator)), "PADDOCK_HOOK_CWD="+p.workingDir())
		if p.bare != "" {
			changes = append(changes, "PADDOCK_HOOK_BARE=1")
		}
		for _, name := range keptVariables {
			if value := cmp.Or(expand(p.preset.Env[name]), platform.Getenv(env, name)); value != "" {
				changes = append(changes, "PADDOCK_HOOK_KEEP_"+name+"="+value)
			}
		}
	}
	return args, platform.MergeEnv(env, changes...)
}

// begin makes p the REPL's process, and returns the options of the one before. The
// start-up becomes a command, so that a question from a start-up file can be seen
// and answered like any other.
func (p *process) begin(options Options) (previous Options) {
	r := p.repl
	r.mu.Lock()
	if r.session == nil {
		r.session = p.session
	}
	previous, r.options = r.options, options
	r.mu.Unlock()
	if p.bare != "" {
		p.session.Print(supervisor.ToLog|supervisor.ToScreen, []byte("[paddock: "+p.bare+"]\r\n"))
	}
	if p.hooked() {
		p.mu.Lock()
		p.beginLocked("", false)
		p.startUp = p.command
		p.mu.Unlock()
	} else {
		p.startUp = r.watch("", false).command
	}
	r.mu.Lock()
	r.process = p
	r.mu.Unlock()
	return previous
}

// abort undoes a start that failed, and tells any Eval that waits for it why.
func (p *process) abort(cause error, previous Options) {
	p.ended()
	r := p.repl
	r.mu.Lock()
	if r.process == p {
		r.options = previous
	}
	r.mu.Unlock()
	p.failure = cause
	close(p.ready)
}
