package supervisor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/platform"
)

// load reads every record, and ends what was live when its supervisor died.
func (sup *Supervisor) load() error {
	entries, err := os.ReadDir(sup.options.Dir)
	if err != nil {
		return fmt.Errorf("cannot read the sessions: %w", err)
	}
	var tags []platform.Tag
	for _, entry := range entries {
		s := sup.loadSession(entry.Name())
		if s == nil {
			continue
		}
		sup.sessions[s.id] = s
		if s.Info().Ended.IsZero() {
			tags = append(tags, s.tag())
		}
	}
	// The sweep comes first: if this process dies now, the next must still know to sweep.
	platform.Sweep(tags...)
	for _, s := range sup.sessions {
		s.markLost()
	}
	return nil
}

// loadSession returns nil for a folder that is not this supervisor's to touch: one
// that holds no record, a newer format, or a live session of another machine.
func (sup *Supervisor) loadSession(id string) *Session {
	data, err := os.ReadFile(filepath.Join(sup.options.Dir, id, recordName))
	if err != nil {
		return nil
	}
	head, commands, err := readRecord(data)
	if err != nil {
		return nil
	}
	if head.Session == nil { // The record is damaged beyond reading, but the log may be whole.
		head = recordLine{Machine: sup.machine, Session: &Info{Title: "(damaged record)"}}
	}
	info := *head.Session
	if info.Ended.IsZero() && head.Machine != sup.machine {
		return nil
	}
	info.ID = id
	phase := PhaseEnded
	if info.Status.GaveUp {
		phase = PhaseGaveUp
	}
	s := sup.newSession(info, phase)
	s.journal.size = int64(len(data))
	s.addDiskUse(folderBytes + logstore.Size(s.dir))
	s.history.restore(s, commands)
	return s
}

// markLost ends a loaded session and its commands, where the record has no end for them.
func (s *Session) markLost() {
	now := time.Now()
	s.history.markLost(now)
	if s.Info().Ended.IsZero() {
		s.lifecycle.update(func(info *Info) {
			info.Ended = now
			if info.Status.State != Done { // Done means that only leftover processes were lost.
				info.Status = Status{State: Lost, Restarts: info.Status.Restarts}
			}
		})
	}
	s.journal.close()
}

// locateCommands finds recorded commands in a log that has just been opened.
//
// A command whose end is not recorded goes on to where the next one begins, or
// else to the end of the log. That place also bounds a recorded end, because a
// crash can lose the last of the log after the record was written.
func locateCommands(commands []*recordedCommand, log *logstore.Log) []Span {
	spans := make([]Span, len(commands))
	for i, c := range slices.Backward(commands) {
		span := Span{To: log.End()}
		if next := slices.IndexFunc(commands[i+1:], c.endedBefore); next >= 0 {
			span.To = spans[i+1+next].From
		}
		if c.To != nil {
			span.To = earlier(c.To.pos(), span.To)
		}
		if c.From != nil {
			span.From = c.From.pos()
		} else {
			span.From = log.LinePos(c.Line)
		}
		span.From = earlier(span.From, span.To)
		spans[i] = span
	}
	return spans
}

// endedBefore reports whether a later command followed c, rather than ran within it.
func (c *recordedCommand) endedBefore(later *recordedCommand) bool {
	return !later.Nested || !later.Started.Before(c.Ended)
}

func earlier(a, b Pos) Pos {
	if b.Offset < a.Offset {
		return b
	}
	return a
}
