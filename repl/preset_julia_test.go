package repl_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// juliaIsCompiled prints whether the hook came from the cache.
const juliaIsCompiled = "println(parentmodule(__Paddock) !== Main)"

var fillJuliaCache sync.Once

// useCompiledJuliaHook gives the desk the tests' shared cache, with Julia's hook in it.
func useCompiledJuliaHook(t *testing.T, d *desk) {
	d.cache = testkit.HookCache(t)
	fillJuliaCache.Do(func() {
		first := newDesk(t)
		first.cache = d.cache
		first.start(t, "julia", "").repl.Session().Stop(0)
		testkit.AwaitFills(d.cache)
	})
}

func TestJuliaCache(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "julia")
	d := newDesk(t)
	d.cache = filepath.Join(t.TempDir(), "my cache")
	// The cache begins as a copy of a good one whose machine code is damaged.
	shared := newDesk(t)
	useCompiledJuliaHook(t, shared)
	good := shared.start(t, "julia", "")
	good.eval(juliaIsCompiled).prints("true")
	depot := good.eval("print(dirname(Base.pkgorigins[Base.PkgId(__Paddock)].cachepath))").ok().out
	relative, err := filepath.Rel(shared.cache, depot)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(filepath.Join(d.cache, relative), os.DirFS(depot)); err != nil {
		t.Fatal(err)
	}
	libraries, _ := filepath.Glob(filepath.Join(d.cache, relative, "__Paddock.[sd][oyl]*"))
	if len(libraries) == 0 {
		t.Fatalf("%s has no machine code", depot)
	}
	if err := os.Truncate(libraries[0], 5000); err != nil {
		t.Fatal(err)
	}

	const settings = `println((LOAD_PATH, DEPOT_PATH, Base.active_project(), filter(startswith("PADDOCK_HOOK"), keys(ENV))))`
	c := d.start(t, "julia", "")
	c.eval(juliaIsCompiled).prints("false")
	before, modules := c.eval(settings).ok().lacks("my cache").lacks("PADDOCK").out, c.info()["modules"]
	// The hook works from source, and neither a timeout nor the session's end harms the fill.
	c.eval("v = 41").ok()
	c.evalWithin(time.Second, "task = @async sleep(60); sleep(60)").in(supervisor.Timeout)
	c.enter("println(v)").prints("41")
	c.repl.Session().Stop(0)
	testkit.AwaitFills(d.cache)

	c.reset()
	c.eval(juliaIsCompiled).prints("true")
	c.eval(settings).ok().is(before)
	if got := c.info()["modules"]; got != modules {
		t.Errorf("info lists the modules %q, and from source %q", got, modules)
	}
	c.eval(`println(any(id -> id.name == "__Paddock", keys(Base.loaded_modules)))`).prints("false")
	if _, err := os.Stat(filepath.Join(d.home, ".julia", "compiled")); err == nil {
		t.Error("something was compiled into the user's depot")
	}
	if err := os.RemoveAll(d.cache); err != nil {
		t.Fatal(err)
	}
	c.eval("6 * 7").prints("42")
}

func TestJuliaPictures(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "julia")
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 3, 2))); err != nil {
		t.Fatal(err)
	}
	imageLine := regexp.MustCompile(`\[image: (.+)\]`)
	// shows checks the output, in which PICTURE stands for the line of an exact copy of the picture.
	shows := func(r result, want string) {
		r.t.Helper()
		for _, match := range imageLine.FindAllStringSubmatch(r.ok().out, -1) {
			stored, _ := os.ReadFile(match[1])
			r.must(bytes.Equal(stored, picture.Bytes()), "the picture in "+match[1])
		}
		r.must(imageLine.ReplaceAllString(r.out, "PICTURE") == want, want)
	}
	for _, hook := range []string{"compiled", "source"} {
		t.Run(hook, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			if hook == "compiled" {
				useCompiledJuliaHook(t, d)
			}
			writeFiles(t, d.dir, "chart.png", picture.String())
			c := d.start(t, "julia", "")
			// The window's display goes where Plots puts its own.
			c.eval(`struct Chart end; struct Broken end; struct Window <: AbstractDisplay end
Base.show(io::IO, ::MIME"image/png", ::Chart) = write(io, read("chart.png"))
Base.show(io::IO, ::MIME"image/png", ::Broken) = (write(io, "half"); error("no ink"))
Base.display(::Window, ::Chart) = println("a window")
let displays = Base.Multimedia.displays
    insert!(displays, findlast(d -> nameof(typeof(d)) == :REPLDisplay, displays) + 1, Window())
end;`).ok()
			shows(c.eval("Chart()"), "PICTURE")
			shows(c.eval("Chart();"), "")
			shows(c.enter("Chart()"), "PICTURE")
			shows(c.eval(`print("a"); display(Chart()); println("b"); display("image/png", Chart()); 7`), "a\nPICTURE\nb\nPICTURE\n7")
			shows(c.eval(`display("image/png", read("chart.png"))`), "PICTURE")
			shows(c.eval("Broken()"), "Cannot show this Broken as a picture: no ink\nBroken()")
			c.eval(`display("image/png", Broken())`).exits(1).has("no ink").lacks("[image")
			// Makie and GR decide by these whether to open a window.
			c.eval(`println(displayable("image/png"), " ", ENV["GKSwstype"])`).prints("true nul")

			c.eval(`struct SlowChart end; struct SlowText end; dawdle() = (println("drawing"); sleep(60))
Base.show(io::IO, ::MIME"image/png", ::SlowChart) = dawdle(); Base.show(io::IO, ::SlowText) = dawdle()`).ok()
			for _, code := range []string{"SlowChart()", "SlowText()"} {
				command := c.begin(repl.Request{Code: code})
				c.await(supervisor.Wait{Command: command, Until: regexp.MustCompile("drawing")})
				c.repl.Cancel(command)
				r := c.await(supervisor.Wait{Command: command}).in(supervisor.Timeout)
				r.must(!r.Restarted, "a timeout in show that keeps the variables")
			}
			shows(c.eval("Chart()"), "PICTURE")
		})
	}
}
