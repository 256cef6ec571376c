//go:build unix

package repl_test

import (
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

// TestPresetsInTheManual runs the files that docs/presets.md shows.
func TestPresetsInTheManual(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "python3", "perl")
	manual, err := os.ReadFile("../docs/presets.md")
	if err != nil {
		t.Fatal(err)
	}
	d := newDesk(t)
	for _, file := range regexp.MustCompile("(?s)`presets/([\\w/.]+)`:\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		writeFiles(t, d.presets, file[1], file[2])
	}

	stats := d.start(t, "stats", "")
	stats.reset()
	stats.eval("mean([1, 3]), __import__('os').environ['TZ']").prints("(2, 'UTC')")

	debugger := d.start(t, "perldb", "")
	debugger.eval("$x = 41").in(supervisor.Done)
	debugger.eval("p $x + 1").in(supervisor.Done).has("42")

	perl := d.start(t, "perl", "")
	perl.eval("$x = 41").prints("41")
	perl.eval(`die "no more than $x\n"`).exits(1).is("no more than 41")
	perl.enter("$x + 1").prints("42")
	writeFiles(t, d.dir, "plot.png", string(blankPNG(t, 40, 30)))
	shown := perl.eval(`show "plot.png"`).ok()
	shown.is(shown.keptPictures(1)[0].Line())
	perl.send("half typed")
	perl.evalWithin(200*time.Millisecond, "1 while 1").in(supervisor.Timeout)
	perl.eval("$x").prints("41")
}

func TestSetUpCommands(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "bash")
	d := newDesk(t)
	writeFiles(t, d.presets,
		"bash/preset.toml", "extends = 'bash'\nsetup = ['order=first']",
		"more/preset.toml", "extends = 'bash'\nsetup = ['order+=,second']",
		"broken/preset.toml", "extends = 'bash'\nsetup = ['echo no database; false']")
	d.start(t, "more", "").eval("echo $order").prints("first,second")
	_, err := d.try(t, "broken", "")
	wantError(t, err, "failed: status 1:\nno database")
}

func TestSwallowedTriggerIsTypedAgain(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "bash")
	d := newDesk(t)
	writeFiles(t, d.presets, "deaf/preset.toml", "command = ['bash', '{dir}/hook']\ntrigger = 'go'\nabandon = \"\\r\"", "deaf/hook", `
mark() { printf %s "$PADDOCK_HOOK_OPEN$1$PADDOCK_HOOK_CLOSE"; }
while mark A; mark P; read -r line; do
  [[ $line == go ]] && ((triggers++)) || continue
  mark T; . "$PADDOCK_HOOK_DIR/code"; mark "E;$?;"
done`)
	d.start(t, "deaf", "").eval("echo $triggers").prints("2")
}
