package main

import (
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/platform"
)

// openerPatience is how long the program that opens a browser gets to fail. Some
// stay for as long as the browser does.
const openerPatience = time.Second

func (a *app) web() *cobra.Command {
	var noOpen bool
	cmd := &cobra.Command{
		Use:   "web [ID]",
		Short: "Watch sessions in a browser, and take over",
		Long: `Print the link to the dashboard, or to one session's terminal, and open it in a browser.
The link works on this machine only. Whoever has it can type in every session, until the daemon stops.`,
		Example: "  paddock web\n  paddock web python\n  paddock web --no-open",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request := api.ManageRequest{Action: "url"}
			if len(args) == 1 {
				request.ID = args[0]
			}
			reply, err := a.client.Manage(cmd.Context(), request, nil)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(reply)
			}
			fmt.Println(reply.URL)
			if noOpen {
				return nil
			}
			request.Value = api.OneTime
			reply, err = a.client.Manage(cmd.Context(), request, nil)
			if err != nil {
				return err
			}
			if err := openBrowser(reply.URL); err != nil {
				fmt.Fprintf(os.Stderr, "paddock: cannot open a browser (%v): open the link yourself\n", err)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "only print the link, as --json does")
	return a.onSession(cmd)
}

func openBrowser(url string) error {
	argv := platform.BrowserArgv(url)
	opener := exec.Command(argv[0], argv[1:]...)
	if err := opener.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- opener.Wait() }()
	select {
	case err := <-ended:
		if err != nil {
			return fmt.Errorf("%s: %w", argv[0], err)
		}
	case <-time.After(openerPatience):
	}
	return nil
}
