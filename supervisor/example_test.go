package supervisor_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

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

	// The timeout would end the shell and everything that it had started.
	session, err := sup.Start(supervisor.Spec{Script: "echo hello", Env: os.Environ(), Dir: dir, Timeout: time.Minute})
	if err != nil {
		log.Fatal(err)
	}
	status := session.Wait(context.Background(), supervisor.Wait{})
	fmt.Println(status.State, *status.Exit)
	if _, err := io.Copy(os.Stdout, session.Output()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// done 0
	// hello
}

func ExampleSession_Follow() {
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

	// Without a Dir, it runs in the current directory.
	session, err := sup.Start(supervisor.Spec{Script: "echo one\necho two", Env: os.Environ()})
	if err != nil {
		log.Fatal(err)
	}
	for line, err := range session.Follow(context.Background(), supervisor.Pos{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(line.Number, line.Text)
	}
	// Output:
	// 1 one
	// 2 two
}

func ExampleCommand_Follow() {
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

	session, err := sup.Start(supervisor.Spec{Script: "echo first", Env: os.Environ()})
	if err != nil {
		log.Fatal(err)
	}
	session.Wait(context.Background(), supervisor.Wait{})
	if err := session.Restart(supervisor.Spec{Script: "echo second", Env: os.Environ()}); err != nil {
		log.Fatal(err)
	}

	// The log holds the output of both commands. This follows only the second.
	for line, err := range session.Last().Follow(context.Background()) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(line.Number, line.Text)
	}
	// Output:
	// 2 second
}
