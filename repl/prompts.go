package repl

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/supervisor"
)

// A prompt is a pair of patterns for the end of the last line.
type prompt struct {
	primary, continuation *regexp.Regexp // continuation may be nil
	bare                  *barePrompt    // may be nil
}

type prompts struct {
	taught []*taughtPrompt
	preset *presets.Preset // the one that own was made from
	own    []prompt
}

// compilePrompt ties a pattern to the end of the line, give or take spaces.
func compilePrompt(pattern string) (*regexp.Regexp, error) {
	if _, err := regexp.Compile(pattern); err != nil || pattern == "" {
		return nil, err
	}
	return regexp.Compile("(?:" + pattern + ") *$")
}

func promptsOf(preset *presets.Preset) []prompt {
	if preset == nil || preset.Prompt == "" {
		return nil
	}
	primary, _ := compilePrompt(preset.Prompt) // presets.Load has checked the patterns.
	continuation, _ := compilePrompt(preset.Continuation)
	own := prompt{primary: primary, continuation: continuation}
	if preset.BarePrompt != "" && preset.Banner != "" {
		bare, _ := compilePrompt(preset.BarePrompt)
		own.bare = &barePrompt{prompt: bare, banner: regexp.MustCompile(preset.Banner)}
	}
	return []prompt{own}
}

// builtinPrompts let eval go ahead in any REPL that another has started.
var builtinPrompts = sync.OnceValue(func() (all []prompt) {
	for _, name := range presets.Names("") {
		if preset, err := presets.Load("", name); err == nil {
			all = append(all, promptsOf(preset)...)
		}
	}
	return all
})

// A taughtPrompt is a pattern that may match only the end of the real prompt, as "> "
// does of "shop[3]> ". So it learns the whole from the first line that it is seen on.
type taughtPrompt struct {
	pattern *regexp.Regexp
	whole   atomic.Pointer[regexp.Regexp]
}

var digits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+`) })

// find returns the prompt that line ends with, or "".
func (p *taughtPrompt) find(line string) string {
	matched := p.pattern.FindString(line)
	if matched == "" {
		return ""
	}
	whole := p.whole.Load()
	if whole == nil || (matched == line && whole != p.pattern) {
		whole = p.pattern
		if matched != line { // Prompts count, so any number will do in place of this one.
			whole = regexp.MustCompile(digits().ReplaceAllLiteralString(regexp.QuoteMeta(strings.ToValidUTF8(line, "")), `\d+`) + "$")
		}
		p.whole.Store(whole)
	}
	if text := whole.FindString(line); text != "" {
		return text
	}
	if strings.ContainsFunc(matched, unicode.IsLetter) {
		return matched
	}
	return line // The prompt has changed, and its mere end does not say where it begins.
}

// Teach adds a prompt at which Eval can work, for the rest of the session. The
// pattern is matched at the end of the last line, as text and, if it is one, as a
// regular expression.
func (r *REPL) Teach(pattern string) error {
	literal := strings.TrimRight(pattern, " ")
	if literal == "" {
		return errors.New("a prompt is needed: its text, or a regular expression")
	}
	either := regexp.QuoteMeta(literal)
	// "$ " and "? " are prompts. As expressions they would match always, or never.
	if re, err := compilePrompt(pattern); err == nil && !re.MatchString("") {
		either += "|" + pattern
	}
	primary, err := compilePrompt(either)
	if err != nil {
		return fmt.Errorf("cannot use the prompt %q: %w", pattern, err)
	}
	taught := &taughtPrompt{pattern: primary}
	taught.find(r.lastLine())
	r.mu.Lock()
	r.prompts.taught = append(r.prompts.taught, taught)
	g := r.guessed
	r.mu.Unlock()
	if g != nil {
		g.lookAgain()
	}
	return nil
}

// knownPrompts returns the preset's own prompts, and then the built-in ones.
func (r *REPL) knownPrompts() []prompt {
	r.mu.Lock()
	if r.prompts.preset != r.options.Preset {
		r.prompts.preset, r.prompts.own = r.options.Preset, promptsOf(r.options.Preset)
	}
	own := r.prompts.own
	r.mu.Unlock()
	return slices.Concat(own, builtinPrompts())
}

// match returns the prompt that line ends with, and whether it is a continuation.
// Text before it is output that lacked a newline.
func (r *REPL) match(line string) (text string, continuation bool) {
	if line == "" {
		return "", false
	}
	known := r.knownPrompts()
	r.mu.Lock()
	taught := r.prompts.taught
	r.mu.Unlock()
	for _, p := range taught {
		if text := p.find(line); text != "" {
			return text, false
		}
	}
	for _, p := range known {
		if text := p.primary.FindString(line); text != "" {
			return text, false
		}
	}
	for _, p := range known {
		if p.bare != nil && p.bare.prompt.MatchString(line) && r.followsBanner(*p.bare, known) {
			return p.bare.prompt.FindString(line), false
		}
	}
	for _, p := range known {
		if p.continuation != nil && p.continuation.MatchString(line) {
			return p.continuation.FindString(line), true
		}
	}
	return "", false
}

func (r *REPL) lastLine() string {
	log, err := r.session.Log()
	if err != nil {
		return ""
	}
	return log.LastLine()
}

// Hint says how to teach the last line, if that may be a REPL's prompt and is not known.
// Otherwise it is "".
func (r *REPL) Hint() string {
	line := r.lastLine()
	if text, _ := r.match(line); text != "" || r.session.Awaits() != supervisor.AwaitsCode {
		return ""
	}
	if r.session.Reading().Waiting == platform.Busy {
		return ""
	}
	return fmt.Sprintf("to eval at '%s', teach it: manage action=prompt (paddock prompt)", strings.ToValidUTF8(line, ""))
}

// AtKnownPrompt reports whether the last line is a prompt that Eval knows, and whether
// that asks for the rest of some code.
func (r *REPL) AtKnownPrompt() (known, continuation bool) {
	text, continuation := r.match(r.lastLine())
	return text != "", continuation
}
