//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/testkit"
)

const (
	futureVersion = "v99-future"
	futureFeature = "future-memory-limit"
)

// builtFuture builds a Paddock of the year 2200 from this source, in which a memory
// limit is a feature that today's build lacks, and which itself lacks leave-open, merge
// and scrollback. Only api and the packages above it are compiled again.
var builtFuture = sync.OnceValues(func() (string, error) {
	edits := map[string]func(text []byte) []byte{
		"api.go": func(text []byte) []byte {
			text = regexp.MustCompile("(MemoryMB +int +`[^`]*)`").ReplaceAll(text, []byte(`$1 feature:"`+futureFeature+"\"`"))
			return regexp.MustCompile(`feature:"(leave-open|merge|scrollback)"`).ReplaceAll(text, nil)
		},
		"listing.go": func(text []byte) []byte {
			return bytes.Replace(text, []byte(`"unfinished,omitempty"`), []byte(`"-"`), 1)
		},
	}
	replaced := map[string]string{}
	for name, edit := range edits {
		source, err := filepath.Abs(filepath.Join("../api", name))
		if err != nil {
			return "", err
		}
		text, err := os.ReadFile(source)
		if err != nil {
			return "", err
		}
		replaced[source] = filepath.Join(buildDir, name)
		if err := os.WriteFile(replaced[source], edit(text), 0o600); err != nil {
			return "", err
		}
	}
	overlay, binary := filepath.Join(buildDir, "overlay.json"), filepath.Join(buildDir, "future")
	replacements, _ := json.Marshal(map[string]any{"Replace": replaced})
	if err := os.WriteFile(overlay, replacements, 0o600); err != nil {
		return "", err
	}
	linked := fmt.Sprintf("-s -w -X main.release=%s -X main.releaseTime=7258118400", futureVersion)
	return binary, goBuild("-o", binary, "-overlay", overlay, "-ldflags", linked)
})

// twoBuilds returns today's build and the future one, with one home between them.
func twoBuilds(t *testing.T) (older, newer *paddock) {
	if os.Getenv(binaryVariable) != "" {
		t.Skip("these tests were given a binary, and may be away from the source")
	}
	older = newPaddock(t)
	future, err := builtFuture()
	if err != nil {
		t.Fatal(err)
	}
	return older, older.withBinary(future)
}

func (p *paddock) withBinary(path string) *paddock {
	other := *p
	other.binary = path
	return &other
}

// occupy makes the daemon busy, and returns the session that does so.
func (p *paddock) occupy() string {
	p.t.Helper()
	r := p.cli(append([]string{"run", "-d", "--"}, testkit.Helper("sleep")...)...)
	if r.status != 0 {
		p.t.Fatalf("%+v", r)
	}
	return strings.TrimSpace(r.stdout)
}

func (p *paddock) daemonVersion() string {
	var status struct{ Version string }
	p.json(&status, "daemon", "status", "--json")
	return status.Version
}

// install puts a copy of the binary at path as an upgrade does, by a rename.
func install(t *testing.T, binary, path string) {
	t.Helper()
	// Another process writes the copy, since a child that this one forked meanwhile
	// would hold it open for writing, and then it could not be run.
	if out, err := exec.Command("cp", binary, path+".new").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if err := os.Rename(path+".new", path); err != nil {
		t.Fatal(err)
	}
}

func TestBuildsUseEachOthersBusyDaemon(t *testing.T) {
	t.Parallel()
	for _, daemonIs := range []string{"older", "newer"} {
		t.Run(daemonIs, func(t *testing.T) {
			owner, guest := twoBuilds(t)
			if daemonIs == "newer" {
				owner, guest = guest, owner
			}
			id, pid := owner.occupy(), owner.daemonPID()
			guest.cli("run", "--", "echo here").want(t, 0, "here\n")
			guest.agent().call("read", args{"id": id}).is("state=running")
			note := regexp.MustCompile("is of an? " + daemonIs + " build")
			if r := guest.cli("daemon", "status"); !note.MatchString(r.stdout) {
				t.Errorf("daemon status: %+v", r)
			}
			if r := owner.cli("daemon", "status"); strings.Contains(r.stdout, "note:") {
				t.Errorf("daemon status by the daemon's own build: %+v", r)
			}
			near := owner.another()
			near.configure(hostEntry("owner", owner.proxyArgv()...) + hostEntry("guest", guest.proxyArgv()...))
			for _, client := range []*paddock{near.withBinary(owner.binary), near.withBinary(guest.binary)} {
				for _, proxy := range []string{"owner", "guest"} {
					client.cli("run", "--host", proxy, "--", "echo there").want(t, 0, "there\n")
				}
			}
			guest.cli("stop", id).want(t, 0, "", "state=stopped")
			if owner.daemonPID() != pid {
				t.Error("the busy daemon was replaced")
			}
		})
	}
}

func TestOnlyANewerBuildReplacesAnIdleDaemon(t *testing.T) {
	older, newer := twoBuilds(t)
	a := older.agent()
	a.call("list", nil).is("")
	newer.cli("run", "--", "echo new").want(t, 0, "new\n")
	if got := older.daemonVersion(); got != futureVersion {
		t.Fatalf("the newer client left a daemon of version %s", got)
	}
	pid := newer.daemonPID()
	older.cli("run", "--", "echo old").want(t, 0, "old\n")
	a.call("run", args{"command": "echo old"}).prints("old")
	if older.daemonPID() != pid {
		t.Error("an older client replaced the daemon")
	}
}

func TestAServerOutlivesItsFile(t *testing.T) {
	t.Parallel()
	for _, change := range []string{"upgrade", "downgrade"} {
		t.Run(change, func(t *testing.T) {
			before, after := twoBuilds(t)
			if change == "downgrade" {
				before, after = after, before
			}
			p := before.withBinary(filepath.Join(t.TempDir(), "paddock"))
			install(t, before.binary, p.binary)
			first, second := p.agent(), p.agent()
			first.call("list", nil).is("")
			install(t, after.binary, p.binary)
			p.cli("daemon", "stop")
			first.call("list", nil).is("")
			if got := p.daemonVersion(); (got == futureVersion) != (change == "upgrade") {
				t.Errorf("the server started a daemon of version %s", got)
			}
			pid := p.daemonPID()
			second.call("list", nil).is("")
			if p.daemonPID() != pid {
				t.Error("a server replaced the daemon, though it could only start the same build again")
			}
		})
	}
}

func TestAMissingFeatureIsRefusedByName(t *testing.T) {
	older, newer := twoBuilds(t)
	id := older.occupy()
	trace := filepath.Join(older.folder, "ran")
	limited := args{"argv": []string{"touch", trace}, "memory_mb": 500}
	a := newer.agent()
	a.call("run", limited).isRefused(futureFeature, older.daemonVersion(), "paddock daemon stop")
	newer.cli("run", "--memory-mb", "500", "--", "touch", trace).want(t, 125, "", futureFeature)
	// The proxy has the feature, but it is the daemon's that count.
	near := older.another().withBinary(newer.binary)
	near.configure(hostEntry("new", newer.proxyArgv()...) + hostEntry("old", older.proxyArgv()...))
	near.cli("run", "--host", "new", "--memory-mb", "500", "--", "touch", trace).want(t, 125, "", futureFeature, "on new")
	if _, err := os.Stat(trace); err == nil {
		t.Fatal("a refused command was run")
	}
	if r := newer.cli("daemon", "status"); !strings.Contains(r.stdout, "lacks the features: "+futureFeature) {
		t.Errorf("daemon status: %+v", r)
	}

	// The way out works for a server that is still connected to the old daemon.
	older.cli("stop", id).want(t, 0, "")
	a.call("run", limited).is("exit=0")
	near.cli("run", "--host", "old", "--memory-mb", "500", "--", "rm", trace).want(t, 0, "")
}

func TestDoctorNotesAnotherBuild(t *testing.T) {
	older, newer := twoBuilds(t)
	older.occupy()
	// Without interpreters to try, the doctor is quick.
	newer.env = append(slices.Clone(newer.env), "PATH="+t.TempDir())
	newer.doctor(0, map[string]string{"daemon": "ok: is of an older build"})
}

func TestARunDoesWithoutAMissingFeature(t *testing.T) {
	client, daemon := twoBuilds(t)
	daemon.occupy()
	if r := client.cli("daemon", "status"); !strings.Contains(r.stdout, "lacks the features: leave-open, "+api.FeatureMerge) {
		t.Fatalf("daemon status: %+v", r)
	}
	// With one pipe for stdout and stderr, a run would ask for them merged.
	out, err := client.command("run", "--", "echo out; echo err >&2").CombinedOutput()
	if lines := slices.Sorted(strings.Lines(string(out))); err != nil || !slices.Equal(lines, []string{"err\n", "out\n"}) {
		t.Errorf("got %q, %v", out, err)
	}
}
