package main

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/config"
)

// app is what the commands share.
type app struct {
	json   bool
	host   string
	client *client.Client
}

// local returns the way to the daemon of this user's home.
func local() (client.Local, error) {
	home, err := config.FindHome()
	return client.Local{Home: home, Build: thisBuild(), File: programFile(), Warn: func(text string) { fmt.Fprintln(os.Stderr, "paddock:", text) }}, err
}

func (a *app) close() {
	if a.client != nil {
		a.client.Close()
	}
}

// withClient gives a command a client for the daemon, and the flags --host and --json.
func (a *app) withClient(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&a.host, "host", "", "another `machine`: ssh://user@name, or a name from config.toml")
	_ = cmd.RegisterFlagCompletionFunc("host", completeHosts) // The flag exists.
	return a.withLocalClient(cmd)
}

// withLocalClient is withClient for a command that is about this machine alone.
func (a *app) withLocalClient(cmd *cobra.Command) *cobra.Command {
	cmd.PreRunE = func(*cobra.Command, []string) error {
		l, err := local()
		a.client = client.NewClient(l)
		a.client.Host = a.host
		return err
	}
	return a.withJSON(cmd)
}

// onSession is withClient for a command whose first argument is a session.
func (a *app) onSession(cmd *cobra.Command) *cobra.Command {
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return completeSessions(cmd, args, prefix)
	}
	return a.withClient(cmd)
}

func (a *app) withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.json, "json", false, "print the result as JSON")
	return cmd
}

// takes accepts from least to most arguments, or any more if most is negative.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least {
			return fmt.Errorf("too few arguments; usage: %s", cmd.UseLine())
		}
		if most >= 0 && len(args) > most {
			return fmt.Errorf("unexpected argument %q; usage: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

func printJSON(v any) error {
	if reply, ok := v.(api.Reply); ok {
		reply.Omissions = nil // The notes in the output say the same.
		for i := range reply.Blocks {
			reply.Blocks[i].Omissions = nil
		}
		v = reply
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// A duration is a flag that takes "90s", "5m" or a number of seconds.
type duration struct{ value **time.Duration }

func (d duration) Type() string { return "duration" }

func (d duration) String() string {
	if *d.value == nil {
		return ""
	}
	return (*d.value).String()
}

func (d duration) Set(text string) error {
	value, err := config.ParseDuration(text)
	*d.value = &value
	return err
}

// durationOr returns a flag's value, or fallback if the flag was not given.
func durationOr(d *time.Duration, fallback time.Duration) time.Duration {
	if d == nil {
		return fallback
	}
	return *d
}

// startFlags adds the flags that run and eval share.
func startFlags(cmd *cobra.Command, start *api.Start) {
	flags := cmd.Flags()
	flags.StringVarP(&start.Cwd, "cwd", "C", "", "working `directory`")
	flags.StringArrayVarP((*[]string)(&start.Env), "env", "e", nil, "add the variable `NAME=VALUE`")
	flags.StringVar(&start.Environment, "environment", "", "a venv's folder, a conda name or prefix, or a Julia project")
	flags.Var(duration{&start.Timeout}, "timeout", "end the command and all that it started after this long")
}

// waitFlags say how long a command waits.
type waitFlags struct {
	wait  *time.Duration
	until string
	port  int
	view  string
}

func (w *waitFlags) addWait(cmd *cobra.Command, usual string) {
	cmd.Flags().Var(duration{&w.wait}, "wait", "stop waiting after this long, and leave it running (default "+usual+")")
}

func (w *waitFlags) addUntil(cmd *cobra.Command) {
	cmd.Flags().StringVar(&w.until, "until", "", "wait until the output matches this `regex`")
}

func (w *waitFlags) addPort(cmd *cobra.Command) {
	cmd.Flags().IntVar(&w.port, "until-port", 0, "wait until this loopback `port` listens")
}

// viewHelp describes the flag --view.
const viewHelp = "text, screen (the terminal as shown) or summary (errors, grouped)"

func (w *waitFlags) addView(cmd *cobra.Command) {
	cmd.Flags().StringVar(&w.view, "view", "", "print this `view` of the output: "+viewHelp)
}

// waiting asks for all of the text as it comes, unless another view takes its place.
func (w *waitFlags) waiting(usual time.Duration) api.Waiting {
	waiting := api.Waiting{Wait: durationOr(w.wait, usual), Until: w.until, UntilPort: w.port, Whole: w.showsText()}
	waiting.FollowScreen, waiting.Condense = w.view == "", true
	if !w.showsText() {
		waiting.ReplyView = w.view
	}
	return waiting
}

func (w *waitFlags) showsText() bool { return w.view == "" || w.view == "text" }
