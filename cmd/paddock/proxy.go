package main

import (
	"os"

	"github.com/spf13/cobra"
)

func (a *app) proxy() *cobra.Command {
	return &cobra.Command{
		Use:   "proxy",
		Short: "Join stdin and stdout to the daemon, for a client on another machine",
		Long: `Join stdin and stdout to this machine's daemon, starting it if need be. A client with --host runs
this through ssh, docker or kubectl. Its sessions start in this environment, in the home directory.`,
		Example: `  # in config.toml on the other machine:
  [hosts.box]
  command = ["docker", "exec", "-i", "box", "paddock", "proxy"]
  # and then:
  paddock ls --host box`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			l, err := local()
			if err != nil {
				return err
			}
			if home, err := os.UserHomeDir(); err == nil {
				_ = os.Chdir(home) // A container's user may have none, and stays where it is.
			}
			return l.Proxy(cmd.Context(), os.Stdin, os.Stdout)
		},
	}
}
