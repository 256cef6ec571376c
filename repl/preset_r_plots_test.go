package repl_test

import (
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func rDesk(t *testing.T) *desk {
	t.Parallel()
	testkit.Need(t, "R")
	return newDesk(t)
}

// rPlots decodes the pictures that stand in a command's output.
func (r result) rPlots() []image.Image {
	r.t.Helper()
	var plots []image.Image
	for line := range strings.SplitSeq(r.out, "\n") {
		path, found := strings.CutPrefix(line, "[image: ")
		if !found {
			continue
		}
		file, err := os.Open(strings.TrimSuffix(path, "]"))
		if err != nil {
			r.t.Fatal(err)
		}
		plot, err := png.Decode(file)
		file.Close()
		if err != nil {
			r.t.Fatal(err)
		}
		plots = append(plots, plot)
	}
	return plots
}

// primaries names the pure colours in a picture, such as "red+blue", or is "plain".
func primaries(plot image.Image) string {
	seen := map[[3]uint32]bool{}
	for y := range plot.Bounds().Dy() {
		for x := range plot.Bounds().Dx() {
			r, g, b, _ := plot.At(x, y).RGBA()
			if r != g || g != b {
				seen[[3]uint32{r, g, b}] = true
			}
		}
	}
	var names []string
	for channel, name := range []string{"red", "green", "blue"} {
		var pure [3]uint32
		pure[channel] = 0xffff
		if seen[pure] {
			names = append(names, name)
		}
	}
	if names == nil {
		return "plain"
	}
	return strings.Join(names, "+")
}

// draws checks a command's pictures by their primaries, in order.
func (r result) draws(wanted ...string) result {
	r.t.Helper()
	var got []string
	for _, plot := range r.rPlots() {
		got = append(got, primaries(plot))
	}
	return r.must(fmt.Sprint(got) == fmt.Sprint(wanted), fmt.Sprintf("the pictures %v and not %v", wanted, got))
}

func (r result) drawsSize(width, height int) {
	r.t.Helper()
	plots := r.rPlots()
	r.must(len(plots) == 1 && plots[0].Bounds().Size() == image.Pt(width, height), fmt.Sprintf("one picture of %d by %d", width, height))
}

// leavesPDFs checks which PDF files are in the working directory.
func (c console) leavesPDFs(wanted ...string) {
	c.Helper()
	entries, err := os.ReadDir(c.desk.dir)
	if err != nil {
		c.Fatal(err)
	}
	var got []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".pdf" {
			got = append(got, entry.Name())
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(wanted) {
		c.Errorf("want the PDF files %v, got %v", wanted, got)
	}
}

const rDot = `dot <- function(colour) plot(1, col = colour, pch = 15, cex = 5)`

func TestRSendsEachBasePlotOnce(t *testing.T) {
	c := rDesk(t).start(t, "r", "")
	c.eval(rDot).ok()
	c.eval(`par(mar = c(4, 4, 1, 1))`).ok().is("")
	c.eval(`dot("red")`).ok().draws("red").drawsSize(800, 600)
	c.eval(`abline(h = 1.2, col = "blue", lwd = 5)`).ok().draws("red+blue")
	c.eval(`1 + 1`).is("[1] 2")
	c.eval(`par(mfrow = c(1, 2)); width <- strwidth("a")`).ok().is("")
	c.eval(`dot("red"); dot("green")`).draws("red+green")
	c.eval(`invisible(dev.off())`).ok().is("")
	c.eval(`dot("red")`).draws("red")
	c.enter(`dot("red")`).draws("red")
	c.eval(`par(ask = TRUE); for (colour in c("red", "red", "blue")) dot(colour)`).ok().draws("red", "red", "blue")
	c.eval(`plot(lm(dist ~ speed, cars), panel = points)`).ok().draws("plain", "plain", "plain", "plain")
	c.eval(`dot("green"); graphics.off()`).ok().draws("green")
	c.eval(`plot.new(); graphics.off()`).ok().is("")
	c.eval(`dot("blue"); stop("late")`).fails().has("late").draws("blue")
	c.eval(`text <- capture.output({dot("red"); dot("green")}); length(text)`).has("[1] 0").draws("red", "green")
	c.eval(`dev.new(width = 4, height = 3); dot("red")`).drawsSize(384, 288)
	c.eval(`dev.new(width = 300, height = 400, units = "px"); dot("red")`).drawsSize(300, 400)
	c.eval(`dev.new(width = 800)`).fails().has("inches")
	c.leavesPDFs()
}

func TestRSendsGridPlots(t *testing.T) {
	c := rDesk(t).start(t, "r", "")
	if c.eval(`library(ggplot2)`).out != "" && os.Getenv("CI") == "" {
		t.Skip("ggplot2 does not load")
	}
	c.eval(`p <- ggplot(cars, aes(speed, dist)) + geom_point(colour = "red", size = 5)`).ok()
	c.eval(`table <- ggplotGrob(p)`).ok().is("")
	c.eval(`p`).ok().draws("red")
	c.eval(`grid::pushViewport(grid::viewport()); grid::upViewport()`).ok().is("")
	c.eval(`grid::grid.circle(r = 0.1, gp = grid::gpar(fill = "blue"))`).draws("red+blue")
	c.eval(`ggsave("saved.pdf", p)`).ok().draws()
	c.eval(`p + aes(missing)`).fails().draws()
	c.eval(`lattice::xyplot(1 ~ 1, col = "green", pch = 15, cex = 5)`).ok().draws("green")
	c.eval(`graphics.off()`).ok().is("")
	c.leavesPDFs("saved.pdf")
}

func TestRLeavesTheUsersDevicesAlone(t *testing.T) {
	c := rDesk(t).start(t, "r", "")
	c.eval(rDot).ok()
	c.eval(`dot("red"); pdf("mine.pdf"); dot("blue")`).draws("red")
	c.eval(`names(dev.cur())`).is(`[1] "pdf"`)
	c.eval(`dev.off(); kept <- recordPlot(); dev.copy(pdf, "copy.pdf"); dev.off()`).ok().draws()
	c.eval(`replayPlot(kept)`).ok().draws("red")

	// The user's device takes the number of the one that was closed.
	c.eval(`dev.off(); png("mine.png"); dev.control("enable"); dot("blue"); abline(h = 1)`).ok().draws()
	c.eval(`dev.off(); options(device = "pdf"); dot("blue")`).ok().draws()
	c.leavesPDFs("Rplots.pdf", "copy.pdf", "mine.pdf")
}

func TestRRespectsADefaultDevice(t *testing.T) {
	for name, choose := range map[string]func(*testing.T, *desk){
		"variable": func(_ *testing.T, d *desk) { d.setenv("R_DEFAULT_DEVICE=pdf") },
		"profile":  func(t *testing.T, d *desk) { writeFiles(t, d.dir, ".Rprofile", "options(device = grDevices::pdf)\n") },
	} {
		t.Run(name, func(t *testing.T) {
			d := rDesk(t)
			choose(t, d)
			c := d.start(t, "r", "")
			c.eval(`plot(1)`).ok().is("")
			c.leavesPDFs("Rplots.pdf")
		})
	}
}

func TestRPlotsSurviveTrouble(t *testing.T) {
	d := rDesk(t)
	d.setenv("DISPLAY=no display")
	c := d.start(t, "r", "")
	c.eval(rDot).ok()
	c.eval(`options(warn = 2); n <- 0; dot("red")
recordGraphics(if ((n <<- n + 1) > 1) stop("only once"), list(), globalenv())`).ok().has("cannot send the plot: only once").draws()
	c.eval(`length(dev.list())`).is("[1] 1")

	c.eval(`set.seed(1); dot("blue"); first <- recordGraphics(runif(1), list(), globalenv())`).ok().draws("blue")
	c.eval(`second <- runif(1); set.seed(1); second == runif(2)[2]`).is("[1] TRUE")
	if runtime.GOOS == "linux" {
		c.eval(`done <- parallel::mclapply(1:2, function(i) { dot("red"); dot("red") }, mc.cores = 2)`).ok().is("")
	}
	c.eval(`abline(h = 1.2, col = "green", lwd = 5)`).ok().draws("green+blue")
	c.leavesPDFs()
}

func TestRSendsThePlotBeforeItWaitsOrQuits(t *testing.T) {
	c := rDesk(t).start(t, "r", "")
	c.eval(rDot).ok()
	for _, question := range [][2]string{
		{`readline("ok? ")`, "y"},
		{`menu("fig")`, "1"},
		{`scan(n = 1)`, "1"},
		{`readLines(stdin(), 1)`, "y"},
		{`(function() browser())()`, "c"},
	} {
		asked := c.eval(`for (i in 1) { dot("red"); ` + question[0] + ` }`).in(supervisor.Input).draws("red")
		c.answer(asked, question[1]).ok()
		c.await(supervisor.Wait{Command: asked.command}).draws("red")
	}
	c.eval(`dot("red"); scan(text = "1"); readLines(textConnection("a")); abline(h = 1.2, col = "blue", lwd = 5)`).ok().draws("red+blue")
	c.eval(`dot("green"); q()`).in(supervisor.Exited).draws("green")
}

func TestRDrawsNoLargePageAgainAfterAnInterrupt(t *testing.T) {
	c := rDesk(t).start(t, "r", "")
	const interrupt = `; tools::pskill(Sys.getpid(), tools::SIGINT); Sys.sleep(60)`
	if runtime.GOOS == "windows" {
		t.Skip("pskill ends the process")
	}
	c.eval(`plot(1)` + interrupt).exits(130).draws("plain")
	c.eval(`plot(1); points(rep(NA, 1e5), rep(NA, 1e5))` + interrupt).exits(130).has("too large").draws()
	c.eval(`dev.off()`).ok().draws("plain")
}
