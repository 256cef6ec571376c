package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
)

// answer is what the checks say to a question.
const answer = "Zoë"

func checkCtrlCOnTerminal(ctx context.Context, b *testbed) (string, error) {
	return checkCtrlC(ctx, b, true)
}

func checkCtrlCOnPipes(ctx context.Context, b *testbed) (string, error) {
	return checkCtrlC(ctx, b, false)
}

func checkCtrlC(ctx context.Context, b *testbed, onTerminal bool) (string, error) {
	request := api.RunRequest{TTY: onTerminal, Waiting: api.Waiting{Until: helperReady}}
	return "the program caught it, and chose its own status", b.withHelper(ctx, "interruptible", request, func(s *session) error {
		if _, err := s.daemon.Signal(ctx, api.SignalRequest{Target: s.Target, Signal: "INT"}); err != nil {
			return err
		}
		if err := s.wait(ctx, waiting(ctx, "")); err != nil {
			return err
		}
		if !s.endedWith(interruptedStatus) {
			return s.unexpected("the program catches Ctrl-C and ends with exit=%d", interruptedStatus)
		}
		return nil
	})
}

// longLine is over six times as wide as a default terminal. Its words are numbered, and of
// such a length that spaces and wide characters meet the margin.
func longLine() string {
	words := make([]string, 80)
	for i := range words {
		words[i] = fmt.Sprintf("%02d-é-ж-日本x", i)
	}
	return strings.Join(words, " ")
}

var longLineIsWhole = fmt.Sprintf("a line of %d characters, not all ASCII, came back whole", utf8.RuneCountInString(longLine()))

// expectLongLine says how much of the line came, and quotes nothing else of the output.
func (s *session) expectLongLine() error {
	line := []rune(longLine())
	if slices.Contains(strings.Split(s.reply.Output, "\n"), string(line)) {
		return nil
	}
	intact := 0
	for intact < len(line) && strings.Contains(s.reply.Output, string(line[:intact+1])) {
		intact++
	}
	return mismatch{
		expected: fmt.Sprintf("one line of %d characters, such as %q", len(line), string(line[:10])),
		got:      fmt.Sprintf("only the first %d intact, in %d lines: %s", intact, strings.Count(strings.TrimSpace(s.reply.Output), "\n")+1, s.status()),
		private:  s.reply.Output,
	}
}

func checkLongLine(ctx context.Context, b *testbed) (string, error) {
	return longLineIsWhole, b.withHelper(ctx, "long-line", api.RunRequest{TTY: true}, (*session).expectLongLine)
}

const questionIsAnswered = "the reply said state=input, and the answer arrived"

// answerQuestion takes a session whose latest command should have asked for a name.
func (s *session) answerQuestion(ctx context.Context) error {
	if s.reply.State != api.Input {
		return s.unexpected("state=input at a question")
	}
	if err := s.sendLine(ctx, answer, ""); err != nil {
		return err
	}
	if greeting := "hi " + answer; !s.endedWith(0) || !strings.Contains(s.reply.Output, greeting) {
		return s.unexpected("exit=0 and %q after the answer", greeting)
	}
	return nil
}

func checkQuestion(ctx context.Context, b *testbed) (string, error) {
	return questionIsAnswered, b.withHelper(ctx, "question", api.RunRequest{TTY: true}, func(s *session) error {
		return s.answerQuestion(ctx)
	})
}

func checkResize(ctx context.Context, b *testbed) (string, error) {
	const before, after, anySize = "80x24", "100x30", `size \d+x\d+\.`
	request := api.RunRequest{TTY: true, Cols: 80, Rows: 24, Waiting: api.Waiting{Until: anySize}}
	return "the program saw " + before + " become " + after, b.withHelper(ctx, "size", request, func(s *session) error {
		sees := func(size string) bool { return strings.Contains(s.reply.Output, "size "+size+".") }
		if !sees(before) {
			return s.unexpected("the program sees %s at its start", before)
		}
		expected := "the program sees " + after + " after a resize"
		err := s.call(func(*client.Stream) (api.Reply, error) {
			return s.daemon.Manage(ctx, api.ManageRequest{Target: s.Target, Action: "resize", Value: after}, nil)
		})
		if err != nil {
			return mismatch{expected: expected, got: err.Error()}
		}
		// A pseudoconsole takes a size and a key by different ways, so the key may come first.
		resized := eventually(ctx, settleTime, func() bool {
			err = s.sendLine(ctx, "", anySize)
			return err != nil || sees(after)
		})
		if !resized {
			return s.unexpected("%s", expected)
		}
		return err
	})
}
