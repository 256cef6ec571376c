package replmcp

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
)

const (
	// briefWait is the wait of a call that asks for none. It shows whether a line has
	// started a command.
	briefWait = 200 * time.Millisecond
	// abandonPatience is how long Ctrl-C may take to bring a new prompt.
	abandonPatience = 5 * time.Second
	abandonPoll     = 10 * time.Millisecond

	ctrlC = "\x03"
)

// An entry is one input for a session.
type entry struct {
	text string
	// newline presses Enter after the text.
	newline bool
	// wait is how long to wait for a prompt, or 0 if the caller has not asked to.
	wait time.Duration
}

// An outcome is what has come of an entry.
type outcome struct {
	reply api.Reply
	// info is the session after the reply.
	info api.Session
	// broken means that a typed line had a syntax error, which ends any open block.
	broken bool
}

// enter gives a session its input.
func (t *toolset) enter(ctx context.Context, s *replSession, in entry) (outcome, error) {
	info, err := t.live(ctx, s)
	if err != nil {
		return outcome{}, err
	}
	o, err := t.deliver(ctx, s, info, in)
	if in.text != "" || in.newline {
		_, ended := in.code()
		t.locked(func() { s.midLine = !ended && in.text != ctrlC })
	}
	if err != nil || o.reply.State != api.Input || o.info.AtPrompt || o.info.Unfinished || in.wait == 0 || o.reply.Hidden {
		return o, err
	}
	return t.adoptPrompt(ctx, s, o)
}

// deliver types the input, so that the REPL itself decides where a block ends. Only whole
// code at a hook's empty prompt is evaluated in one piece.
func (t *toolset) deliver(ctx context.Context, s *replSession, info api.Session, in entry) (outcome, error) {
	wait := cmp.Or(in.wait, briefWait)
	code, ended := in.code()
	switch {
	case in.text == "" && !in.newline:
		reply, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: s.id}, Waiting: api.Waiting{Wait: wait}}, nil)
		if err == nil {
			info, err = t.Describe(ctx, s.id)
		}
		return outcome{reply: reply, info: info}, err
	case in.text == ctrlC && info.Unfinished:
		reply, err := t.abandon(ctx, s)
		if err != nil {
			return outcome{}, err
		}
		return t.observe(ctx, s, info, reply)
	case !ended || hasControlKey(code) || (!info.AtPrompt && !info.Unfinished):
		return t.press(ctx, s, info, in, wait)
	}

	lang, lines := s.language(info), strings.Split(code, "\n")
	var mayBeOpen bool
	t.locked(func() { mayBeOpen = s.mayBeOpen })
	continues := info.Unfinished || mayBeOpen || strings.TrimSpace(code) == ""
	if isNested(info) {
		// Whole Python code needs an empty line to end its last block.
		if !continues && len(lines) > 1 && lang.header != "" && isIndented(lastLine(code)) && lang.isWhole(ctx, code) {
			lines = append(lines, "")
		}
		return t.typeLines(ctx, s, info, lines, wait)
	}
	suitsTyping := len(lines) == 1 && (in.wait == 0 || !lang.typesBadly(code))
	if continues || suitsTyping || !lang.isWhole(ctx, code) {
		return t.typeLines(ctx, s, info, lines, wait)
	}
	t.locked(func() { s.afterHeader = lang.endsInBlock(code) })
	return t.evaluate(ctx, s, info, api.EvalRequest{Waiting: api.Waiting{Wait: wait}, Code: code})
}

// isNested reports whether the session's prompt is that of a REPL which a command has started.
// Such a REPL has no hook.
func isNested(info api.Session) bool { return info.State != api.Idle }

// language is that of the prompt at which the session waits.
func (s *replSession) language(info api.Session) language {
	if isNested(info) {
		return languageOf(s.config.Type)
	}
	return languageOf(info.Preset)
}

// press types the input's keys as they are.
func (t *toolset) press(ctx context.Context, s *replSession, before api.Session, in entry, wait time.Duration) (outcome, error) {
	reply, err := t.Send(ctx, api.SendRequest{Target: api.Target{ID: s.id}, Waiting: api.Waiting{Wait: wait}, Text: []byte(in.text), Enter: in.newline}, nil)
	if err != nil {
		return outcome{}, err
	}
	return t.observe(ctx, s, before, reply)
}

// evaluate runs code with no time limit.
func (t *toolset) evaluate(ctx context.Context, s *replSession, before api.Session, request api.EvalRequest) (outcome, error) {
	request.Session, request.Timeout = s.id, new(time.Duration)
	reply, err := t.Eval(ctx, request, nil)
	if err != nil {
		return outcome{}, err
	}
	return t.observe(ctx, s, before, reply)
}

// observe looks at a session that has taken input, and notes whether a block may be open
// which the daemon does not tell of.
func (t *toolset) observe(ctx context.Context, s *replSession, before api.Session, reply api.Reply) (outcome, error) {
	mayBeOpen := before.State == api.Running && !before.AtPrompt && reply.State == api.Running
	if !t.daemonFollowsBlocks(ctx) {
		mayBeOpen = !before.AtPrompt || reply.State != api.Done
	}
	t.locked(func() { s.mayBeOpen = mayBeOpen })
	info, err := t.Describe(ctx, s.id)
	return outcome{reply: reply, info: info}, err
}

// daemonFollowsBlocks reports whether the daemon can leave a block open, and tells when one is.
func (t *toolset) daemonFollowsBlocks(ctx context.Context) bool {
	return t.daemonHas(ctx, api.FeatureLeaveOpen)
}

func (t *toolset) daemonHas(ctx context.Context, feature string) bool {
	daemon, err := t.Daemon(ctx)
	return err == nil && daemon.Has(feature)
}

// code returns the text without its last Enter, and whether it has one.
func (in entry) code() (code string, ended bool) {
	code = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(in.text)
	if in.newline {
		return code, true
	}
	return strings.CutSuffix(code, "\n")
}

func hasControlKey(input string) bool {
	return strings.ContainsFunc(input, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\r\n", r) })
}

// abandon drops a half-sent block with Ctrl-C. It waits for the new prompt, because a line
// that arrives while the REPL takes the interrupt can be lost.
func (t *toolset) abandon(ctx context.Context, s *replSession) (api.Reply, error) {
	reply, err := t.Send(ctx, api.SendRequest{Target: api.Target{ID: s.id}, Text: []byte(ctrlC)}, nil)
	for deadline := time.Now().Add(abandonPatience); err == nil && time.Now().Before(deadline); time.Sleep(abandonPoll) {
		var info api.Session
		info, err = t.Describe(ctx, s.id)
		// A line editor that empties its line in place leaves no prompt in the log.
		waits := info.AtPrompt || time.Since(info.Active) > time.Second
		if !info.Live || (waits && !info.Unfinished) {
			return t.Read(ctx, api.ReadRequest{Target: api.Target{ID: s.id}}, nil)
		}
	}
	return reply, err
}

// adoptPrompt teaches the session the line at which it waits, if that ends as the prompts of
// shells do. repl-mcp takes any such line for a prompt.
func (t *toolset) adoptPrompt(ctx context.Context, s *replSession, o outcome) (outcome, error) {
	line := lastLine(o.reply.Output)
	if end := strings.TrimSpace(line); end != ">" && strings.TrimRight(end, "$#%") == end {
		return o, nil
	}
	_, err := t.Manage(ctx, api.ManageRequest{Target: api.Target{ID: s.id}, Action: "prompt", Value: "^" + regexp.QuoteMeta(line)}, nil)
	if err == nil {
		o.info, err = t.Describe(ctx, s.id)
	}
	return o, err
}
