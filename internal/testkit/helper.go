package testkit

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"time"
)

const (
	helperFlag = "-paddock-helper"
	// helperLife bounds every helper, should a test fail to end it.
	helperLife = 2 * Patience
)

// Helper returns the argv of a program that takes these steps in order:
//
//	print TEXT, warn TEXT   a line on stdout, on stderr
//	ask TEXT                a prompt; then it prints "got " and the line typed
//	seq N                   the lines 1 to N
//	cat                     stdin to stdout
//	env NAME, pwd           prints it
//	hold FILE               takes a Child's lock
//	launch FILE             starts that Child, and waits until it has its lock
//	await FILE              waits until the file exists
//	fail-until FILE N       exits with 1 unless this is its Nth run
//	listen PORT             on loopback
//	allocate MB             and touches it
//	catch                   prints "caught" at each Ctrl-C from now on
//	exit N, sleep           the last step; the default is exit 0
func Helper(steps ...string) []string {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return append([]string{self, helperFlag}, steps...)
}

func runSteps(first string, rest []string) int {
	time.AfterFunc(helperLife, func() { os.Exit(99) })
	words := append([]string{first}, rest...)
	next := func() string {
		word := words[0]
		words = words[1:]
		return word
	}
	number := func() int { return must(strconv.Atoi(next())) }
	stdin := bufio.NewReader(os.Stdin)
	var kept []any
	for len(words) > 0 {
		switch step := next(); step {
		case "print":
			fmt.Println(next())
		case "warn":
			fmt.Fprintln(os.Stderr, next())
		case "ask":
			fmt.Print(next())
			line, _ := stdin.ReadString('\n')
			fmt.Print("got ", line)
		case "seq":
			out := bufio.NewWriter(os.Stdout)
			for i := range number() {
				fmt.Fprintln(out, i+1)
			}
			_ = out.Flush()
		case "cat":
			must(io.Copy(os.Stdout, stdin))
		case "env":
			fmt.Println(os.Getenv(next()))
		case "pwd":
			fmt.Println(must(os.Getwd()))
		case "hold":
			kept = append(kept, hold(next()))
		case "launch":
			launch(Child(next()))
		case "await":
			for path := next(); !exists(path); {
				time.Sleep(5 * time.Millisecond)
			}
		case "fail-until":
			file := must(os.OpenFile(next(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
			must(file.WriteString("x"))
			if must(file.Stat()).Size() < int64(number()) {
				return 1
			}
		case "listen":
			kept = append(kept, must(net.Listen("tcp", "127.0.0.1:"+next())))
		case "allocate":
			block := make([]byte, number()<<20)
			for i := 0; i < len(block); i += 4096 {
				block[i] = 1
			}
			kept = append(kept, block)
		case "catch":
			catch()
		case "exit":
			return number()
		case "sleep":
			time.Sleep(helperLife)
		default:
			runOSStep(step, words)
		}
	}
	runtime.KeepAlive(kept)
	return 0
}

func launch(child Child) {
	argv := child.Argv()
	must(0, exec.Command(argv[0], argv[1:]...).Start())
	for !child.Alive() {
		time.Sleep(5 * time.Millisecond)
	}
}

func catch() {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, os.Interrupt)
	go func() {
		for range caught {
			fmt.Println("caught")
		}
	}()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
