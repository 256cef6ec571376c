package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
)

func (a *app) logs() *cobra.Command {
	var request api.LogsRequest
	var view string
	cmd := &cobra.Command{
		Use:   "logs ID",
		Short: "Print a session's log",
		Long:  "Print a session's whole log as clean text. With --json, each line is an object with its number and time.",
		Example: `  paddock logs web
  paddock logs -f --tail 20 --timestamps web
  paddock logs --grep 'ERROR|panic' --stream stderr web
  paddock logs --view screen editor`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.ID, request.JSON = args[0], a.json
			if view != "text" {
				return a.report(a.client.Read(cmd.Context(), api.ReadRequest{
					Target: request.Target, View: view,
					From: request.From, Lines: request.Lines, Tail: request.Tail, Grep: request.Grep, Stream: request.Stream,
				}, nil))
			}
			request.OnlyNew = cmd.Flags().Changed("tail") && request.Tail == 0
			reply, err := a.client.Logs(cmd.Context(), request, writeTo(os.Stdout))
			if reply.Dropped > 0 || reply.Warning != "" {
				fmt.Fprintln(os.Stderr, render.Status(reply.Status))
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&request.Follow, "follow", "f", false, "go on printing until the session ends")
	flags.Int64VarP(&request.Tail, "tail", "n", 0, "start with the last `N` lines")
	flags.Int64Var(&request.From, "from", 0, "start at line `N`, from 1")
	flags.Int64Var(&request.Lines, "lines", 0, "print at most `N` lines")
	flags.StringVar(&request.Grep, "grep", "", "print the lines that match this `regex`")
	flags.StringVar(&request.Stream, "stream", "", "print only `stdout` or stderr")
	flags.BoolVarP(&request.Timestamps, "timestamps", "t", false, "put each line's time before it")
	flags.StringVar(&view, "view", "text", "text, screen (the terminal as shown) or summary (errors, grouped)")
	return a.onSession(cmd)
}
