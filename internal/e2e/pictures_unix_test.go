//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// showFunction gives a bash REPL the command "show NAME…", which announces NAME.png as a hook would.
const showFunction = `show() { for name; do n=$((n + 1)); cp "$pictures/$name.png" "$__pdk_dir/$n.png"; __pdk_mark "F;$n.png"; done; }`

// painter starts a bash REPL that can show each ink by its name, and returns its id.
func (p *paddock) painter(a *agent, more ...any) string {
	testkit.Need(p.t, "bash")
	for ink := range inks {
		p.paint(ink+".png", ink, 40, 30)
	}
	return a.eval("bash", fmt.Sprintf("pictures=%q; %s", p.folder, showFunction), more...).is("exit=0").id
}

func picturePaths(text string) (paths []string) {
	for _, match := range regexp.MustCompile(`(?m)^\[image: (.+)\]$`).FindAllStringSubmatch(text, -1) {
		paths = append(paths, match[1])
	}
	return paths
}

// followPictureHint makes the read that a reply names for the pictures which it lacks.
func (a *agent) followPictureHint(r reply) reply {
	a.t.Helper()
	way := regexp.MustCompile(`not attached: read with grep=(\S+) from=(\d+) lines=(\d+)`).FindStringSubmatch(r.status["hint"])
	if way == nil {
		r.fail("want a hint at more pictures")
	}
	return a.call("read", args{"id": r.id, "grep": way[1], "from": way[2], "lines": way[3]})
}

func TestPicturesFollowTheirLines(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	id := p.painter(a)
	first := a.eval("bash", "echo before; show red; echo between; show green").is("exit=0 hint= warning=").shows("red", "green")
	for _, c := range []struct {
		selection args
		want      []string
	}{
		{args{}, nil}, {args{"from": 1}, []string{"red", "green"}}, {args{"from": 2, "lines": 1}, []string{"red"}},
		{args{"tail": 1}, []string{"green"}}, {args{"grep": "between"}, nil},
		{args{"grep": "before", "context": 1}, []string{"red"}}, {args{"view": "screen"}, []string{"red", "green"}},
	} {
		a.call("read", with(c.selection, []any{"id", id})).is("hint=").shows(c.want...)
	}
	a.eval("bash", fmt.Sprintf("echo '[image: %s]'; echo '[image: %s/blue.png]'", picturePaths(first.out)[0], p.folder)).is("warning=").shows()

	a.eval("bash", "read -rp 'which? ' ink; show $ink").is("state=input")
	a.call("send", args{"id": id, "text": "cyan", "wait_s": long}).shows("cyan")
	a.eval("bash", `trap 'show yellow; over=1' USR1; echo trapped; until [ "$over" ]; do sleep 0.05; done`, "until", "trapped")
	a.call("signal", args{"id": id, "signal": "USR1", "root": true, "wait_s": long}).shows("yellow")

	p.paint("vast.png", "blue", 3200, 100)
	a.eval("bash", "show vast; false").is("exit=1").shows("blue")
}

func TestAReplySaysHowToGetThePicturesThatItLacks(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	one := p.painter(a)
	many := a.eval("bash", "echo first; show red green blue cyan magenta yellow").has("2 pictures").shows("blue", "cyan", "magenta", "yellow")
	a.followPictureHint(many).is("hint=").shows("red", "green")
	flooded := a.eval("bash", "show red; seq 20000; show green; seq 20000; show blue").shows("red", "blue")
	a.followPictureHint(flooded).shows("green")
	summary := a.eval("bash", "seq 100; show cyan; seq 100", "view", "summary").shows()
	a.followPictureHint(summary).shows("cyan")

	other := p.painter(a, "session", "other")
	a.eval("bash", "show red green blue")
	a.eval("bash", "show cyan magenta yellow", "session", other)
	several := a.call("read", args{"id": one + "," + other, "tail": 3}).is("id="+one).shows("blue", "cyan", "magenta", "yellow")
	a.followPictureHint(several).shows("red", "green")
}

func TestPicturesOutliveTheDaemonAndEachOther(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	id := p.painter(a)
	paths := picturePaths(a.eval("bash", "show red green blue").out)
	if err := errors.Join(os.Remove(paths[0]), os.Truncate(paths[1], 50)); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		a.call("read", args{"id": id, "from": 1}).has("no longer on disk", "damaged").shows("blue")
		p.cli("daemon", "stop")
	}
}

func TestPicturesFromARemoteHost(t *testing.T) {
	p := newPaddock(t)
	far := p.another()
	p.configure(hostEntry("box", far.proxyArgv()...))
	a := p.serveHTTP().agent()
	id := p.painter(a, "host", "box")
	r := a.eval("bash", "show red green blue cyan magenta", "session", id).shows("green", "blue", "cyan", "magenta")
	a.followPictureHint(r).shows("red")

	path := picturePaths(r.out)[0]
	stored, err := os.ReadFile(path)
	if err != nil || !strings.HasPrefix(path, far.home) {
		t.Fatalf("%s: %v", path, err)
	}
	p.cli("run", "--host", "box", "--", "cat", path).want(t, 0, string(stored))
}

func TestTheCommandLineGetsOnlyThePath(t *testing.T) {
	p := newPaddock(t)
	id := p.painter(p.agent(), "session", "shared")
	var printed map[string]json.RawMessage
	p.json(&printed, "eval", "--json", "--session", id, "bash", "show red")
	if printed["pictures"] != nil || !strings.Contains(string(printed["output"]), "[image: ") {
		t.Errorf("%s", printed)
	}
	paths := picturePaths(p.cli("eval", "--session", id, "bash", "show green").stdout)
	want, _ := os.ReadFile(p.folder + "/green.png")
	if stored, err := os.ReadFile(strings.Join(paths, "")); err != nil || !bytes.Equal(stored, want) {
		t.Errorf("%q: %v", paths, err)
	}
}

func TestAToolsetGetsOnlyThePath(t *testing.T) {
	testkit.Need(t, "bash")
	p := newPaddock(t)
	p.paint("red.png", "red", 40, 30)
	s := p.agent("--tools", "repl-mcp").createSession(args{"presetConfig": "bash"})
	s.run("pictures=.; " + showFunction + "; show red").has("[image: ").shows()
}
