package replmcp

import (
	"cmp"
	"context"
	"errors"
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

// enter gives a session its input, and returns the reply and the session as it is then.
func (t *toolset) enter(ctx context.Context, s *replSession, in entry) (api.Reply, api.Session, error) {
	info, err := t.live(ctx, s)
	if err != nil {
		return api.Reply{}, info, err
	}
	reply, err := t.deliver(ctx, s, info, in)
	if err != nil {
		return reply, info, err
	}
	t.locked(func() { s.typedAhead = info.State == api.Running && !info.AtPrompt && reply.State == api.Running })
	info, err = t.Describe(ctx, s.id)
	if err != nil || reply.State != api.Input || info.AtPrompt || info.Unfinished || in.wait == 0 || reply.Hidden {
		return reply, info, err
	}
	return t.adoptPrompt(ctx, s, reply, info)
}

// deliver types the input, so that the REPL itself decides where a block ends. Only whole
// code at an empty prompt is evaluated in one piece.
func (t *toolset) deliver(ctx context.Context, s *replSession, info api.Session, in entry) (api.Reply, error) {
	waiting := api.Waiting{Wait: cmp.Or(in.wait, briefWait)}
	keys := api.SendRequest{Target: api.Target{ID: s.id}, Waiting: waiting, Text: []byte(in.text), Enter: in.newline}
	if in.text == "" && !in.newline {
		return t.Read(ctx, api.ReadRequest{Target: keys.Target, Waiting: waiting}, nil)
	}
	if in.text == ctrlC && info.Unfinished {
		return t.abandon(ctx, s)
	}
	var typedAhead, closedBlock bool
	t.locked(func() { typedAhead, closedBlock = s.typedAhead, s.closedBlock })
	if closedBlock && isIndented(in.text) && info.AtPrompt {
		return api.Reply{}, errors.New("the input is indented, but the block before it was whole and has run: " +
			"send a block in one input or one line at a time, or send an empty line first")
	}
	t.locked(func() { s.closedBlock = false })

	code, ended := in.code()
	// A REPL that a command has started has no hook. Eval types there too, and keeps the
	// prompts and the echo out of the reply.
	nested := info.State != api.Idle && (info.AtPrompt || info.Unfinished)
	if !ended || hasControlKey(code) || (!info.AtPrompt && !nested) {
		return t.Send(ctx, keys, nil)
	}
	lang := languageOf(info.Preset)
	if nested {
		lang = languageOf(s.config.Type)
	}
	standsAlone := !info.Unfinished && !typedAhead && strings.TrimSpace(code) != ""
	whole := standsAlone && (strings.Contains(code, "\n") || (in.wait > 0 && lang.typesBadly(code))) && lang.isWhole(ctx, code)
	if !whole && !nested {
		return t.Send(ctx, keys, nil)
	}
	t.locked(func() { s.closedBlock = whole && lang.indented && isIndented(lastLine(code)) })
	return t.Eval(ctx, api.EvalRequest{Start: api.Start{Timeout: new(time.Duration)}, Waiting: waiting, Session: s.id, Code: code, LeaveOpen: !whole}, nil)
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
func (t *toolset) adoptPrompt(ctx context.Context, s *replSession, reply api.Reply, info api.Session) (api.Reply, api.Session, error) {
	line := lastLine(reply.Output)
	if end := strings.TrimSpace(line); end != ">" && strings.TrimRight(end, "$#%") == end {
		return reply, info, nil
	}
	_, err := t.Manage(ctx, api.ManageRequest{Target: api.Target{ID: s.id}, Action: "prompt", Value: "^" + regexp.QuoteMeta(line)}, nil)
	if err == nil {
		info, err = t.Describe(ctx, s.id)
	}
	return reply, info, err
}
