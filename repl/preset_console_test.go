package repl_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// A desk is a user's home and working directory, where REPLs start.
type desk struct {
	home, dir, presets string
	cache              string // the REPLs' CacheDir
	env                []string
	editPreset         func(*presets.Preset) // may be nil
}

func newDesk(t *testing.T) *desk {
	env := platform.MergeEnv(testkit.Env(t), "TERM=xterm-256color", "PAGER=cat")
	// A space shows up any path that is not quoted.
	d := &desk{home: platform.Getenv(env, "HOME"), dir: filepath.Join(t.TempDir(), "my work"), presets: t.TempDir(), env: env}
	writeFiles(t, d.dir, "sub é/.keep", "")
	return d
}

func (d *desk) setenv(changes ...string) { d.env = platform.MergeEnv(d.env, changes...) }

// writeFiles takes each file's name and then its text.
func writeFiles(t *testing.T, dir string, files ...string) {
	t.Helper()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o700); err != nil {
			t.Fatal(err)
		}
	}
}

// run runs a program to its end, in the desk's directory.
func (d *desk) run(t *testing.T, argv ...string) string {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = d.dir, d.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return strings.TrimSpace(string(out))
}

// try starts a preset, and waits for its first prompt.
func (d *desk) try(t *testing.T, name, environment string) (console, error) {
	t.Helper()
	preset, err := presets.Load(d.presets, name)
	if err != nil {
		return console{}, err
	}
	if d.editPreset != nil {
		d.editPreset(preset)
	}
	sup, err := supervisor.Open(supervisor.Options{Dir: filepath.Join(t.TempDir(), "my sessions")})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { sup.Close() })
	r, err := repl.Start(sup, repl.Options{Preset: preset, Dir: d.dir, Env: d.env, Environment: environment, CacheDir: d.cache})
	if err != nil {
		return console{}, err
	}
	return console{T: t, repl: r, desk: d}, r.Ready(t.Context())
}

func (d *desk) start(t *testing.T, name, environment string) console {
	t.Helper()
	c, err := d.try(t, name, environment)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// A console is a live REPL, as one test uses it.
type console struct {
	*testing.T
	repl *repl.REPL
	desk *desk
}

// A result is a command that has ended or asks for input.
type result struct {
	supervisor.Status
	t       *testing.T
	command *supervisor.Command
	out     string
}

func (c console) begin(request repl.Request) *supervisor.Command {
	c.Helper()
	request.Patience = testkit.Patience
	command, err := c.repl.Eval(c.Context(), request)
	if err != nil {
		c.Fatalf("%.200q: %v", request.Code, err)
	}
	return command
}

func (c console) await(w supervisor.Wait) result {
	ctx, cancel := context.WithTimeout(c.Context(), testkit.Patience)
	defer cancel()
	status := c.repl.Session().Wait(ctx, w)
	out, _ := io.ReadAll(w.Command.Output())
	return result{Status: status, t: c.T, command: w.Command, out: strings.TrimRight(string(out), "\n")}
}

func (c console) request(request repl.Request, err error) result {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
	return c.await(supervisor.Wait{Command: c.begin(request)})
}

func (c console) eval(code string) result {
	c.Helper()
	return c.request(repl.Request{Code: code}, nil)
}

func (c console) evalWithin(timeout time.Duration, code string) result {
	c.Helper()
	return c.request(repl.Request{Code: code, Timeout: timeout}, nil)
}

func (c console) pkg(action string, packages ...string) result {
	c.Helper()
	return c.request(c.repl.PkgRequest(action, packages))
}

// info returns the value of each of the action's lines.
func (c console) info() map[string]string {
	c.Helper()
	r := c.request(c.repl.InfoRequest()).ok()
	values := map[string]string{}
	var keys []string
	for line := range strings.Lines(r.out) {
		key, value, _ := strings.Cut(line, ":")
		keys, values[key] = append(keys, key), strings.TrimSpace(value)
	}
	r.must(strings.Join(keys, " ") == "version environment variables modules pid", "the five lines")
	return values
}

func (c console) send(keys string) {
	c.Helper()
	if err := c.repl.Session().Send(c.Context(), []byte(keys)); err != nil {
		c.Fatal(err)
	}
}

func (c console) answer(question result, text string) result {
	c.Helper()
	c.send(text + "\r")
	return c.await(supervisor.Wait{Command: question.command})
}

// awaitScreen waits until the cursor's row satisfies shows.
func (c console) awaitScreen(what string, shows func(row string) bool) {
	c.Helper()
	testkit.Eventually(c, what, func() bool {
		rows, _, row, err := c.repl.Session().Screen()
		return err == nil && row <= len(rows) && shows(rows[row-1])
	})
}

// enter types a command at the prompt, as a person would.
func (c console) enter(line string) result {
	c.Helper()
	s := c.repl.Session()
	last := s.Newest()
	c.awaitPrompt()
	c.send(line + "\r")
	testkit.Eventually(c, "the typed command starts", func() bool { return s.Newest() != last })
	return c.await(supervisor.Wait{Command: s.Newest()})
}

func (c console) awaitPrompt() {
	c.Helper()
	c.awaitScreen("the prompt is shown", func(row string) bool {
		return strings.TrimSpace(row) != "" && c.repl.Session().Reading().Waiting != platform.Busy
	})
}

func (c console) reset() {
	c.Helper()
	if err := c.repl.Reset(); err != nil {
		c.Fatal(err)
	}
}

func (r result) must(condition bool, wanted string) result {
	r.t.Helper()
	if !condition {
		exit := -1
		if r.Exit != nil {
			exit = *r.Exit
		}
		r.t.Fatalf("%.200q: want %s, got exit %d, %+v:\n%.3000s", r.command.Info().Text, wanted, exit, r.Status, r.out)
	}
	return r
}

func (r result) exits(status int) result {
	r.t.Helper()
	return r.must(r.State == supervisor.Done && r.Exit != nil && *r.Exit == status, "another status")
}

func (r result) ok() result {
	r.t.Helper()
	return r.exits(0)
}

func (r result) fails() result {
	r.t.Helper()
	return r.must(r.State == supervisor.Done && r.Exit != nil && *r.Exit != 0, "a failure")
}

func (r result) in(state supervisor.State) result {
	r.t.Helper()
	return r.must(r.State == state && !r.Restarted, "state "+string(state))
}

func (r result) is(out string) result {
	r.t.Helper()
	return r.must(r.out == out, "the output "+out)
}

func (r result) has(text string) result {
	r.t.Helper()
	return r.must(strings.Contains(r.out, text), "output with "+text)
}

func (r result) lacks(text string) result {
	r.t.Helper()
	return r.must(!strings.Contains(r.out, text), "output without "+text)
}

func readAll(t *testing.T, r io.Reader) string {
	t.Helper()
	data, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("want an error with %q, got %v", text, err)
	}
}
