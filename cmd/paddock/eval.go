package main

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
)

func (a *app) eval() *cobra.Command {
	var request api.EvalRequest
	var w waitFlags
	cmd := &cobra.Command{
		Use:   "eval [flags] PRESET [CODE]",
		Short: "Run code in a REPL that keeps its state",
		Long: `Run code in a REPL, which starts on first use and stays until it is stopped.
Without CODE it is read from stdin. The session is named as the preset, unless -s says otherwise;
with -s, a PRESET of - means whatever that session runs.`,
		Example: `  paddock eval python 'x = 41'
  paddock eval python 'x + 1'
  paddock eval -s build --timeout 10m bash < build.sh
  paddock eval bash -- '-x is code, not a flag'`,
		Args:              takes(1, 2),
		ValidArgsFunction: completePresets,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Preset = args[0]
			if args[0] == "-" && request.Session != "" {
				request.Preset = ""
			}
			if len(args) == 2 {
				request.Code = args[1]
			} else {
				code, err := readInput()
				if err != nil {
					return err
				}
				request.Code = strings.TrimPrefix(string(code), "\ufeff")
			}
			if len(request.Code) <= api.MaxInput && !utf8.ValidString(request.Code) {
				return errors.New("the code is not UTF-8 text: save it as UTF-8")
			}
			request.Waiting = w.waiting(api.Forever)
			reply, err := a.relay(func(s *client.Stream) (api.Reply, error) { return a.client.Eval(cmd.Context(), request, s) })
			if err := a.finish(reply, err); err != nil {
				return err
			}
			return w.exitFor(reply.Status)
		},
	}
	cmd.Flags().StringVarP(&request.Session, "session", "s", "", "the REPL's `name`")
	_ = cmd.RegisterFlagCompletionFunc("session", completeSessions) // The flag exists.
	startFlags(cmd, &request.Start)
	w.addWait(cmd, "no limit")
	w.addUntil(cmd)
	w.addView(cmd)
	return a.withClient(cmd)
}
