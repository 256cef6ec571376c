package platform_test

import (
	"testing"

	"golang.org/x/sys/windows"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
)

func TestAttributesReachTheProgram(t *testing.T) {
	r := start(t, platform.Spec{Argv: testkit.Helper("sleep"), Attributes: platform.Attributes{
		"priority-class": {windows.BELOW_NORMAL_PRIORITY_CLASS}, "cpus": platform.OwnAttributes()["cpus"][:1],
	}})
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_INFORMATION, false, uint32(r.PID()))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if class, err := windows.GetPriorityClass(process); class != windows.BELOW_NORMAL_PRIORITY_CLASS || r.Shortfall() != "" {
		t.Errorf("class %#x, %v, shortfall %q", class, err, r.Shortfall())
	}
}

func TestAttributesOutOfReachGiveTheNearest(t *testing.T) {
	first := platform.OwnAttributes()["cpus"][0]
	r := start(t, platform.Spec{Argv: testkit.Helper("sleep"), Attributes: platform.Attributes{"cpus": {first, 999}}})
	if r.Shortfall() == "" {
		t.Error("no shortfall for a CPU that does not exist")
	}
}
