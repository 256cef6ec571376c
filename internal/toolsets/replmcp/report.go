package replmcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

// These bound a reply, in characters or items.
const (
	maxListed          = 20
	usualPage, maxPage = 40_000, 100_000
	maxSessions        = 50
)

func (t *toolset) status(ctx context.Context, s *replSession) (string, error) {
	info, err := t.Describe(ctx, s.id)
	return t.statusOf(s, info), err
}

func (t *toolset) statusOf(s *replSession, info api.Session) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.starting = s.starting && !info.AtPrompt
	switch {
	case !info.Live:
		return "terminated"
	case s.failed:
		return "error"
	case info.AtPrompt:
		return "ready"
	case s.starting:
		return "initializing"
	}
	return "executing"
}

// addURL adds the session's link if it can get one. The session works without it.
func (t *toolset) addURL(ctx context.Context, to fields, s *replSession) {
	if !t.GivesLinks() {
		return
	}
	if reply, err := t.Manage(ctx, api.ManageRequest{Target: api.Target{ID: s.id}, Action: "url"}, nil); err != nil {
		t.log("session %s has no webUrl: %v", s.id, err)
	} else {
		to["webUrl"] = reply.URL
	}
}

// summary is what a list and the details have in common.
func (t *toolset) summary(ctx context.Context, s *replSession) (fields, api.Session, error) {
	info, err := t.Describe(ctx, s.id)
	if err != nil && !adapter.IsKind(err, api.NoSession) { // A session whose record has gone is terminated.
		return nil, info, err
	}
	summary := fields{
		"id": s.id, "displayName": cmp.Or(s.displayName, s.config.Title), "status": t.statusOf(s, info),
		"createdAt": timestamp(info.Created), "lastActivity": timestamp(info.Active),
	}
	t.addURL(ctx, summary, s)
	return summary, info, nil
}

func (t *toolset) list(ctx context.Context, _ mcptool.Arguments) (fields, error) {
	all, list := t.all(), []fields{}
	older := max(0, len(all)-maxSessions)
	for _, s := range all[older:] {
		summary, info, err := t.summary(ctx, s)
		if err != nil {
			return nil, err
		}
		summary["name"], summary["type"], summary["historyCount"] = s.config.Title, s.config.Type, len(info.History)
		list = append(list, summary)
	}
	reply := fields{"sessions": list}
	if older > 0 {
		reply["olderSessions"] = older
	}
	return reply, nil
}

func (t *toolset) details(ctx context.Context, s *replSession, _ mcptool.Arguments) (fields, error) {
	session, info, err := t.summary(ctx, s)
	if err != nil {
		return nil, err
	}
	last, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: s.id}, Latest: true}, nil)
	if err != nil {
		return nil, err
	}
	history := []string{}
	for _, command := range info.History[max(0, len(info.History)-maxListed):] {
		history = append(history, adapter.Clip(command.Text))
	}
	config := s.config
	config.Commands = nil
	for _, command := range s.config.Commands[:min(len(s.config.Commands), maxListed)] {
		config.Commands = append(config.Commands, adapter.Clip(command))
	}
	session["config"], session["currentDirectory"], session["history"] = config, info.WorkingDir, history
	session["lastOutput"] = rawOutput(last)
	t.locked(func() { session["lastError"] = s.lastError })
	reply := fields{"session": session}
	if url, ok := session["webUrl"]; ok {
		reply["webUrl"] = url
	}
	return reply, nil
}

func (t *toolset) fullOutput(ctx context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
	offset, limit := a.Int("offset"), min(cmp.Or(a.Int("limit"), usualPage), maxPage)
	var page []byte
	var total int64 // This counts characters by their first bytes, since a frame may end within one.
	_, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: s.id}, Waiting: api.Waiting{Whole: true}, Latest: true}, &client.Stream{
		Output: func(kind api.FrameKind, data []byte) error {
			for i := 0; kind == api.FrameStdout && i < len(data); i++ {
				if utf8.RuneStart(data[i]) {
					total++
				}
				if total > offset && total <= offset+limit {
					page = append(page, data[i])
				}
			}
			return nil
		},
	})
	length := int64(utf8.RuneCount(page))
	reply := fields{"output": string(page), "totalLength": total, "offset": offset, "length": length, "hasMore": offset+length < total}
	if offset+length < total {
		reply["nextOffset"] = offset + length
	}
	return reply, err
}

func (t *toolset) cleanText(ctx context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
	screen, err := t.Read(ctx, api.ReadRequest{Target: api.Target{ID: s.id}, View: "screen"}, nil)
	if err != nil || a.Flag("fullText") {
		return fields{"cleanText": strings.TrimSuffix(screen.Output, "\n")}, err
	}
	var row int
	_, _ = fmt.Sscanf(screen.Cursor, "%d,", &row) // Without a cursor there is no line.
	if lines := strings.Split(screen.Output, "\n"); row >= 1 && row <= len(lines) {
		return fields{"cleanText": lines[row-1]}, nil
	}
	return fields{"cleanText": ""}, nil
}
