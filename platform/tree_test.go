package platform_test

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/signals"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// A run is a tree and what it has printed.
type run struct {
	*platform.Tree
	tag     platform.Tag
	mu      sync.Mutex
	printed [3]strings.Builder
}

func newHost(t *testing.T) *platform.Host {
	host, err := platform.NewHost(false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(host.Close)
	return host
}

func start(t *testing.T, spec platform.Spec) *run {
	t.Helper()
	r := &run{tag: platform.NewTag(t.TempDir())}
	spec.Env, spec.Tag = append(testkit.Env(t), spec.Env...), r.tag
	if spec.Dir == "" {
		spec.Dir = t.TempDir()
	}
	spec.Output = func(stream platform.Stream, p []byte) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.printed[stream].Write(p)
	}
	var err error
	r.Tree, err = newHost(t).Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		r.End(nil)
		<-r.Gone()
		if t.Failed() {
			t.Logf("%q printed %.2000q, and on stderr %.2000q", spec.Argv, r.text(platform.Stdout), r.text(platform.Stderr))
		}
	})
	return r
}

func (r *run) text(stream platform.Stream) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A pseudoconsole hides its cursor while it paints, which shows if a read ends just then.
	return strings.NewReplacer("\r\n", "\n", "\x1b[?25l", "", "\x1b[?25h", "").Replace(r.printed[stream].String())
}

func (r *run) await(t *testing.T, text string) {
	t.Helper()
	testkit.Eventually(t, "it prints "+text, func() bool { return strings.Contains(r.text(platform.Stdout), text) })
}

// bothWays runs a test on pipes and on a terminal.
func bothWays(t *testing.T, test func(*testing.T, platform.Spec)) {
	t.Run("pipes", func(t *testing.T) { test(t, platform.Spec{Stdin: true}) })
	t.Run("terminal", func(t *testing.T) { test(t, platform.Spec{Cols: 132, Rows: 43}) })
}

func TestStatusStreamsAndSettings(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	r := start(t, platform.Spec{
		Argv: testkit.Helper("print", `a "b" c\`, "warn", "oops", "env", "FRUIT", "pwd", "cat", "exit", "7"),
		Env:  []string{"FRUIT=pear é"}, Dir: dir,
	})
	if status := r.Wait(); status != 7 {
		t.Errorf("status %d, want 7", status)
	}
	if got, want := r.text(platform.Stdout), "a \"b\" c\\\npear é\n"+dir+"\n"; got != want {
		t.Errorf("stdout %q, want %q", got, want)
	}
	if got := r.text(platform.Stderr); got != "oops\n" {
		t.Errorf("stderr %q", got)
	}
}

func TestAllOutputArrivesBeforeTheEnd(t *testing.T) {
	bothWays(t, func(t *testing.T, spec platform.Spec) {
		spec.Argv = testkit.Helper("seq", "2500")
		for range 10 {
			r := start(t, spec)
			r.Wait()
			if text := r.text(platform.Stdout); !strings.Contains(text, "2500") {
				t.Fatalf("the output ends with %q", text[max(0, len(text)-40):])
			}
		}
	})
}

func TestInput(t *testing.T) {
	bothWays(t, func(t *testing.T, spec platform.Spec) {
		spec.Argv = testkit.Helper("ask", "Name?")
		r := start(t, spec)
		r.await(t, "Name?")
		testkit.Eventually(t, "it waits for input", func() bool { return r.Input().Waiting != platform.Busy })
		if _, err := r.Write([]byte("ada\r\n")); err != nil {
			t.Fatal(err)
		}
		r.await(t, "got ada")
	})
}

func TestCloseInput(t *testing.T) {
	r := start(t, platform.Spec{Argv: testkit.Helper("cat", "exit", "3"), Stdin: true})
	if err := r.CloseInput(); err != nil {
		t.Fatal(err)
	}
	if status := r.Wait(); status != 3 {
		t.Errorf("status %d, want 3", status)
	}
	if _, err := r.Write([]byte("late")); err == nil {
		t.Error("writing to a closed stdin succeeded")
	}
}

func TestInterruptIsCtrlC(t *testing.T) {
	bothWays(t, func(t *testing.T, spec platform.Spec) {
		spec.Argv = testkit.Helper("catch", "print", "ready", "sleep")
		r := start(t, spec)
		r.await(t, "ready")
		if err := r.Signal(signals.Interrupt); err != nil {
			t.Fatal(err)
		}
		r.await(t, "caught")
	})
}

func TestSuspendAndContinue(t *testing.T) {
	bothWays(t, func(t *testing.T, spec platform.Spec) {
		spec.Argv = testkit.Helper("ask", "ready", "sleep")
		r := start(t, spec)
		r.await(t, "ready")
		if err := r.Signal(signals.Suspend); err != nil {
			t.Fatal(err)
		}
		testkit.Eventually(t, "it is suspended", func() bool { return r.Processes()[0].Suspended })
		if _, err := r.Write([]byte("on\r\n")); err != nil {
			t.Fatal(err)
		}
		if err := r.Signal(signals.Continue); err != nil {
			t.Fatal(err)
		}
		r.await(t, "got on")
	})
}

func TestEndLeavesNoRunaway(t *testing.T) {
	for name, ladder := range map[string]signals.Ladder{"kill": nil, "polite": signals.Stop(100 * time.Millisecond)} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(t *testing.T, spec platform.Spec) {
				bystander := testkit.NewChild(t, "bystander")
				start(t, platform.Spec{Argv: bystander.Argv()})
				runaways := testkit.NewRunaways(t)
				spec.Argv = runaways.Argv
				r := start(t, spec)
				runaways.AwaitStart(t)
				testkit.Eventually(t, "the bystander runs", bystander.Started)

				result := r.End(ladder)
				runaways.AssertGone(t)
				if result.Killed < len(runaways.Children) || result.Survivors != nil {
					t.Errorf("result %+v for %d children", result, len(runaways.Children))
				}
				if !bystander.Alive() {
					t.Error("another tree was hit")
				}
				if err := r.Signal(signals.Terminate); !errors.Is(err, platform.ErrGone) {
					t.Errorf("signalling an empty tree: %v", err)
				}
			})
		})
	}
}

func TestUsage(t *testing.T) {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := probe.Addr().(*net.TCPAddr).Port
	probe.Close()
	if platform.Listening(port) {
		t.Fatal("a closed port is listening")
	}
	argv := testkit.Helper("listen", strconv.Itoa(port), "allocate", "20", "print", "ready", "sleep")
	r := start(t, platform.Spec{Argv: argv})
	r.await(t, "ready")
	if !platform.Listening(port) {
		t.Errorf("port %d is not listening", port)
	}
	t.Run("ports", func(t *testing.T) {
		testkit.SkipUnderWine(t, "the TCP table names no owners")
		if got := r.Ports(); !slices.Equal(got, []int{port}) {
			t.Errorf("ports %v, want %d", got, port)
		}
	})
	list := r.Processes()
	if len(list) != 1 || list[0].PID != r.PID() || !slices.Equal(list[0].Argv, argv) || list[0].Memory < 20<<20 {
		t.Errorf("processes %+v", list)
	}
}

func TestMemoryLimit(t *testing.T) {
	over := make(chan struct{})
	start(t, platform.Spec{
		Argv:        testkit.Helper("allocate", "300", "sleep"),
		MemoryBytes: 150 << 20, OverMemory: func() { close(over) },
	})
	select {
	case <-over:
	case <-time.After(testkit.Patience):
		t.Fatal("the limit was never noticed")
	}
}

func TestStartErrorsNameTheCause(t *testing.T) {
	dir := t.TempDir()
	plain := filepath.Join(dir, "plain.exe")
	if err := os.WriteFile(plain, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	host := newHost(t)
	for _, c := range []struct {
		spec platform.Spec
		is   error
		word string
	}{
		{platform.Spec{Argv: []string{"no-such-program"}, Dir: dir}, platform.ErrNotFound, "no-such-program"},
		{platform.Spec{Argv: []string{plain}, Dir: dir}, platform.ErrNotExecutable, "plain"},
		{platform.Spec{Argv: testkit.Helper("pwd"), Dir: filepath.Join(dir, "absent")}, os.ErrNotExist, "absent"},
		{platform.Spec{Argv: testkit.Helper("print", "a\x00b"), Dir: dir}, nil, "NUL"},
		{platform.Spec{Dir: dir}, nil, "no program"},
	} {
		_, err := host.Start(c.spec)
		if err == nil || !strings.Contains(err.Error(), c.word) || (c.is != nil && !errors.Is(err, c.is)) {
			t.Errorf("%q: got %v, want an error about %s", c.spec.Argv, err, c.word)
		}
	}
}

func TestMergeEnv(t *testing.T) {
	env := platform.MergeEnv([]string{"A=1", "B=2", "=C:=x", "AB=3"}, "A=a=b", "B", "D=")
	if want := []string{"=C:=x", "AB=3", "A=a=b", "D="}; !slices.Equal(env, want) {
		t.Errorf("got %q, want %q", env, want)
	}
	if got := platform.Getenv(env, "A"); got != "a=b" {
		t.Errorf("A is %q", got)
	}
}

func TestMergeKeepsTheOrderOfBothOutputs(t *testing.T) {
	r := start(t, platform.Spec{Argv: testkit.Helper("print", "1", "warn", "2", "print", "3", "warn", "4"), Merge: true})
	r.Wait()
	if out, errs := r.text(platform.Stdout), r.text(platform.Stderr); out != "1\n2\n3\n4\n" || errs != "" {
		t.Errorf("stdout %q, stderr %q", out, errs)
	}
}
