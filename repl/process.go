package repl

import (
	"cmp"
	"log"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl/internal/conversation"
	"github.com/paddock/paddock/supervisor"
)

// A process is one start of a REPL. A restart makes a new one, so that nothing
// late from the old tree can touch it.
//
// It is the session's supervisor.Driver. With a hook, it passes each event to its
// conversation, and carries out the actions that come back.
type process struct {
	repl    *REPL
	preset  *presets.Preset
	session *supervisor.Session
	files   hookFiles
	cache   string // is the hook's folder in Options.CacheDir, or ""
	startUp *supervisor.Command
	ready   chan struct{} // closed when the set-up is over
	failure error         // why the start or the set-up failed; set before ready is closed
	gone    atomic.Bool   // its tree has ended
	// bare is why this process was started without the user's start-up files, or "".
	bare string
	// startUpError tells of a start-up file that failed, or is "". It is final once ready is closed.
	startUpError string
	warned       atomic.Bool // a command has carried one of these two as its warning
	// startUpFiles are those that exist, if the REPL could be started without them.
	startUpFiles []string
	// picture names a file that the hook has just announced. Only calls of output use it.
	picture *string

	// mu is on the output path, so nothing that holds it may wait or touch a file.
	mu           sync.Mutex
	conversation *conversation.Conversation // nil without a hook, and until the start
	trigger      string
	changed      chan struct{} // closed and replaced when the conversation's state changes
	timer        *time.Timer   // for the conversation's Deadline
	deadline     time.Time
	command      *supervisor.Command // running now, typed or evaluated
	evaluation   *evaluation         // from its trigger until its code ends
	expired      *supervisor.Command // code that has run out of time, until expire finishes it
	late         latePictures        // of the expired code
	answers      int64               // how many queries the terminal had answered when command began
	dir          workingDir
	reported     bool // a fault of the hook has been logged, and one is enough
}

func newProcess(r *REPL, preset *presets.Preset, bare string) *process {
	return &process{repl: r, preset: preset, bare: bare, ready: make(chan struct{}), changed: make(chan struct{})}
}

func (p *process) hooked() bool { return p.preset.Trigger != "" }

// handleLocked passes one event to the conversation, and carries out what follows from it.
func (p *process) handleLocked(event func(now time.Time) error) error {
	before := p.conversation.State()
	err := event(time.Now())
	actions := p.conversation.TakeActions()
	for _, action := range actions {
		p.performLocked(action)
	}
	if deadline := p.conversation.Deadline(); !deadline.IsZero() && !deadline.Equal(p.deadline) {
		p.setTimerLocked(deadline)
	}
	// A whole command can pass in one event, and leave the state as it was.
	if p.conversation.State() != before || (before.AwaitsCode() && len(actions) > 0) {
		close(p.changed)
		p.changed = make(chan struct{})
	}
	return err
}

// handle is handleLocked for an event that is possible in every state.
func (p *process) handle(event func(now time.Time)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.handleLocked(func(now time.Time) error {
		event(now)
		return nil
	})
}

// setTimerLocked never has to stop the timer, since a Tick that is not due does nothing.
func (p *process) setTimerLocked(deadline time.Time) {
	p.deadline = deadline
	if p.timer == nil {
		p.timer = time.AfterFunc(time.Until(deadline), func() { p.handle(p.conversation.Tick) })
	} else {
		p.timer.Reset(time.Until(deadline))
	}
}

func (p *process) performLocked(action conversation.Action) {
	switch action.Kind {
	case conversation.Print:
		p.session.Print(supervisor.ToLog|supervisor.ToScreen, action.Data)
	case conversation.Log:
		p.session.Print(supervisor.ToLog, action.Data)
	case conversation.Show:
		p.session.Print(supervisor.ToScreen, action.Data)
	case conversation.Hide:
		p.session.Print(supervisor.ToTerminal, action.Data)
	case conversation.BeginTyped:
		p.beginLocked(action.Text, true)
	case conversation.BeginCode:
		p.beginCodeLocked(p.evaluation)
	case conversation.Finish:
		p.finishLocked(action.End)
	case conversation.Refuse:
		p.startUp.Finish(supervisor.Status{State: supervisor.Done, Warning: cmp.Or(action.Text, "the hook cannot work after it")})
	case conversation.Warn:
		p.startUpError = "a start-up file stopped early: " + action.Text
	case conversation.Picture:
		p.picture = new(action.Text)
	case conversation.Report:
		if !p.reported {
			p.reported = true
			go log.Printf("session %s, preset %s: %s", p.session.ID(), p.preset.Name, action.Text)
		}
	}
}

func (p *process) beginLocked(text string, typed bool) {
	p.command, p.answers = p.session.Begin(text, typed), p.session.Answers()
}

func (p *process) beginCodeLocked(e *evaluation) {
	e.started = true
	if e.hidden {
		return
	}
	p.beginLocked(e.request.text(), false)
	e.command = p.command
	if e.request.Timeout > 0 {
		e.timeout = time.AfterFunc(e.request.Timeout, func() { p.expire(e) })
	}
}

func (p *process) finishLocked(end conversation.End) {
	command := p.command
	p.command = nil
	if p.session.Answers() != p.answers {
		p.answers = p.session.Answers()
		p.conversation.Answered()
	}
	status := supervisor.Status{State: supervisor.Done, Guessed: end.Guessed, Exit: end.Exit}
	if p.dir.moveTo(end.Dir) {
		status.Dir = end.Dir
	}
	if e := p.evaluation; e != nil && e.started {
		p.evaluation = nil
		if e.withdrawn || end.Unannounced {
			status.Exit, status.Guessed, status.Warning = nil, true, uncertainRun
		}
		e.exit, e.dir = status.Exit, status.Dir
		if e.hidden || command == p.expired {
			return // expire finishes the expired command, once nothing of it goes on.
		}
		e.release()
		status.Warning = cmp.Or(status.Warning, p.takeWarning())
	}
	command.Finish(status)
}

// output is supervisor.Driver.Output.
func (p *process) output(data []byte) {
	if !p.hooked() {
		p.session.Print(supervisor.ToLog|supervisor.ToScreen, data)
		return
	}
	for len(data) > 0 {
		p.handle(func(now time.Time) { data = p.conversation.Output(now, data) })
		if name := p.picture; name != nil {
			p.picture = nil
			p.showPicture(*name)
		}
	}
}

// typed is supervisor.Driver.Typed.
func (p *process) typed(keys []byte, secret bool) {
	if p.hooked() {
		p.handle(func(now time.Time) { p.conversation.Typed(now, keys, secret) })
	} else {
		p.repl.watchTyped(keys, secret)
	}
}

// asking is supervisor.Driver.Asking. A hook speaks for its own process alone.
func (p *process) asking(pid int) (asking, hidden, known bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conversation == nil {
		return false, false, false
	}
	question, running := p.conversation.Question()
	own := pid != 0 && pid == p.conversation.PID()
	switch {
	case !running || (pid != 0 && !own):
		return false, false, false
	case question == conversation.Unsaid:
		return true, false, own && p.preset.ReadsOnDemand
	case question == conversation.NotAsking:
		return false, false, own
	}
	return true, question == conversation.AskingHidden, true
}

// ended is supervisor.Driver.Ended.
func (p *process) ended() {
	p.gone.Store(true)
	defer p.files.remove()
	if p.conversation == nil {
		return
	}
	p.handle(p.conversation.Exited)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	if e := p.evaluation; e != nil && (e.command == nil || e.command != p.expired) {
		e.release()
	}
}

func (p *process) unfinished() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.conversation != nil && p.conversation.Unfinished()
}

func (p *process) workingDir() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.dir.path
}

// A workingDir is where a REPL is, as far as its hook has said.
type workingDir struct {
	path string
	// resolved is the starting directory without links, which a hook may report in
	// place of the name that it was given.
	resolved string
}

func newWorkingDir(path string) workingDir {
	resolved, _ := filepath.EvalSymlinks(path) // A missing directory fails the start itself.
	return workingDir{path: path, resolved: resolved}
}

// moveTo reports whether path is another directory, without looking at the disk.
func (d *workingDir) moveTo(path string) bool {
	if path == "" || path == d.path {
		return false
	}
	for _, name := range []string{d.path, d.resolved} {
		if relative, _ := filepath.Rel(name, path); relative == "." { // Rel ignores case where the OS does.
			return false
		}
	}
	*d = workingDir{path: path}
	return true
}
