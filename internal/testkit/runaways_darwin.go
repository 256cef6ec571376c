package testkit

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// NewRunaways prepares eight kinds of child. Left out is the kind that does escape
// on macOS: one that clears its environment and daemonises between two snapshots.
func NewRunaways(t testing.TB) Runaways {
	return runawaysOf(t, []runawayKind{
		{"background", "% &", "", "sleep"},
		{"nohup", "nohup % >/dev/null 2>&1 &", "", "sleep"},
		{"orphan", "(% &)", "", "sleep"},
		{"orphan-with-empty-environment", "(env -i % &)", "", "sleep"},
		{"daemon", "% &", "daemonise", "sleep"},
		{"deaf-background", "% &", "deaf", "sleep"},
		{"stopped", "% &", "", "stop"},
		{"deaf-foreground", "%", "deaf", "sleep"},
	})
}

func runKernelStep(step string, rest []string) {
	switch step {
	case "daemonise":
		argv := Helper(rest...)
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		must(0, cmd.Start())
		os.Exit(0)
	default:
		panic("unknown step " + step)
	}
}
