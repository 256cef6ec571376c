package reading

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

// startHelper runs testkit's helper program with its stdin open.
func startHelper(t *testing.T, steps ...string) (*supervisor.Session, *logstore.Log) {
	t.Helper()
	sup, err := supervisor.Open(supervisor.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	dir, env := t.TempDir(), testkit.Env(t)
	t.Cleanup(sup.Close)
	s, err := sup.Start(supervisor.Spec{Argv: testkit.Helper(steps...), Dir: dir, Env: env, OpenStdin: true})
	if err != nil {
		t.Fatal(err)
	}
	log, err := s.Log()
	if err != nil {
		t.Fatal(err)
	}
	return s, log
}

// A writerFunc is an io.Writer.
type writerFunc func([]byte) error

func (w writerFunc) Write(p []byte) (int, error) { return len(p), w(p) }

func TestFollowerGivesLinesAsTheyCome(t *testing.T) {
	s, log := startHelper(t, "print", "ping", "cat")
	ctx, cancel := context.WithTimeout(t.Context(), testkit.Patience)
	defer cancel()
	var writes []string
	f := Follower{Session: s, Log: log, Out: writerFunc(func(p []byte) error {
		writes = append(writes, string(p))
		if len(writes) == 1 {
			return s.Send(ctx, []byte("pong\n"))
		}
		cancel()
		return nil
	})}
	f.Follow(ctx, nil)
	if err := f.CopyTo(log.End()); err != nil || !slices.Equal(writes, []string{"ping\n", "pong\n"}) {
		t.Errorf("got %q, %v", writes, err)
	}
}

func TestFollowerStopsAtAFailedWrite(t *testing.T) {
	s, log := startHelper(t, "print", "ping", "cat")
	gone, writes := errors.New("the reader has gone"), 0
	f := Follower{Session: s, Log: log, Out: writerFunc(func([]byte) error {
		writes++
		return gone
	})}
	f.Follow(t.Context(), nil)
	if err := f.CopyTo(log.End()); !errors.Is(err, gone) || writes != 1 {
		t.Errorf("got %v after %d writes", err, writes)
	}
}

func TestFollowerFormats(t *testing.T) {
	s, log := startHelper(t, "seq", "30")
	s.Wait(t.Context(), supervisor.Wait{IgnoreInput: true})
	tens := Selection{Grep: regexp.MustCompile(`0$`), Lines: 2}
	for want, f := range map[string]Follower{
		`^29\n30\n$`:                 {From: log.LinePos(28), Echo: "28\n"},
		`^10\n20\n$`:                 {Selection: tens},
		`^\d{4}-\d\d-\d\dT\S+ 30\n$`: {From: log.LinePos(30), Timestamps: true},
		`^\{"line":30,"text":"30","time":".+"\}\n$`: {From: log.LinePos(30), JSON: true},
	} {
		var out strings.Builder
		f.Session, f.Log, f.Out = s, log, &out
		if err := f.CopyTo(log.End()); err != nil || !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("want %s, got %q, %v", want, &out, err)
		}
	}
}
