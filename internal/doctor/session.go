package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/render"
)

const (
	// replyTime is what a wait leaves of a check's time, so that the report can say what came.
	replyTime = 500 * time.Millisecond
	stopGrace = 100 * time.Millisecond
	stopTime  = 10 * time.Second
	// maxOutput bounds what is kept of one call's output.
	maxOutput = 64 << 10
)

// A session is one that a check has started.
type session struct {
	api.Target
	daemon daemon
	leash  leash
	// start gives it the variables that its helpers need.
	start api.Start
	// reply is the latest, with all of its output.
	reply api.Reply
}

// newSession prepares for a session. The caller must end it.
func (b *testbed) newSession() (*session, error) {
	if err := b.connect(); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(b.root, "leash")
	if err != nil {
		return nil, err
	}
	start := api.Start{Env: api.Words{programVariable + "=" + b.program, leashVariable + "=" + dir}, Timeout: new(helperLife)}
	s := &session{daemon: b.daemon, leash: leash(dir), start: start}
	return s, s.leash.extend()
}

// withHelper runs a helper as the request says. When its wait is over, check gets the session.
func (b *testbed) withHelper(ctx context.Context, role string, r api.RunRequest, check func(*session) error) error {
	s, err := b.newSession()
	if err != nil {
		return err
	}
	defer s.end(ctx)
	r.Start, r.Argv, r.Waiting = s.start, helperArgv(b.program, role), waiting(ctx, r.Until)
	r.Background = r.Until != "" // That keeps its input open.
	if err := s.call(func(stream *client.Stream) (api.Reply, error) { return b.daemon.Run(ctx, r, stream) }); err != nil {
		return err
	}
	if r.Until != "" && !s.reply.Matched {
		err = s.unexpected("the helper starts")
	} else {
		err = check(s)
	}
	if failure, ok := errors.AsType[mismatch](err); ok && failure.private != "" {
		// No start-up file has a say in what a helper prints.
		return mismatch{expected: failure.expected, got: fmt.Sprintf("%s and %q", failure.got, failure.private)}
	}
	return err
}

// call keeps the reply, with the output that came ahead of it.
func (s *session) call(operation func(*client.Stream) (api.Reply, error)) error {
	var output []byte
	reply, err := operation(&client.Stream{Output: func(kind api.FrameKind, data []byte) error {
		if kind == api.FrameStarted {
			s.ID = string(data)
		} else if len(output) < maxOutput {
			output = append(output, data...)
		}
		return nil
	}})
	reply.Output = string(output) + reply.Output
	s.reply = reply
	return err
}

// sendLine types a line, and waits for the pattern until, or else for the command's end.
func (s *session) sendLine(ctx context.Context, line, until string) error {
	r := api.SendRequest{Target: s.Target, Waiting: waiting(ctx, until), Text: []byte(line), Enter: true}
	r.IgnoreInput = true
	return s.call(func(stream *client.Stream) (api.Reply, error) { return s.daemon.Send(ctx, r, stream) })
}

func (s *session) wait(ctx context.Context, w api.Waiting) error {
	w.IgnoreInput = true
	return s.call(func(stream *client.Stream) (api.Reply, error) {
		return s.daemon.Read(ctx, api.ReadRequest{Target: s.Target, Waiting: w}, stream)
	})
}

// end stops the session, whether or not ctx has ended.
func (s *session) end(ctx context.Context) {
	s.leash.pull()
	if s.ID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTime)
	defer cancel()
	_, _ = s.daemon.Stop(ctx, api.StopRequest{Target: s.Target, Grace: stopGrace}) // The daemon's own end is the next try.
}

// endedWith reports whether the latest reply has this status, and has not guessed it.
func (s *session) endedWith(status int) bool {
	r := s.reply
	return (r.State == api.Done || r.State == api.Exited) && r.Exit != nil && *r.Exit == status && !r.Guessed
}

// status words the latest reply's status, without what differs from one run to the next.
func (s *session) status() string {
	status := s.reply.Status
	status.ID, status.Cwd, status.Hint = "", "", ""
	return render.Status(status)
}

// unexpected is the failure of a check whose latest reply is not as described.
func (s *session) unexpected(format string, args ...any) error {
	return mismatch{expected: fmt.Sprintf(format, args...), got: s.status(), private: s.reply.Output}
}

// waiting waits for as long as the check may, and takes all output, whatever reply_bytes is.
func waiting(ctx context.Context, until string) api.Waiting {
	return api.Waiting{Wait: patience(ctx), Until: until, IgnoreInput: until != "", Whole: true}
}

// patience returns how long a check can still wait.
func patience(ctx context.Context) time.Duration {
	deadline, _ := ctx.Deadline() // Every check has one.
	return max(0, time.Until(deadline)-replyTime)
}

// eventually reports whether a condition that no event announces has come true within limit.
func eventually(ctx context.Context, limit time.Duration, condition func() bool) bool {
	for deadline := time.Now().Add(limit); !condition(); time.Sleep(poll) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}
