package doctor

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/paddock/paddock/platform"
)

// A helper finds the program and its leash in these variables.
const (
	programVariable = "PADDOCK_DOCTOR"
	leashVariable   = "PADDOCK_DOCTOR_LEASH"
)

const (
	// helperLife bounds a helper whose leash nobody removes.
	helperLife = 2 * time.Minute
	poll       = 20 * time.Millisecond
	// A helper prints helperReady when it can be acted on.
	helperReady = "the helper is ready"
	// interruptedStatus is a status that no default handling of Ctrl-C gives.
	interruptedStatus = 42
)

// A leash is a folder through which the doctor ends its helpers without the daemon, so that
// a machine which fails a check is not left with a stray process. A child holds a lock
// there: the OS, and not the daemon, then says whether it lives.
type leash string

func (l leash) lock() string    { return filepath.Join(string(l), "lock") }
func (l leash) started() string { return filepath.Join(string(l), "started") }

// slack is the file that lets helpers live. Windows could not remove the folder itself under a lock.
func (l leash) slack() string { return filepath.Join(string(l), "slack") }

func (l leash) extend() error { return os.WriteFile(l.slack(), nil, 0o600) }
func (l leash) pull()         { _ = os.Remove(l.slack()) } // It may be pulled already.

// childLives returns an error if it cannot tell.
func (l leash) childLives() (bool, error) {
	lock, err := platform.TryLock(l.lock())
	if lock != nil {
		return false, lock.Close()
	}
	return err == nil, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

var roles = map[string]func(leash) error{
	"parent": playParent, "child": playChild, "interruptible": playInterruptible, "long-line": playLongLine,
	"question": playQuestion, "size": playSize, "listener": playListener, "glutton": playGlutton,
}

// PlayHelper is the program that a check has started.
func PlayHelper(role string) error {
	play, l := roles[role], leash(os.Getenv(leashVariable))
	if play == nil || l == "" {
		return errors.New("only paddock doctor starts its helpers")
	}
	return play(l)
}

// hold returns when the leash is pulled, or the helper's life is over.
func (l leash) hold() {
	for deadline := time.Now().Add(helperLife); time.Now().Before(deadline) && exists(l.slack()); {
		time.Sleep(poll)
	}
}

// exitWhenPulled is for a helper that waits for something else.
func (l leash) exitWhenPulled() {
	go func() {
		l.hold()
		os.Exit(1)
	}()
}

func playParent(l leash) error {
	// This is how the daemon itself gets away from its client.
	argv := helperArgv(os.Getenv(programVariable), "child")
	if _, err := platform.Detach(argv, os.Environ(), os.Stdout, os.Stderr); err != nil {
		return err
	}
	l.hold()
	return nil
}

// playChild survives every signal that it can.
func playChild(l leash) error {
	// On Windows, only a signal that is caught spares the process.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	lock, err := platform.TryLock(l.lock())
	if lock == nil {
		return errors.Join(errors.New("cannot take the child's lock"), err)
	}
	defer lock.Close()
	if err := os.WriteFile(l.started(), nil, 0o600); err != nil {
		return err
	}
	fmt.Println(helperReady)
	l.hold()
	return nil
}

func playInterruptible(l leash) error {
	l.exitWhenPulled()
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	fmt.Println(helperReady)
	<-interrupts
	os.Exit(interruptedStatus)
	return nil
}

func playLongLine(leash) error {
	_, err := fmt.Println(longLine())
	return err
}

func playQuestion(l leash) error {
	l.exitWhenPulled()
	fmt.Print("Name? ")
	line, err := bufio.NewReader(os.Stdin).ReadString('\n')
	fmt.Println("hi", strings.TrimSpace(line))
	return err
}

// playSize prints the terminal's size at the start, and after each line of input.
func playSize(l leash) error {
	l.exitWhenPulled()
	for lines := bufio.NewScanner(os.Stdin); ; {
		cols, rows, err := term.GetSize(int(os.Stdout.Fd()))
		if err != nil {
			return err
		}
		fmt.Printf("size %dx%d.\n", cols, rows)
		if !lines.Scan() {
			return lines.Err()
		}
	}
}

func playListener(l leash) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	fmt.Printf("port %d: %s\n", listener.Addr().(*net.TCPAddr).Port, helperReady)
	l.hold()
	return nil
}

// playGlutton takes twice the memory limit, once it has read a line.
func playGlutton(l leash) error {
	l.exitWhenPulled()
	fmt.Println(helperReady)
	if _, err := bufio.NewReader(os.Stdin).ReadString('\n'); err != nil {
		return err
	}
	block := make([]byte, 2*memoryLimitMB<<20)
	for i := 0; i < len(block); i += os.Getpagesize() {
		block[i] = 1
	}
	l.hold()
	runtime.KeepAlive(block)
	return nil
}

func helperArgv(program, role string) []string { return []string{program, "doctor", "helper", role} }
