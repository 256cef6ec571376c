//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"testing"
)

// liveSessions are the ids that the command line shows as live.
func (p *paddock) liveSessions() (ids []string) {
	p.t.Helper()
	var sessions []struct {
		ID   string
		Live bool
	}
	p.json(&sessions, "ls", "--json")
	for _, s := range sessions {
		if s.Live {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// says checks the whole of a reply that has no status line.
func (r reply) says(text string) reply {
	r.t.Helper()
	if r.is(""); r.text != text {
		r.fail("want exactly %.300q", text)
	}
	return r
}

// A hastyClient writes several calls at once, which the official client cannot do
// in a known order.
type hastyClient struct {
	t   *testing.T
	in  io.Writer
	out *json.Decoder
}

func (p *paddock) hastyClient(flags ...string) hastyClient {
	cmd := p.command(append([]string{"mcp"}, flags...)...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _, _ = in.Close(), cmd.Wait() })
	return hastyClient{p.t, in, json.NewDecoder(out)}
}

// together takes tool, arguments, …, and returns the reply to the last.
func (c hastyClient) together(calls ...any) reply {
	c.t.Helper()
	var lines bytes.Buffer
	for i := 0; i < len(calls); i += 2 {
		_ = json.NewEncoder(&lines).Encode(args{"jsonrpc": "2.0", "id": i, "method": "tools/call", "params": args{"name": calls[i], "arguments": calls[i+1]}})
	}
	_, _ = lines.WriteTo(c.in) // the replies would be missing
	last := reply{t: c.t, asked: "calls sent together"}
	for range len(calls) / 2 {
		var response struct {
			ID     int
			Result struct {
				IsError bool
				Content []struct{ Text string }
			}
		}
		if err := c.out.Decode(&response); err != nil || response.Result.IsError || response.Result.Content == nil {
			c.t.Fatalf("%+v, %v", response, err)
		}
		if response.ID == len(calls)-2 {
			last.text = response.Result.Content[0].Text
		}
	}
	return last
}
