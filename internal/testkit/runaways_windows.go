package testkit

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/windows"

	"github.com/paddock/paddock/platform"
)

// NewRunaways prepares seven kinds of child. The script is for cmd.
func NewRunaways(t testing.TB) (r Runaways) {
	var steps []string
	for _, kind := range []struct{ name, how, before, after string }{
		{"background", "plain", "", "sleep"},
		{"new-group", "group", "", "sleep"},
		{"new-console", "console", "", "sleep"},
		{"breakaway", "breakaway", "", "sleep"},
		{"orphan", "plain", "via detached", "sleep"},
		{"suspended", "detached", "", "stop"},
		{"deaf", "plain", "deaf", "sleep"},
	} {
		child := NewChild(t, kind.name)
		r.Children = append(r.Children, child)
		steps = append(steps, kind.how, strings.Join(append(strings.Fields(kind.before), "hold", string(child), kind.after), "*"))
	}
	r.Argv = Helper(append([]string{"scatter"}, steps...)...)
	r.Script = Quote(r.Argv)
	return r
}

func runOSStep(step string, rest []string) {
	switch step {
	case "deaf":
		signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)
	case "stop":
		_, _, _ = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtSuspendProcess").Call(uintptr(windows.CurrentProcess()))
		time.Sleep(helperLife)
	case "via": // It leaves the other steps to a child, and exits.
		spawn(rest[0], rest[1:])
		os.Exit(0)
	case "scatter": // It starts a child for each pair of words, and ignores Ctrl-C.
		for ; len(rest) > 0; rest = rest[2:] {
			spawn(rest[0], strings.Split(rest[1], "*"))
		}
		runOSStep("deaf", nil)
		time.Sleep(helperLife)
	case "launch-named": // It starts a child with the steps in each file that is named on stdin.
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			spawn("plain", []string{"steps", lines.Text()})
		}
	case "steps":
		steps := strings.Split(string(must(os.ReadFile(rest[0]))), "\n")
		os.Exit(runSteps(steps[0], steps[1:]))
	case "own": // It runs the other words as a tree.
		host := must(platform.NewHost(true))
		os.Exit(must(host.Start(platform.Spec{Argv: rest, Dir: os.TempDir(), Output: func(platform.Stream, []byte) {}})).Wait())
	case "detach":
		fmt.Println(must(platform.Detach(Helper(rest...), os.Environ(), nil, nil)))
	case "code-page":
		must(0, windows.SetConsoleOutputCP(uint32(must(strconv.Atoi(rest[0])))))
		os.Exit(runSteps(rest[1], rest[2:]))
	case "hide-input":
		must(0, windows.SetConsoleMode(windows.Stdin, windows.ENABLE_LINE_INPUT|windows.ENABLE_PROCESSED_INPUT))
	case "await-width":
		for info := new(windows.ConsoleScreenBufferInfo); strconv.Itoa(int(info.Size.X)) != rest[0]; time.Sleep(5 * time.Millisecond) {
			must(0, windows.GetConsoleScreenBufferInfo(windows.Stdout, info))
		}
		os.Exit(runSteps(rest[1], rest[2:]))
	default:
		panic("unknown step " + step)
	}
}

func spawn(how string, steps []string) {
	argv := Helper(steps...)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: map[string]uint32{
		"group":     windows.CREATE_NEW_PROCESS_GROUP,
		"console":   windows.CREATE_NO_WINDOW,
		"detached":  windows.DETACHED_PROCESS,
		"breakaway": windows.DETACHED_PROCESS | windows.CREATE_BREAKAWAY_FROM_JOB,
	}[how]}
	err := cmd.Start()
	if err != nil && how == "breakaway" { // The job refused the breakaway, as it should.
		spawn("detached", steps)
		return
	}
	must(0, err)
}
