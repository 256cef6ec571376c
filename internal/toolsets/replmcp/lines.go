package replmcp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

const (
	// linePatience is the least time that a line has to bring a prompt, or a syntax error,
	// before the lines after it are typed ahead.
	linePatience = time.Second
	// maxEarlierOutput bounds the bytes that a reply has from the lines before the last.
	maxEarlierOutput = 8000

	// quoteKey makes a shell's line editor take the next key for text.
	quoteKey = "\x16"
	// eraseIndent is Ctrl-U after a space. At the start of a line, Ctrl-U would join two lines.
	eraseIndent = " \x15"
)

// typeLines types each line at the prompt for it. It stops at a syntax error, because the
// REPL then drops the open block, and the rest of the body would run without its condition.
func (t *toolset) typeLines(ctx context.Context, s *replSession, info api.Session, lines []string, wait time.Duration) (outcome, error) {
	deadline := time.Now().Add(wait)
	var earlier string
	for i := 0; ; i++ {
		lang, rest := s.language(info), lines[i+1:]
		if err := t.followIndents(s, info, lines[i]); err != nil {
			return outcome{}, fmt.Errorf("nothing from line %d on was typed: %w", i+1, err)
		}
		patience := max(time.Until(deadline), min(wait, briefWait))
		if len(rest) > 0 {
			patience = max(patience, linePatience)
		}
		o, err := t.typeLine(ctx, s, info, lines[i], patience)
		if err != nil {
			return o, err
		}
		o.broken = !o.info.Unfinished && matches(lang.syntaxError, o.reply.Output)
		switch {
		case len(rest) == 0:
		case o.broken || o.reply.Hidden || !o.info.Live:
			o.reply.Warning = adapter.JoinLines(o.reply.Warning, fmt.Sprintf("nothing after line %d of the input was typed", i+1))
		case o.info.AtPrompt || o.info.Unfinished:
			earlier, info = addOutput(earlier, o.reply), o.info
			continue
		default:
			earlier = addOutput(earlier, o.reply)
			o, err = t.press(ctx, s, o.info, entry{text: strings.Join(rest, "\n"), newline: true}, max(time.Until(deadline), time.Millisecond))
		}
		o.reply.Output, o.reply.Omissions = adapter.JoinLines(earlier, rawOutput(o.reply)), nil
		return o, err
	}
}

// addOutput appends the output of a line that is not the input's last.
func addOutput(earlier string, reply api.Reply) string {
	text := adapter.JoinLines(earlier, rawOutput(reply))
	if len(text) <= maxEarlierOutput {
		return text
	}
	return strings.ToValidUTF8(text[:maxEarlierOutput], "") + "\n[… get_full_output has the rest]"
}

// typeLine enters a line at a prompt, so that the line editor leaves it as it is.
func (t *toolset) typeLine(ctx context.Context, s *replSession, info api.Session, line string, wait time.Duration) (outcome, error) {
	lang := s.language(info)
	var midLine bool
	t.locked(func() { midLine = s.midLine })
	if info.Unfinished && !midLine && matches(lang.setsOwnIndent, line) {
		erase := api.SendRequest{Target: api.Target{ID: s.id}, Text: []byte(eraseIndent), Quiet: true}
		if _, err := t.Send(ctx, erase, nil); err != nil {
			return outcome{}, err
		}
	}
	// At a prompt without a hook, Eval types too, and keeps the prompts and the echo out of the reply.
	if isNested(info) && t.daemonFollowsBlocks(ctx) {
		o, err := t.evaluate(ctx, s, info, api.EvalRequest{Waiting: api.Waiting{Wait: wait}, Code: line, LeaveOpen: true})
		if err != nil || o.reply.State != api.Input || o.reply.Hidden {
			return o, err
		}
		return t.awaitPaint(ctx, s, info, o.reply)
	}
	if lang.quotesTabs && !midLine {
		line = strings.ReplaceAll(line, "\t", quoteKey+"\t")
	}
	return t.press(ctx, s, info, entry{text: line, newline: true}, wait)
}

// awaitPaint looks again at what seems to be a question. A line editor may read the terminal
// before it has painted its prompt.
func (t *toolset) awaitPaint(ctx context.Context, s *replSession, before api.Session, first api.Reply) (outcome, error) {
	reply, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: s.id}, Waiting: api.Waiting{Wait: briefWait, IgnoreInput: true}}, nil)
	if err != nil {
		return outcome{}, err
	}
	if reply.State != api.Done && reply.Output == "" {
		return t.observe(ctx, s, before, first)
	}
	reply.Output, reply.Omissions = adapter.JoinLines(rawOutput(first), rawOutput(reply)), nil
	return t.observe(ctx, s, before, reply)
}

// followIndents notes whether a Python statement may go on after this line. It refuses an
// indented line whose block has ended, which IPython would run by itself.
func (t *toolset) followIndents(s *replSession, info api.Session, line string) (err error) {
	lang := s.language(info)
	t.locked(func() {
		open := info.Unfinished || s.mayBeOpen
		if s.afterHeader && !open && isIndented(line) {
			err = errors.New("it is indented, but the block before it has ended or has run. " +
				"Send the block again, with no empty line in it, or remove the indent")
			return
		}
		s.afterHeader = lang.isAfterHeader(line, s.afterHeader, open)
	})
	return err
}
