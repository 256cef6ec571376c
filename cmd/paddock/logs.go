package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/render"
)

func (a *app) logs() *cobra.Command {
	var request api.LogsRequest
	var view string
	cmd := &cobra.Command{
		Use:   "logs ID...",
		Short: "Print a session's log",
		Long: `Print a session's whole log as clean text. With --json, each line is an object with its number and time.
With several sessions, each line comes after its session's name. The ID '*' means the workspace's services.`,
		Example: `  paddock logs web
  paddock logs -f --tail 20 --timestamps web
  paddock logs --grep 'ERROR|panic' --stream stderr web
  paddock logs -f web worker
  paddock logs --view screen editor`,
		Args: takes(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Target, request.Several = sessionsOf(args)
			request.JSON = a.json
			if view != "text" {
				return a.reportEach(a.client.Read(cmd.Context(), api.ReadRequest{
					Target: request.Target, Several: request.Several, View: view,
					From: request.From, Lines: request.Lines, Tail: request.Tail, Grep: request.Grep, Stream: request.Stream,
					Context: request.Context, Offset: request.Offset,
				}, nil))
			}
			request.OnlyNew = cmd.Flags().Changed("tail") && request.Tail == 0
			if request.Follow && !a.json && (len(args) > 1 || strings.ContainsAny(args[0], ",*")) {
				defer a.showNews()() // The end of one among several would go unseen.
			}
			reply, err := a.client.Logs(cmd.Context(), request, a.logPrinter())
			for _, status := range api.StatusesOf(reply) {
				if status.Dropped > 0 || status.Warning != "" || status.Hint != "" {
					fmt.Fprintln(os.Stderr, render.Status(status))
				}
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&request.Follow, "follow", "f", false, "go on printing until the sessions have ended")
	flags.Int64VarP(&request.Tail, "tail", "n", 0, "start with the last `N` lines")
	flags.Int64Var(&request.From, "from", 0, "start at line `N`, from 1")
	flags.Int64Var(&request.Lines, "lines", 0, "print at most `N` lines")
	flags.StringVar(&request.Grep, "grep", "", "print the lines that match this `regex`")
	flags.Int64VarP(&request.Context, "context", "C", 0, "with --grep, also print `N` lines before and after each match")
	flags.Int64Var(&request.Offset, "offset", 0, "skip the first `N` bytes of line --from")
	flags.StringVar(&request.Stream, "stream", "", "print only `stdout` or stderr")
	flags.BoolVarP(&request.Timestamps, "timestamps", "t", false, "put each line's time before it")
	flags.StringVar(&view, "view", "text", viewHelp)
	return a.onSessions(cmd)
}

// logPrinter returns a stream that prints the log of one session, or the logs of several.
func (a *app) logPrinter() *client.Stream {
	plain, named := writeTo(os.Stdout), &namedLines{out: os.Stdout}
	return &client.Stream{Output: func(kind api.FrameKind, data []byte) error {
		if kind != api.FrameLines {
			return plain.Output(kind, data)
		}
		var lines api.Lines
		if err := json.Unmarshal(data, &lines); err != nil {
			return err
		}
		if a.json {
			return writeJSONLines(os.Stdout, lines.ID, lines.Name, lines.Text)
		}
		name := cmp.Or(lines.Name, lines.ID)
		named.makeRoom(name)
		return named.write(name, lines.Text)
	}}
}

// writeJSONLines prints lines that are JSON objects, with their session's id and name added.
func writeJSONLines(out io.Writer, id, name string, text []byte) error {
	var labelled bytes.Buffer
	encoder := json.NewEncoder(&labelled)
	encoder.SetEscapeHTML(false)
	for line := range bytes.Lines(text) {
		object := struct {
			ID   string          `json:"id"`
			Name string          `json:"name,omitempty"`
			Line json.RawMessage `json:"line"`
			Text json.RawMessage `json:"text"`
			Time json.RawMessage `json:"time"`
		}{ID: id, Name: name}
		if err := cmp.Or(json.Unmarshal(line, &object), encoder.Encode(object)); err != nil {
			return err
		}
	}
	_, err := labelled.WriteTo(out)
	return err
}
