package trace

import (
	"os"
	"os/exec"
	"testing"

	"github.com/paddock/paddock/platform/internal/proc"
)

// The other tests assume this of the kernel.
func TestKernelNamesAChildsParent(t *testing.T) {
	cmd := exec.Command("sleep", "60")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = cmd.Process.Kill(); _ = cmd.Wait() }()
	self := proc.Identify(os.Getpid())
	sleeper, found := Root(cmd.Process.Pid, 0)
	if !found || self.Unique == 0 || sleeper.Unique <= self.Unique || sleeper.ParentUnique != self.Unique {
		t.Errorf("this process is %+v, and its child %+v", self, sleeper)
	}
	if sleeper.ParentVersion != 0 && sleeper.ParentVersion != self.Version {
		t.Errorf("this process has version %d, and its child says %d", self.Version, sleeper.ParentVersion)
	}
}
