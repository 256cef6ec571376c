package replmcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

const (
	usualPage      = 40_000.0 // This is in characters.
	scrollbackRows = 1000
)

// The statuses of a session.
const (
	statusInitializing = "initializing"
	statusReady        = "ready"
	statusExecuting    = "executing"
	statusError        = "error"
	statusTerminated   = "terminated"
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
	case s.id == "":
		return statusError
	case !info.Live:
		return statusTerminated
	case s.declared != "":
		return s.declared
	case info.AtPrompt || info.Unfinished:
		return statusReady
	case s.starting:
		return statusInitializing
	}
	return statusExecuting
}

// addURL adds the session's link if it can get one. The session works without it.
func (t *toolset) addURL(ctx context.Context, to fields, s *replSession) {
	if !t.GivesLinks() || s.id == "" {
		return
	}
	if reply, err := t.Manage(ctx, api.ManageRequest{Target: api.Target{ID: s.id}, Action: "url"}, nil); err != nil {
		t.log(s, "has no webUrl: %v", err)
	} else {
		to["webUrl"] = reply.URL
	}
}

// summary is what a list and the details have in common.
func (t *toolset) summary(ctx context.Context, s *replSession) (fields, api.Session, error) {
	info := api.Session{Active: s.created}
	if s.id != "" {
		known, err := t.Describe(ctx, s.id)
		if err == nil {
			info = known
		} else if !adapter.IsKind(err, api.NoSession) { // A session whose record has gone is terminated.
			return nil, info, err
		}
	}
	summary := fields{
		"id": s.name, "displayName": cmp.Or(s.displayName, s.config.Title), "status": t.statusOf(s, info),
		"createdAt": timestamp(s.created), "lastActivity": timestamp(info.Active),
	}
	t.addURL(ctx, summary, s)
	return summary, info, nil
}

func (t *toolset) list(ctx context.Context, _ mcptool.Arguments) (fields, error) {
	list := []fields{}
	for _, s := range t.all() {
		summary, _, err := t.summary(ctx, s)
		if err != nil {
			return nil, err
		}
		summary["name"], summary["type"] = s.config.Title, s.config.Type
		t.locked(func() { summary["historyCount"] = len(s.history) })
		list = append(list, summary)
	}
	return fields{"sessions": list}, nil
}

func (t *toolset) details(ctx context.Context, s *replSession, _ mcptool.Arguments) (fields, error) {
	session, info, err := t.summary(ctx, s)
	if err != nil {
		return nil, err
	}
	session["config"], session["currentDirectory"] = s.config, cmp.Or(info.WorkingDir, s.config.StartingDirectory)
	t.locked(func() {
		session["history"] = append([]string{}, s.history...)
		session["lastOutput"], session["lastError"] = s.lastOutput, s.lastError
	})
	if !info.Live && info.Exit != nil {
		session["lastError"] = fmt.Sprintf("Process exited with code %d", *info.Exit)
	}
	reply := fields{"session": session}
	if url, ok := session["webUrl"]; ok {
		reply["webUrl"] = url
	}
	return reply, nil
}

func (t *toolset) fullOutput(ctx context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
	offset, limit := a.Int("offset"), int64(mcptool.Get(a, "limit", usualPage))
	var page []byte
	var total int64 // This counts characters by their first bytes, since a frame may end within one.
	err := t.streamOutput(ctx, s, &client.Stream{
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

// streamOutput sends all that the session has printed since the last input that waited. If that
// began no command, it sends the output of the command that took it.
func (t *toolset) streamOutput(ctx context.Context, s *replSession, to *client.Stream) error {
	info, err := t.Describe(ctx, s.id)
	if err != nil {
		return err
	}
	var earlier int
	t.locked(func() { earlier = s.earlierCommands })
	target := api.Target{ID: s.id}
	first := slices.IndexFunc(info.History, func(c api.Command) bool { return c.Number > earlier })
	// At a hook's prompt the log has only output, which may have gone on after the last command.
	if first >= 0 && (first < len(info.History)-1 || info.State == api.Idle) {
		_, err = t.Logs(ctx, api.LogsRequest{Target: target, From: info.History[first].Line}, to)
	} else {
		_, err = t.Read(ctx, api.ReadRequest{Target: target, Waiting: api.Waiting{Whole: true}, Latest: true}, to)
	}
	return err
}

func (t *toolset) cleanText(ctx context.Context, s *replSession, a mcptool.Arguments) (fields, error) {
	target := api.Target{ID: s.id}
	if a.Flag("fullText") {
		request := api.ReadRequest{Target: target, View: "screen"}
		if t.daemonHas(ctx, api.FeatureScrollback) {
			request = api.ReadRequest{Target: target, Scrollback: scrollbackRows}
		}
		screen, err := t.Read(ctx, request, nil)
		rows := slices.DeleteFunc(strings.Split(screen.Output, "\n"), func(row string) bool { return row == "" })
		return fields{"cleanText": strings.Join(rows, "\n"), "fullText": true}, err
	}
	screen, err := t.Read(ctx, api.ReadRequest{Target: target, View: "screen"}, nil)
	reply := fields{"cleanText": "", "fullText": false}
	var row int
	_, _ = fmt.Sscanf(screen.Cursor, "%d,", &row) // Without a cursor there is no line.
	if lines := strings.Split(screen.Output, "\n"); row >= 1 && row <= len(lines) {
		reply["cleanText"] = lines[row-1]
	}
	return reply, err
}
