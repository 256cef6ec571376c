package e2e

import (
	"os"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// needLibrary runs the code that loads a library. If that fails it skips the test, or fails it in CI.
func (a *agent) needLibrary(preset, code string) {
	a.t.Helper()
	loaded := a.eval(preset, code)
	if loaded.status["exit"] == "1" && os.Getenv("CI") == "" {
		a.t.Skipf("%s: %s", code, loaded.out)
	}
	loaded.is("exit=0").shows()
}

func TestMatplotlibPlotsReachTheClient(t *testing.T) {
	t.Parallel()
	for preset, program := range map[string]string{"python": "python3", "ipython": "ipython"} {
		t.Run(preset, func(t *testing.T) {
			testkit.Need(t, program)
			a := newPaddock(t).agent()
			a.needLibrary(preset, "import matplotlib.pyplot as plt")
			a.eval(preset, "plt.bar([1, 2], [3, 4], color='#ff00ff'); plt.show()").is("exit=0").shows("magenta")
		})
	}
}

func TestRPlotsReachTheClient(t *testing.T) {
	testkit.Need(t, "R")
	a := newPaddock(t).agent()
	a.eval("r", "barplot(3:4, col = '#00ffff')").is("exit=0").shows("cyan")
	a.needLibrary("r", "library(ggplot2)")
	a.eval("r", "ggplot(data.frame(x = 1:2, y = 3:4), aes(x, y)) + geom_col(fill = '#ff00ff')").is("exit=0").shows("magenta")
}
