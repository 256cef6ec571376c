//go:build unix

package platform_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
)

// shell runs a script to its end on the host, and returns its status and output.
func shell(t *testing.T, host *platform.Host, spec platform.Spec, script string) (status int, output string) {
	t.Helper()
	var printed strings.Builder
	spec.Argv, spec.Env, spec.Dir, spec.Merge = []string{"bash", "-c", script}, testkit.Env(t), t.TempDir(), true
	spec.Tag, spec.Output = platform.NewTag(spec.Dir), func(_ platform.Stream, p []byte) { printed.Write(p) }
	tree, err := host.Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	if tree.Shortfall() != "" {
		t.Error(tree.Shortfall())
	}
	status = tree.Wait()
	<-tree.Gone()
	return status, strings.TrimSpace(printed.String())
}

func TestAttributesReachTheProgramAndDoNotStayWithItsKeeper(t *testing.T) {
	const probe = `echo $PPID $(umask) $(ulimit -Sn) $(ulimit -Hn) $(ulimit -St) $(ulimit -Ht) $(ps -o nice= -p $$)`
	testkit.Need(t, "ps")
	host, own := newHost(t), platform.OwnAttributes()
	_, plain := shell(t, host, platform.Spec{}, probe)
	for _, c := range []struct {
		attributes platform.Attributes
		changes    map[int]string // by the word of the probe
	}{
		{own, nil},
		{platform.Attributes{"umask": {0o27}, "nofile": {200, own["nofile"][1]}}, map[int]string{1: "0027", 2: "200"}},
		{platform.Attributes{"nofile": {20, own["nofile"][1]}}, map[int]string{2: "20"}},
		{platform.Attributes{"umask": {0o77}, "nofile": {100, 150}}, map[int]string{1: "0077", 2: "100", 3: "150"}},
		{platform.Attributes{"cpu": {50, 60}, "nice": {19}, "from-the-future": {1}}, map[int]string{4: "50", 5: "60", 6: "19"}},
	} {
		want := strings.Fields(plain)
		for i, word := range c.changes {
			want[i] = word
		}
		if _, got := shell(t, host, platform.Spec{Attributes: c.attributes}, probe); got != strings.Join(want, " ") {
			t.Errorf("with %v: got %s, want %v", c.attributes, got, want)
		}
		if _, got := shell(t, host, platform.Spec{}, probe); got != plain {
			t.Errorf("after %v: got %s, want %s", c.attributes, got, plain)
		}
	}
}

func TestAttributesThatAreTinyBindTheProgramAlone(t *testing.T) {
	host := newHost(t)
	_, keeper := shell(t, host, platform.Spec{}, "echo $PPID")
	for _, c := range []struct {
		limit        string
		value        int64
		script, want string
	}{
		{"as", 32 << 20, "ulimit -v", "32768"},
		{"data", 8 << 20, "ulimit -d", "8192"},
		{"nproc", 1, "ulimit -u", "1"},
		{"cpu", 1, "ulimit -t", "1"},
		{"stack", 256 << 10, "ulimit -s", "256"},
		{"fsize", 0, "trap '' XFSZ; echo x 2>/dev/null >file || echo refused", "refused"},
	} {
		if c.limit == "as" || c.limit == "data" {
			if _, linux := platform.OwnAttributes()["rss"]; !linux {
				continue // macOS refuses a limit below what is mapped already.
			}
		}
		spec := platform.Spec{Attributes: platform.Attributes{c.limit: {c.value, c.value}}}
		if status, got := shell(t, host, spec, "echo $PPID; "+c.script); status != 0 || got != keeper+"\n"+c.want {
			t.Errorf("%s: status %d and %q, want keeper %s and %s", c.limit, status, got, keeper, c.want)
		}
	}
}

func TestAttributesOutOfReachGiveTheNearest(t *testing.T) {
	own := platform.OwnAttributes()
	if os.Geteuid() == 0 || own["nofile"][1] < 0 {
		t.Skip("nothing is out of reach")
	}
	hard := own["nofile"][1]
	r := start(t, platform.Spec{
		Argv:       []string{"bash", "-c", "ulimit -Sn; umask"},
		Attributes: platform.Attributes{"nofile": {hard + 1, hard + 2}, "nice": {-20}, "umask": {0o27}},
	})
	r.Wait()
	if got, want := r.text(platform.Stdout), fmt.Sprintf("%d\n0027\n", hard); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	want := fmt.Sprintf(", not -20; nofile is %d:%d, not %d:%d", hard, hard, hard+1, hard+2)
	if got := r.Shortfall(); !strings.Contains(got, ": nice is ") || !strings.HasSuffix(got, want) {
		t.Errorf("the shortfall is %q", got)
	}
}

func TestAttributesDoNotHideWhyAStartFails(t *testing.T) {
	dir := t.TempDir()
	script := filepath.Join(dir, "script")
	if err := os.WriteFile(script, []byte("#!/no/such/interpreter\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	host := newHost(t)
	spec := platform.Spec{Argv: []string{script}, Dir: dir, Attributes: platform.Attributes{"nice": {19}}}
	if _, err := host.Start(spec); !errors.Is(err, platform.ErrNotFound) {
		t.Errorf("got %v", err)
	}
	spec.Attributes = platform.Attributes{"nofile": {1}}
	if _, err := host.Start(spec); err == nil || !strings.Contains(err.Error(), "nofile") {
		t.Errorf("a limit with one number: %v", err)
	}
	if status, _ := shell(t, host, platform.Spec{}, "exit 3"); status != 3 {
		t.Errorf("the next program's status is %d", status)
	}
}

func TestAttributesLeaveSignalsAtTheirDefaults(t *testing.T) {
	host := newHost(t)
	for _, sig := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGPIPE, syscall.SIGTERM, syscall.SIGUSR1} {
		spec := platform.Spec{Attributes: platform.Attributes{"nice": {19}}}
		if status, _ := shell(t, host, spec, fmt.Sprintf("kill -%d $$", sig)); status != 128+int(sig) {
			t.Errorf("%v: status %d", sig, status)
		}
	}
}

func TestFilesKeepTheirNumbersAndNobodyElseHasThem(t *testing.T) {
	for name, attributes := range map[string]platform.Attributes{"directly": nil, "through a launcher": {"nice": {19}}} {
		t.Run(name, func(t *testing.T) {
			reader, writer, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer reader.Close()
			// These are more than one message carries, with a gap at 4.
			files, numbers := map[int]*os.File{}, []string{}
			for number := 3; number < 150; number++ {
				if number != 4 {
					files[number], numbers = writer, append(numbers, strconv.Itoa(number))
				}
			}
			script := fmt.Sprintf(`[ -e /dev/fd/4 ] && exit; for n in %s; do echo $n >&$n; eval "exec $n>&-"; done; echo closed; read`, strings.Join(numbers, " "))
			r := start(t, platform.Spec{Argv: []string{"bash", "-c", script}, Stdin: true, Files: files, Attributes: attributes})
			_ = writer.Close()
			if got, _ := io.ReadAll(reader); string(got) != strings.Join(numbers, "\n")+"\n" {
				t.Errorf("got %q, and on stderr %q", got, r.text(platform.Stderr))
			}
			r.await(t, "closed")
		})
	}
}

func TestFilesThatTheOwnerLeftInheritableReachNoProgram(t *testing.T) {
	stray, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD, 200)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(stray)
	for _, attributes := range []platform.Attributes{nil, {"nice": {19}}} {
		script := fmt.Sprintf(`[ -e /dev/fd/%d ] && echo inherited; echo checked; read`, stray)
		r := start(t, platform.Spec{Argv: []string{"bash", "-c", script}, Stdin: true, Attributes: attributes})
		r.await(t, "checked")
		if got := r.text(platform.Stdout); got != "checked\n" {
			t.Errorf("with %v the program printed %q", attributes, got)
		}
	}
}

func TestAJobCanBeSuspendedAndItsKeeperIsNotReused(t *testing.T) {
	suspended := make(chan struct{}, 1)
	r := start(t, platform.Spec{
		Argv: testkit.Helper("ask", "name?"), Cols: 80, Rows: 24, Suspended: func() { suspended <- struct{}{} },
	})
	r.await(t, "name?")
	_, _ = r.Write([]byte("\x1a"))
	<-suspended
	if list := r.Processes(); len(list) != 1 || !list[0].Suspended {
		t.Errorf("the tree is %+v", list)
	}

	host := newHost(t)
	_, first := shell(t, host, platform.Spec{Cols: 80, Rows: 24, Suspended: func() {}}, "echo $PPID")
	if _, second := shell(t, host, platform.Spec{}, "echo $PPID"); first == second {
		t.Errorf("keeper %s still has the job's terminal, and was used again", first)
	}
}
