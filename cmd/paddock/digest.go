package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/digest"
	"github.com/paddock/paddock/internal/terminal"
)

func (a *app) digest() *cobra.Command {
	var lines int
	cmd := &cobra.Command{
		Use:   "digest [FILE]",
		Short: "Summarise the errors and warnings in a build or test log",
		Long: `Find the diagnostics in a file or stdin, group and count them, and put errors first.
Colours, line endings, UTF-16 and prefixes such as timestamps make no difference.
Add patterns of your own in config.toml.`,
		Example: "  paddock digest build.log\n  make 2>&1 | paddock digest",
		Args:    takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if lines < 1 {
				return fmt.Errorf("--lines must be from 1, not %d", lines)
			}
			in := os.Stdin
			if len(args) == 1 && args[0] != "-" {
				var err error
				in, err = os.Open(args[0])
				if err != nil {
					return err
				}
				defer in.Close()
			}
			found, err := digestOf(in)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(found.Report())
			}
			_, err = fmt.Println(found.Summary(lines))
			return err
		},
	}
	cmd.Flags().IntVar(&lines, "lines", 15, "print at most `N` lines")
	return a.withJSON(cmd)
}

func digestOf(in io.Reader) (*digest.Digest, error) {
	home, err := config.FindHome()
	if err != nil {
		return nil, err
	}
	settings, err := home.Load()
	if err != nil {
		return nil, err
	}
	matcher, err := digest.New(settings.Patterns)
	if err != nil {
		return nil, err
	}
	found := matcher.Digest()
	return found, terminal.CleanLines(digest.Decode(in), found.Add)
}
