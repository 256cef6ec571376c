package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"github.com/paddock/paddock/internal/testkit"
)

const binaryVariable = "PADDOCK_TEST_BINARY"

var buildDir string

// closeChromium is set by the first test that starts the browser.
var closeChromium = func() {}

// A suite closes what its tests share, before leaks are looked for.
type suite struct{ *testing.M }

func (s suite) Run() int {
	defer func() { closeChromium() }()
	return s.M.Run()
}

func TestMain(m *testing.M) {
	testkit.Main(suite{m}, goleak.Cleanup(func(status int) {
		_ = os.RemoveAll(buildDir)
		os.Exit(status)
	}))
}

var built = sync.OnceValues(func() (path string, err error) {
	if path := os.Getenv(binaryVariable); path != "" {
		return path, nil
	}
	if buildDir, err = os.MkdirTemp("", "paddock-e2e"); err != nil {
		return "", err
	}
	if err := goBuild("-o", buildDir); err != nil {
		return "", err
	}
	return exec.LookPath(filepath.Join(buildDir, "paddock"))
})

// goBuild builds the command, with the race detector if the tests have it.
func goBuild(flags ...string) error {
	args := append([]string{"build"}, flags...)
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "github.com/paddock/paddock/cmd/paddock")...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
}

// A paddock is a private home, workspace and daemon.
type paddock struct {
	t                      *testing.T
	binary                 string
	home, userHome, folder string
	env                    []string
}

// newPaddock also makes the test parallel.
func newPaddock(t *testing.T) *paddock {
	t.Parallel()
	return newSerialPaddock(t)
}

func newSerialPaddock(t *testing.T) *paddock {
	binary, err := built()
	if err != nil {
		t.Fatal(err)
	}
	folder, _ := filepath.EvalSymlinks(t.TempDir())
	p := &paddock{t: t, binary: binary, home: filepath.Join(t.TempDir(), "home"), folder: folder, env: testkit.ClientEnv(t)}
	p.userHome = strings.TrimPrefix(p.env[0], "HOME=")
	p.env = append(p.env, "PADDOCK_HOME="+p.home)
	t.Cleanup(func() {
		if result := p.cli("daemon", "stop"); result.status != 0 {
			t.Errorf("daemon stop: %+v", result)
		}
		logs, _ := filepath.Glob(filepath.Join(p.home, "run", "*", "daemon.log"))
		for _, path := range logs {
			if log, _ := os.ReadFile(path); regexp.MustCompile("DATA RACE|panic|fatal error").Match(log) {
				t.Errorf("the daemon's log:\n%s", log)
			}
		}
	})
	return p
}

// write makes a file and its folders. A relative path is in the workspace.
func (p *paddock) write(path, text string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.folder, path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		p.t.Fatal(err)
	}
	return path
}

func (p *paddock) configure(text string) { p.write(filepath.Join(p.home, "config.toml"), text) }

// stored reports whether any file in the home holds the text.
func (p *paddock) stored(text string) (found bool) {
	_ = filepath.WalkDir(p.home, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			found = found || strings.Contains(string(data), text)
		}
		return nil
	})
	return found
}

// command bounds the program's life. A parallel subtest can wait longer than that for its turn,
// so it must not use a program that its parent has started.
func (p *paddock) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 5*testkit.Patience)
	p.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, p.binary, args...)
	cmd.Env, cmd.Dir = p.env, p.folder
	return cmd
}

type result struct {
	status         int
	stdout, stderr string
}

func (p *paddock) cli(args ...string) result { return p.pipe("", args...) }

func (p *paddock) pipe(stdin string, args ...string) result {
	var stdout, stderr strings.Builder
	cmd := p.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		p.t.Fatal(err)
	}
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// json runs a command that has --json among its arguments, and decodes the result.
func (p *paddock) json(into any, args ...string) {
	p.t.Helper()
	if r := p.cli(args...); json.Unmarshal([]byte(r.stdout), into) != nil {
		p.t.Fatalf("%v: %+v", args, r)
	}
}

func (p *paddock) daemonPID() int {
	var status struct{ PID int }
	p.json(&status, "daemon", "status", "--json")
	return status.PID
}

// kill ends a process that this test started, or that its daemon did.
func (p *paddock) kill(pid int) {
	p.t.Helper()
	if pid <= 1 {
		p.t.Fatalf("no such process: %d", pid)
	}
	process, err := os.FindProcess(pid)
	if err == nil {
		err = process.Kill()
		_ = process.Release()
	}
	if err != nil {
		p.t.Fatal(err)
	}
}

// An agent is one `paddock mcp` behind the official client.
type agent struct {
	t *testing.T
	*mcp.ClientSession
	cmd      *exec.Cmd
	progress chan string
}

func (p *paddock) agent(flags ...string) *agent {
	cmd := p.command(append([]string{"mcp"}, flags...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	p.t.Cleanup(func() {
		if strings.Contains(stderr.String(), "DATA RACE") || strings.Contains(stderr.String(), "panic") {
			p.t.Errorf("the server's stderr:\n%s", &stderr)
		}
	})
	a := connect(p.t, &mcp.CommandTransport{Command: cmd})
	a.cmd = cmd
	return a
}

func connect(t *testing.T, transport mcp.Transport) *agent {
	a := &agent{t: t, progress: make(chan string, 1000)}
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { a.progress <- r.Params.Message },
	})
	var err error
	if a.ClientSession, err = client.Connect(context.Background(), transport, nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

type args = map[string]any

// long is a wait_s that only a failing test sits out.
var long = testkit.Patience.Seconds()

// call may be used from any goroutine.
func (a *agent) call(tool string, arguments args) reply {
	a.t.Helper()
	r := reply{t: a.t, asked: fmt.Sprintf("%s %.300s", tool, fmt.Sprint(arguments)), status: map[string]string{}}
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil || len(result.Content) == 0 || result.StructuredContent != nil {
		a.t.Errorf("%s: want a text block, got %v, %v", r.asked, result, err)
		return r
	}
	r.text, r.refused = result.Content[0].(*mcp.TextContent).Text, result.IsError
	for _, block := range result.Content[1:] {
		r.images = append(r.images, block.(*mcp.ImageContent))
	}
	if len(r.images) > strings.Count(r.text, "[image: ") {
		a.t.Errorf("%s: %d image blocks after %.3000s", r.asked, len(r.images), r.text)
	}
	line, out, _ := strings.Cut(r.text, "\n")
	for _, pair := range regexp.MustCompile(`(\w+)=("(?:\\.|[^"])*"|[^\s\]]+)`).FindAllStringSubmatch(line, -1) {
		value := pair[2]
		if strings.HasPrefix(value, `"`) {
			_ = json.Unmarshal([]byte(pair[2]), &value)
		}
		r.status[pair[1]] = value
	}
	r.out, r.id = out, r.status["id"]
	return r
}

// eval waits long, so that a busy machine changes nothing.
func (a *agent) eval(preset, code string, more ...any) reply {
	a.t.Helper()
	return a.call("eval", with(args{"preset": preset, "code": code, "wait_s": long}, more))
}

// with adds more arguments, given as name, value, name, value….
func with(arguments args, more []any) args {
	for i := 0; i < len(more); i += 2 {
		arguments[more[i].(string)] = more[i+1]
	}
	return arguments
}

// A reply's checks fail the test, and return the reply for more.
type reply struct {
	t                    *testing.T
	asked, text, out, id string
	refused              bool
	status               map[string]string
	images               []*mcp.ImageContent
}

func (r reply) fail(format string, args ...any) {
	r.t.Helper()
	r.t.Fatalf("%s\n%s, in:\n%.3000s", r.asked, fmt.Sprintf(format, args...), r.text)
}

// is checks status keys, written as "state=done exit=0". "key=" must be absent.
func (r reply) is(pairs string) reply {
	r.t.Helper()
	if r.refused {
		r.fail("refused")
	}
	for pair := range strings.FieldsSeq(pairs) {
		if key, value, _ := strings.Cut(pair, "="); r.status[key] != value {
			r.fail("want %s", pair)
		}
	}
	return r
}

func (r reply) prints(out string) reply {
	r.t.Helper()
	if r.is(""); r.out != out {
		r.fail("want the output %.300q", out)
	}
	return r
}

func (r reply) has(parts ...string) reply {
	r.t.Helper()
	for _, part := range parts {
		if r.is(""); !strings.Contains(r.text, part) {
			r.fail("want %q", part)
		}
	}
	return r
}

func (r reply) lacks(part string) reply {
	r.t.Helper()
	if strings.Contains(r.text, part) {
		r.fail("did not want %q", part)
	}
	return r
}

func (r reply) isRefused(words ...string) {
	r.t.Helper()
	if !r.refused || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(r.text, word) }) {
		r.fail("want a refusal with %q", words)
	}
}

func exitOf(cmd *exec.Cmd) int {
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}
