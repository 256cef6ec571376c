package main

import (
	"bytes"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
)

func (a *app) send() *cobra.Command {
	var request api.SendRequest
	var w waitFlags
	cmd := &cobra.Command{
		Use:   "send ID [TEXT]",
		Short: "Type into a session",
		Long: `Type TEXT and Enter, then any --keys, and print what follows.
A TEXT of - is read from stdin, which keeps a secret out of your shell's history.`,
		Example: `  paddock send installer yes
  paddock send editor --keys Escape --keys : --keys q --keys Enter
  paddock send sorter --eof
  pass show db | paddock send psql --secret -`,
		Args: takes(1, 2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request.ID, request.Waiting = args[0], w.waiting(5*time.Second)
			request.EnterImplied = !cmd.Flags().Changed("enter")
			switch {
			case len(args) == 1:
				request.Enter = request.Enter && cmd.Flags().Changed("enter")
			case args[1] == "-":
				request.Text, err = readInput()
				if err != nil {
					return err
				}
				request.Enter = request.Enter && !bytes.HasSuffix(request.Text, []byte("\n"))
			default:
				request.Text = []byte(args[1])
			}
			return a.report(a.relay(func(s *client.Stream) (api.Reply, error) { return a.client.Send(cmd.Context(), request, s) }))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&request.Enter, "enter", true, "press Enter after TEXT")
	flags.StringArrayVarP(&request.Keys, "keys", "k", nil, "then press this `key`: Enter, C-c, Up, Escape…")
	flags.BoolVar(&request.EOF, "eof", false, "then end its input")
	flags.BoolVar(&request.Secret, "secret", false, "keep TEXT out of every log")
	w.addWait(cmd, "5s")
	w.addUntil(cmd)
	w.addView(cmd)
	return a.onSession(cmd)
}
