package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// The folder of the two programs is not on PATH.
func TestLoraxModFindsItsProgramBesidePaddock(t *testing.T) {
	testkit.Need(t, "pwsh")
	p := newPaddock(t)
	if os.Getenv(binaryVariable) == "" {
		if out, err := exec.Command("go", "build", "-o", filepath.Dir(p.binary), module+"cmd/paddock-syntax").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	p.write("pots.py", "def glaze(pot):\n    return pot\n")
	p.agent().eval("pwsh", `(Find-LoraxFunction python -FilePath pots.py).Identity.ToUpper()`).has("GLAZE")
}
