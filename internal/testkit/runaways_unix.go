//go:build unix

package testkit

import (
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A runawayKind is shell text with % for the helper, and that helper's steps before
// and after it takes its lock.
type runawayKind struct{ name, form, before, after string }

func runawaysOf(t testing.TB, kinds []runawayKind) (r Runaways) {
	Need(t, "bash")
	var lines []string
	for _, kind := range kinds {
		child := NewChild(t, kind.name)
		steps := append(strings.Fields(kind.before), "hold", string(child), kind.after)
		r.Children = append(r.Children, child)
		lines = append(lines, strings.Replace(kind.form, "%", Quote(Helper(steps...)), 1))
	}
	r.Script = strings.Join(lines, "\n")
	r.Argv = []string{"bash", "-c", r.Script + "\n:"}
	return r
}

func runOSStep(step string, rest []string) {
	switch step {
	case "deaf":
		signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	case "stop":
		// A stopped process cannot watch its own deadline, so a child does.
		must(0, exec.Command("sh", "-c", "sleep 120; [ $(ps -o ppid= -p $$) = $PPID ] && kill -KILL $PPID").Start())
		must(0, syscall.Kill(os.Getpid(), syscall.SIGSTOP))
		time.Sleep(helperLife)
	default:
		runKernelStep(step, rest)
	}
}
