package repl_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/paddock/paddock/supervisor"
)

// pythonPlots defines new(width), which starts a figure that is so many pixels wide.
const pythonPlots = `import matplotlib, matplotlib.pyplot as plt, os, threading, time
def new(width):
    figure = plt.figure(figsize=(width / 64, 1), dpi=64)
    figure.text(0.1, 0.5, 'a')
    return figure`

// importsPyplot skips the test if matplotlib is missing, or fails it in CI.
func (s subject) importsPyplot() {
	s.Helper()
	if os.Getenv("CI") == "" && s.eval("import importlib.util; print(importlib.util.find_spec('matplotlib'))").out == "None" {
		s.Skip("matplotlib is not installed")
	}
	s.eval(pythonPlots).ok()
}

func TestPythonPlots(t *testing.T) {
	withEach(t, "python ipython", func(s subject) {
		s.importsPyplot()
		saves := func(code string, width int) {
			s.Helper()
			s.drawsWidths(code + "('saved.png')")
			if got := s.widthOf(filepath.Join(s.desk.dir, "saved.png")); got != width {
				s.Errorf("%s saved a figure of width %d, want %d", code, got, width)
			}
		}

		// Figures stay open until show, which sends each once.
		s.drawsWidths("a = new(101); b = new(102); plt.pause(0.001)")
		s.drawsWidths("print('before', end=''); plt.show(); plt.show(); b", 101, 102).has("before\n[image: ")
		saves("plt.savefig", 102)
		saves("a.savefig", 101)
		saves("plt.gcf().savefig", 102)
		s.drawsWidths("plt.show(); print(plt.get_fignums())").is("[]")
		s.drawsWidths("a.text(0.5, 0.5, 'changed'); plt.show()", 101)
		s.drawsWidths("a.text(0.5, 0.2, 'closed'); plt.close(a); plt.show()")
		s.drawsWidths("b", 102)
		s.drawsWidths("plt.plot([1, 2]); print(len(b.axes)); plt.show()", 640).has("0\n")
		s.drawsWidths("for _ in range(3): new(103); plt.show()", 103, 103, 103)
		s.drawsWidths("plt.clf(); new(117); plt.show(); plt.clf(); new(118).show(); print(plt.get_fignums())", 117, 118).has("\n[]")
		s.hasWidths(s.enter("new(104).show()").ok(), 104)
		s.drawsWidths("t = threading.Thread(target=lambda: new(105).show()); t.start(); t.join()", 105)

		// Showing one figure leaves an older one alone.
		s.drawsWidths("older = new(106); new(107).show()", 107)
		saves("plt.savefig", 107)
		s.drawsWidths("print(plt.gcf() is older); plt.close(); plt.show()", 106).has("False")

		// A label beyond the edge is kept.
		r := s.eval("new(64).text(1, 0.5, 'beyond'); plt.show()").ok()
		r.must(s.widthOf(pythonPictureLine.FindStringSubmatch(r.out)[1]) > 80, "a wider picture")

		// A figure that fails or takes too long spoils no other.
		s.hasWidths(s.eval(`new(108).text(0, 0, r'$\nothing$'); new(109); plt.show()`).exits(1), 109)
		s.eval("new(110).texts[0].draw = lambda _: time.sleep(60)").ok()
		s.evalWithin(500*time.Millisecond, "plt.show()").in(supervisor.Timeout)
		s.drawsWidths("new(111); plt.show()", 111)

		// Children send nothing, and can use the parent's settings.
		s.drawsWidths("if not os.fork(): new(112); plt.show(); os._exit(0)\nprint(os.wait()[1], 'MPLBACKEND' in os.environ)").has("0 False")
		s.eval("print(matplotlib.get_backend())").prints("module://matplotlib.backends.backend_agg")

		s.drawsWidths("from PIL import Image; Image.new('CMYK', (7, 7)).show(); Image.new('RGB', (8, 8))", 7, 8)

		s.drawsWidths("matplotlib.use('Agg'); c = new(113); plt.show(); print(plt.gcf() is c)").has("True")
		s.drawsWidths("plt.close(); c", 113)
		if s.language.name == "ipython" {
			s.drawsWidths("%matplotlib inline\nnew(114)", 114)
			s.drawsWidths("new(115); plt.show()", 115)
			saves("plt.savefig", 115)
		}

		writeFiles(s.T, s.desk.dir, "matplotlibrc", "backend: svg\n")
		s.reset()
		s.importsPyplot()
		s.drawsWidths("new(116); plt.show(); print(matplotlib.get_backend())").has("svg")
		s.reset()
		s.eval("import os; os.remove('matplotlibrc'); os.environ['MPLBACKEND'] = 'pdf'; import matplotlib; print(matplotlib.get_backend())").prints("pdf")

		// In interactive mode, matplotlib guesses a backend at once.
		s = s.startedWith(func(d *desk) { s.language.writeRCFile(s.T, d, "from matplotlib.pyplot import ion, plot, show; ion()") })
		s.drawsWidths("plot([1, 2]); show()", 640)
	})
}
