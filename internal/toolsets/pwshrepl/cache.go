package pwshrepl

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

const (
	// maxCached is how much of each stream's end is cached. Both must fit in
	// api.MaxInput as base64.
	maxCached = 2 << 20
	// maxPublished is how much of each stream's end goes into an environment variable, and
	// publishedJobs how many jobs have those. No program can start in too large an environment.
	maxPublished  = 16_000
	publishedJobs = 16
)

// cacheIfEnded puts an ended process's output in the session's cache. It returns a note
// if it could not, and a later call then tries again.
func (t *toolset) cacheIfEnded(ctx context.Context, s *session, job *job) (note string) {
	info, err := t.Describe(ctx, job.id)
	if err != nil || job.cached || !hasEnded(info) {
		return ""
	}
	entry := fields{"Script": job.script, "Timestamp": info.Created.Format(time.RFC3339Nano)}
	if info.Exit != nil {
		entry["ExitCode"] = *info.Exit
	}
	said, err := t.start(ctx, s)
	if repl, err := t.Describe(ctx, s.id); err == nil && repl.Live && !repl.AtPrompt {
		return said
	}
	texts := map[string]string{}
	for key, stream := range map[string]string{"Output": "stdout", "Error": "stderr"} {
		output := tail{limit: maxCached}
		if err == nil {
			_, err = t.Logs(ctx, api.LogsRequest{Target: api.Target{ID: job.id}, Stream: stream}, &client.Stream{Output: output.add})
		}
		entry[key] = []string{}
		if output.total > 0 {
			entry[key] = output.text(job.id)
		}
		output.limit = maxPublished
		texts[stream] = output.text(job.id)
	}
	var reply api.Reply
	if err == nil {
		values := fields{"Action": "Store", "Key": job.name, "Entry": entry, "Env": s.publish(job.name, texts)}
		reply, err = t.runGlue(ctx, s.id, "caching the output of "+job.label(), values)
	}
	job.cached = err == nil
	if job.cached || adapter.IsKind(err, api.Busy) {
		return adapter.JoinLines(said, adapter.Aftermath(reply.Status))
	}
	return adapter.JoinLines(said, fmt.Sprintf("[The output of %s could not be cached: %v]", job.label(), err))
}

// publish returns the changes to the environment that put a job's output in NAME_stdout and
// NAME_stderr, and remove those of the oldest job if there are too many.
func (s *session) publish(name string, texts map[string]string) (changes []string) {
	if strings.ContainsAny(name, "=\x00") || len(name) > adapter.MaxLabel {
		return nil
	}
	s.published = append(slices.DeleteFunc(s.published, func(other string) bool { return other == name }), name)
	for stream, text := range texts {
		changes = append(changes, name+"_"+stream+"="+text)
		if len(s.published) > publishedJobs {
			changes = append(changes, s.published[0]+"_"+stream)
		}
	}
	s.published = s.published[max(0, len(s.published)-publishedJobs):]
	return changes
}

// A tail keeps the last limit bytes of a stream.
type tail struct {
	limit, total int
	data         []byte
}

func (t *tail) add(_ api.FrameKind, data []byte) error {
	t.data, t.total = append(t.data, data...), t.total+len(data)
	t.data = t.data[max(0, len(t.data)-t.limit):]
	return nil
}

// lines returns what fits, from the start of a line if one starts there.
func (t *tail) lines() []byte {
	if t.total <= t.limit {
		return t.data
	}
	end := t.data[len(t.data)-t.limit:]
	return end[bytes.IndexByte(end, '\n')+1:]
}

// omission says where the rest is, if there is any.
func (t *tail) omission(id string) string {
	if t.total <= t.limit {
		return ""
	}
	return fmt.Sprintf("[… %d earlier bytes are only in paddock logs %s]", t.total-len(t.lines()), id)
}

func (t *tail) text(id string) string { return adapter.JoinLines(t.omission(id), string(t.lines())) }
