package conversation

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// A player feeds a conversation the events of a script, and notes what it calls for.
// An event is one of these:
//
//	out TEXT     the REPL prints; {X} in TEXT is the mark X
//	type KEYS    somebody types; secret KEYS does so in confidence
//	wait 250ms   time passes
//	trigger, withdraw, expire, interrupt, abandon, read, answered, exit
type player struct {
	*Conversation
	now         time.Time
	pieces      int // the most bytes of output in one event
	commands    []string
	log, screen string
}

func newPlayer(pieces int) *player {
	options := Options{Opening: testOpening, Closing: testClosing, Trigger: "#pdk", InterruptStop: "Force throwing"}
	return &player{Conversation: New(options), now: time.Unix(1e9, 0), pieces: pieces}
}

var markInScript = regexp.MustCompile(`\{(.*?)\}`)

func (p *player) play(event string) (err error) {
	defer p.note()
	switch name, rest, _ := strings.Cut(event, " "); name {
	case "out":
		for piece := range slices.Chunk([]byte(markInScript.ReplaceAllString(rest, testOpening+"$1"+testClosing)), p.pieces) {
			for len(piece) > 0 {
				piece = p.Output(p.now, piece)
				p.note()
			}
		}
	case "type", "secret":
		p.Typed(p.now, []byte(rest), name == "secret")
	case "wait":
		pause, _ := time.ParseDuration(rest)
		p.now = p.now.Add(pause)
		p.Tick(p.now)
	case "trigger":
		return p.Trigger(p.now, "code")
	case "withdraw":
		return p.Withdraw(p.now)
	case "expire":
		return p.Expire(p.now)
	case "interrupt":
		return p.Interrupt(p.now)
	case "abandon":
		return p.Abandon(p.now)
	case "read":
		return p.LineRead()
	case "answered":
		p.Answered()
	case "exit":
		p.Exited(p.now)
	default:
		panic("no such event: " + event)
	}
	return nil
}

func (p *player) note() {
	for _, action := range p.TakeActions() {
		if action.Kind == Print || action.Kind == Log {
			p.log += string(action.Data)
		}
		switch action.Kind {
		case Print, Show:
			p.screen += string(action.Data)
		case BeginTyped:
			p.commands = append(p.commands, "typed "+action.Text)
		case BeginCode:
			p.commands = append(p.commands, "code")
		case Picture:
			p.log += "<" + action.Text + " while " + string(p.State()) + ">"
		case Report:
			p.commands = append(p.commands, "report")
		case Finish:
			p.commands = append(p.commands, describe(action.End))
		}
	}
}

func describe(end End) string {
	switch {
	case end.Unannounced:
		return "uncertain"
	case end.Guessed:
		return "guessed"
	case end.Exit == nil:
		return "ended"
	}
	return strings.TrimSpace(fmt.Sprintf("exit %d %s", *end.Exit, end.Dir))
}

func (p *player) playAll(t *testing.T, script string) {
	t.Helper()
	for event := range strings.SplitSeq(script, " | ") {
		if err := p.play(event); err != nil {
			t.Fatalf("%q: %v", event, err)
		}
	}
}

const (
	prompt  = "{A}{B}$ {P}"
	started = "out {H;7}" + prompt
)

// Each script follows the first prompt, unless it begins with a hello of its own.
var scripts = []struct {
	name, script  string
	commands, log string
	state         State
	step          Step
}{
	{"an eval", "trigger | out #pdk\r\n{T}42\r\n{E;0;/a;b}" + prompt, "code, exit 0 /a;b", "42\r\n", AtPrompt, Proceed},
	{"a hook that announces the trigger's line too", "trigger | out #pdk\r\n{S}{T}{E;3;}", "code, exit 3", "", Between, AwaitPrompt},
	{"pictures come before the end", "trigger | out {T}a{F;1.png}{F;2.png}b{E;0;}{F;3.png}", "code, exit 0",
		"a<1.png while evaluating><2.png while evaluating>b<3.png while " + string(Between) + ">", Between, AwaitPrompt},
	{"an end without a status", "trigger | out {T}{E}", "code, ended", "", Between, AwaitPrompt},
	{"a typed command", "type ls\r | out ls\r\n{S}a\r\n{E;0;}" + prompt + " | wait 100ms", "typed ls, exit 0", "a\r\n", AtPrompt, Proceed},
	{"a hook that gives the typed text", "type l\t\r | out garbled\r\n{S;ls}", "typed ls", "", RunningTyped, Yield},
	{"typed text in pieces", "out {I;a%0A%0}{I;9b 100%250A}{S}", "typed a\n\tb 100%0A", "", RunningTyped, Yield},
	{"an echo that wraps", "type echo abx\x7fc\r | out echo a \rbc\r\n{S}", "typed echo abc", "", RunningTyped, Yield},
	{"a recalled line", "type \x1b[A\r | out ls\r\n{S}", "typed ls", "", RunningTyped, Yield},
	{"a start-up error after the start", "out {W;late}", "report", "", AtPrompt, Proceed},
	{"a refusal after the start", "out {X;late}", "report", "", AtPrompt, Proceed},
	{"a typed secret", "secret key=1\r | out key=1\r\n{S}", "typed [secret]", "", RunningTyped, Yield},
	{"Enter starts a command", "out {H;7;enter}" + prompt + " | type ls\r | out ls\r\na\r\n", "typed ls", "a\r\n", RunningTyped, Yield},
	{"a prompt that its text ends", "trigger | out #pdk\r\n{T}{E;0;}{A}old\r\n{B;é> }\x1b[1mé\x1b[m> new> s\r\n", "code, exit 0", "old\nnew> s\n", AtPrompt, Proceed},
	{"a prompt whose text is not all there", "trigger | out #pdk\r\n{T}{E;0;}{A}{B;>>> }>>>", "code, exit 0", "", Prompting, AwaitPrompt},
	{"a prompt's text that comes after the trigger", "out {A} | wait 250ms | trigger | out {B;> }> news\r\n#pdk\r\n{T}", "code", "news\n", Evaluating, Yield},
	{"a prompt's text that is announced again and not drawn", "type ab\x01c\r | out ab\b\b{B;> }cab\r\n{S;cab}> {E;0;}> ", "typed cab, exit 0", "> ", Between, AwaitPrompt},
	{"a background job's line", "out news\r\n | trigger | out #pdk\r\n{T}", "code", "news\n", Evaluating, Yield},
	{"lines inside the trigger's echo", "trigger | out #one\r\npear\r\npdtwo\r\nk\r\n{T}", "code", "one\npear\ntwo\n", Evaluating, Yield},
	{"a prompt that is drawn again", "out \r{B}$ {P} | trigger | out #pdk\r\n{T}", "code", "", Evaluating, Yield},
	{"an unknown mark", "out {Z;later}", "", "", AtPrompt, Proceed},
	{"a viewer's focus", "type \x1b[I", "", "", AtPrompt, Proceed},

	{"somebody is typing", "type rm | wait 999ms", "", "", AtPrompt, AwaitTypist},
	{"a half-typed line", "type rm | out rm | wait 1s", "", "", AtPrompt, AbandonLine},
	{"an abandoned line", "type rm | out rm | wait 1s | abandon | out ^C\r\n" + prompt + " | wait 100ms", "", "", AtPrompt, Proceed},
	{"an abandon that is ignored", "type rm | wait 1s | abandon | wait 1s", "", "", Abandoning, AbandonLine},
	{"an empty line", "type \r | out \r\n{E;0;}" + prompt + " | wait 100ms", "", "", AtPrompt, Proceed},
	{"Ctrl-C at a continuation", "type if\r\r\x03 | out " + prompt + " | wait 100ms", "", "", AtPrompt, Proceed},
	{"an open continuation", "type if\r | out if\r\n>  | wait 1s", "", "", AtPrompt, AbandonLine},
	{"keys after a typed command", "type ls\rrm | out ls\r\n{S}{E;0;}" + prompt + " | wait 1s", "typed ls, exit 0", "", AtPrompt, AbandonLine},
	{"keys that the code did not read", "trigger | out {T} | type rm | out {E;0;}" + prompt + " | wait 1s", "code, exit 0", "", AtPrompt, AbandonLine},
	{"keys that the code may have read, at first", "trigger | out {T} | type q | out {E;0;}" + prompt + " | wait 99ms", "code, exit 0", "", AtPrompt, AwaitTypist},
	{"keys that the code may have read, later", "trigger | out {T} | type q | out {E;0;}" + prompt + " | wait 100ms", "code, exit 0", "", AtPrompt, AbandonLine},
	{"typing ahead that shows at the prompt", "trigger | out {T} | type rm | out {E;0;}" + prompt + "rm | wait 999ms", "code, exit 0", "", AtPrompt, AwaitTypist},
	{"typing that goes on at the prompt", "trigger | out {T} | type q | out {E;0;}" + prompt + " | type r | wait 999ms", "code, exit 0", "", AtPrompt, AwaitTypist},
	{"an unread answer of the terminal", "answered", "", "", AtPrompt, InspectLine},
	{"an answer that did not land", "answered | read", "", "", AtPrompt, Proceed},
	{"an answer on the line", "answered | out ;1R | read", "", "", AtPrompt, AbandonLine},

	{"a timeout", "trigger | out {T} | expire | interrupt | out {E;130;}" + prompt, "code, exit 130", "", AtPrompt, AwaitTypist},
	{"an interrupt that is taken", "trigger | out {T} | expire | interrupt | out Force throwing", "code", "Force throwing", Unwinding, Yield},
	{"a trigger that is never read", "trigger | withdraw | wait 1s", "", "", AtPrompt, AbandonLine},
	{"a trigger that is read late", "trigger | withdraw | out #pdk\r\n{T}{E;0;}" + prompt + " | wait 1s", "report", "", AtPrompt, Proceed},
	{"a typed line swallows the trigger", "trigger | out {S}{E;0;}" + prompt + " | withdraw", "", "", AtPrompt, AwaitTypist},
	{"an empty line ahead of the trigger", "trigger | out {E;0;}" + prompt + "#pdk\r\n{T}", "code", "", Evaluating, Yield},
	{"the REPL exits in code", "trigger | out {T}bye\x1b]77 | exit | out late", "code", "bye\x1b]77", Ended, Yield},

	{"H lost", "out " + prompt, "", "", AtPrompt, Proceed},
	{"A lost", "trigger | out {T}{E;0;}{B}$ {P}", "code, exit 0", "", AtPrompt, Proceed},
	{"A and B lost", "trigger | out {T}{E;0;}{P}", "code, exit 0", "", AtPrompt, Proceed},
	{"the whole prompt lost", "trigger | out {T}{E;0;} | wait 1s", "code, exit 0", "", Between, AbandonLine},
	{"the prompt lost, and a line typed", "trigger | out {T}{E;0;} | type ls\r | out {S;ls}", "code, exit 0, typed ls", "", RunningTyped, Yield},
	{"P lost, at first", "trigger | out {T}{E;0;}{A} | wait 249ms", "code, exit 0", "", Prompting, AwaitPrompt},
	{"P lost, later", "trigger | out {T}{E;0;}{A} | wait 250ms", "code, exit 0", "", AtPrompt, Proceed},
	{"E lost", "trigger | out {T}42\r\n" + prompt, "code, guessed", "42\r\n", AtPrompt, Proceed},
	{"E lost in a timeout", "trigger | out {T} | expire | out " + prompt, "code, guessed", "", AtPrompt, Proceed},
	{"S lost", "type ls\r | out ls\r\na\r\n{E;0;}" + prompt + " | wait 1s", "", "ls\na\n", AtPrompt, Proceed},
	{"T lost, at first", "trigger | out #pdk\r\n42\r\n{E;0;}{A}", "", "", Doubted, Yield},
	{"T lost, later", "trigger | out #pdk\r\n42\r\n{E;0;}{A} | withdraw", "code, uncertain", "42\n", AtPrompt, AwaitTypist},
	{"T lost, and the REPL exits", "trigger | out {E;0;} | exit", "code, uncertain", "", Ended, Yield},

	{"H doubled", "out {H;8}", "report", "", AtPrompt, Proceed},
	{"A doubled", "trigger | out {T}{E;0;}{A}" + prompt, "code, exit 0", "", AtPrompt, Proceed},
	{"A doubled around keys", "out {A} | wait 300ms | type rm | out " + prompt + " | wait 1s", "", "", AtPrompt, AbandonLine},
	{"A doubled around a line", "out {A} | wait 300ms | type if\r | out " + prompt + " | wait 1s", "", "", AtPrompt, AbandonLine},
	{"B and P doubled", "out {B}{B}{P}{P}", "", "", AtPrompt, Proceed},
	{"T doubled", "trigger | out {T}{T}{E;0;}", "code, report, exit 0", "", Between, AwaitPrompt},
	{"S doubled", "type ls\r | out {S;ls}{S;ls}{E;0;}", "typed ls, exit 0", "", Between, AwaitPrompt},
	{"E doubled", "trigger | out {T}{E;1;}{E;0;}" + prompt, "code, exit 1", "", AtPrompt, Proceed},
	{"a child shows the prompt", "trigger | out {T}{B}$ {P}", "code", "$ ", Evaluating, Yield},

	{"a shared prompt that output follows", "trigger | out {T}{A;shared}C:>{P}dir | wait 1s", "code", "C:>dir", Evaluating, Yield},
	{"a shared prompt that stands", "trigger | out {T}{A;shared}C:>{P} | wait 200ms", "code, guessed", "", AtPrompt, Proceed},
}

func TestScripts(t *testing.T) {
	for _, want := range scripts {
		t.Run(want.name, func(t *testing.T) {
			for _, pieces := range []int{1, 5, 1 << 10} {
				p := newPlayer(pieces)
				if !strings.HasPrefix(want.script, "out {H;7") && want.name != "H lost" {
					p.playAll(t, started)
				}
				p.playAll(t, want.script)
				commands := strings.Join(p.commands[1:], ", ") // The first is the end of the start-up.
				step, _ := p.NextStep(p.now)
				if commands != want.commands || p.log != want.log || p.State() != want.state || step != want.step {
					t.Fatalf("in pieces of %d: commands %q, log %q, state %q, step %d; want %+v", pieces, commands, p.log, p.State(), step, want)
				}
			}
		})
	}
}

func TestViewersSeeTheCodeInPlaceOfTheTrigger(t *testing.T) {
	p := newPlayer(3)
	p.playAll(t, started+" | trigger | out #pdk\r\n{T}42\r\n{E;0;}"+prompt)
	if want := "$ code\r\n42\r\n$ "; p.screen != want {
		t.Errorf("got %q, want %q", p.screen, want)
	}
}

func TestQuestionLastsForOneCommand(t *testing.T) {
	p := newPlayer(3)
	p.playAll(t, started+" | trigger | out {T}{Q;hidden}")
	if question, running := p.Question(); question != AskingHidden || !running {
		t.Errorf("got %v, %v", question, running)
	}
	p.playAll(t, "out {E;0;}{Q;yes}")
	if question, running := p.Question(); question != Unsaid || running {
		t.Errorf("after the end: %v, %v", question, running)
	}
}

// ways has a script that leads to each state.
var ways = map[State]string{
	Starting:     "out {H;7}",
	Prompting:    "out {H;7}{A}",
	AtPrompt:     started,
	Abandoning:   started + " | abandon",
	Triggered:    started + " | trigger",
	Doubted:      started + " | trigger | out {A}",
	Evaluating:   started + " | trigger | out {T}",
	Interrupting: started + " | trigger | out {T} | expire",
	Unwinding:    started + " | trigger | out {T} | expire | out Force throwing",
	Echoing:      "out {H;7;enter}" + prompt + " | type ls\r",
	RunningTyped: started + " | out {S;ls}",
	Between:      started + " | trigger | out {T}{E;0;}",
	Ended:        "exit",
}

func TestImpossibleEventsAreReported(t *testing.T) {
	for event, possible := range map[string][]State{
		"trigger":   {AtPrompt},
		"withdraw":  {Triggered, Doubted},
		"expire":    {Evaluating},
		"interrupt": {Interrupting},
		"abandon":   {AtPrompt, Abandoning, Between},
		"read":      {AtPrompt},
	} {
		for state, way := range ways {
			p := newPlayer(100)
			p.playAll(t, way)
			if p.State() != state {
				t.Fatalf("the way to %q leads to %q", state, p.State())
			}
			err := p.play(event)
			if slices.Contains(possible, state) {
				if err != nil {
					t.Errorf("%s while %s: %v", event, state, err)
				}
			} else if !errors.Is(err, ErrImpossible) || p.State() != state {
				t.Errorf("%s while %s gave %v, and state %q", event, state, err, p.State())
			}
		}
	}
}

// Whatever has happened, commands begin and end in turn, and a REPL that shows its
// prompt when asked can take code again.
func FuzzConversation(f *testing.F) {
	events := []string{
		"out {H;7}", "out {H;7;enter}", "out {A}", "out {A;shared}", "out {B}", "out {P}", "out {S}", "out {T}", "out {E;0;}", "out {Q;yes}",
		"out text", "out \r\n", "out Force throwing", "type x", "type \r", "type \x03", "wait 100ms", "wait 1s",
		"trigger", "withdraw", "expire", "interrupt", "abandon", "read", "answered",
	}
	for first := range byte(len(events)) {
		for second := range byte(len(events)) {
			f.Add([]byte{2, 5, 18, first, second, first, second})
		}
	}
	f.Fuzz(func(t *testing.T, choices []byte) {
		p := newPlayer(100)
		for _, choice := range choices {
			_ = p.play(events[int(choice)%len(events)]) // An impossible event changes nothing.
		}
		_ = p.play("withdraw")
		p.playAll(t, "out "+prompt+" | abandon | out "+prompt+" | wait 1s | trigger | out {T}{E;0;}")
		running := true // The start-up is the first command.
		for _, command := range p.commands {
			begins := command == "code" || strings.HasPrefix(command, "typed")
			if command != "report" && begins == running {
				t.Fatalf("commands overlap or end twice: %q", p.commands)
			}
			running = begins || (running && command == "report")
		}
		if running {
			t.Fatalf("a command never ended: %q", p.commands)
		}
	})
}
