package e2e

import (
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// syntaxBuilt puts paddock-syntax beside the paddock that the tests have built.
var syntaxBuilt = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", buildDir, module+"cmd/paddock-syntax").CombinedOutput()
})

func (p *paddock) needSyntaxProgram() {
	p.t.Helper()
	if os.Getenv(binaryVariable) != "" {
		return
	}
	if out, err := syntaxBuilt(); err != nil {
		p.t.Fatalf("%v\n%s", err, out)
	}
}

// The folder of the two programs is not on PATH.
func TestLoraxModFindsItsProgramBesidePaddock(t *testing.T) {
	testkit.Need(t, "pwsh")
	p := newPaddock(t)
	p.needSyntaxProgram()
	p.write("pots.py", "def glaze(pot):\n    return pot\n")
	p.agent().eval("pwsh", `(Find-LoraxFunction python -FilePath pots.py).Identity.ToUpper()`).has("GLAZE")
}
