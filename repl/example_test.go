//go:build unix

package repl_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

func Example() {
	dir, err := os.MkdirTemp("", "sessions")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	sup, err := supervisor.Open(supervisor.Options{Dir: dir})
	if err != nil {
		log.Fatal(err)
	}
	defer sup.Close()

	bash, err := presets.Load("", "bash")
	if err != nil {
		log.Fatal(err)
	}
	shell, err := repl.Start(sup, repl.Options{Preset: bash, Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}})
	if err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for _, code := range []string{"x=41", "echo $((x + 1)); (exit 3)"} {
		result, err := shell.Run(ctx, code)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%q, exit %d\n", result.Output, *result.Exit)
	}
	// Output:
	// "", exit 0
	// "42\n", exit 3
}
