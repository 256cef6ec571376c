//go:build unix

package repl_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func shellNamed(name string) language {
	languages := everyLanguage()
	return languages[slices.IndexFunc(languages, func(l language) bool { return l.name == name })]
}

// startShell starts bash or zsh with this start-up file, and sets v to 41.
func startShell(t *testing.T, name, rc string) subject {
	t.Helper()
	l := shellNamed(name)
	d := l.desk(t)
	l.writeRCFile(t, d, rc)
	s := subject{console: d.start(t, l.preset, ""), language: l}
	s.eval(l.define).ok()
	return s
}

func inEachShell(t *testing.T, test func(t *testing.T, shell string)) {
	t.Parallel()
	for _, shell := range []string{"bash", oldBash, "zsh"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			test(t, shell)
		})
	}
}

func (s subject) file(name string) string {
	s.Helper()
	text, err := os.ReadFile(filepath.Join(s.desk.dir, name))
	if err != nil {
		s.Fatal(err)
	}
	return string(text)
}

// isBashBefore reports whether the hook takes the shell for a bash older than major.minor.
func (s subject) isBashBefore(major, minor int) bool {
	s.Helper()
	if s.language.preset != "bash" {
		return false
	}
	version, _ := strconv.Atoi(s.show("$__pdk_version").ok().out)
	return version < major*100+minor
}

func (s subject) needBash(major, minor int) {
	s.Helper()
	if s.isBashBefore(major, minor) {
		s.Skipf("it needs bash %d.%d", major, minor)
	}
}

// Like the client of tmux, this takes the whole screen and never reads the terminal.
const imitatedTmux = `printf '\033[?1049h'; exec sleep 600`

func TestShellStartsWithoutFatalFiles(t *testing.T) {
	inEachShell(t, func(t *testing.T, name string) {
		shell := shellNamed(name).preset
		files := map[string][]string{
			"bash": {"readonly PROMPT_COMMAND='history -a'", "readonly PS1='> '", "readonly PS0", "readonly HISTFILE=~/audit", "exec bash --norc", "bash --norc"},
			"zsh":  {"typeset -ra precmd_functions=()", "typeset -ra preexec_functions=()", "exec zsh -f", "zsh -f"},
		}[shell]
		for _, text := range append(files, "exit 3", "readonly TMOUT=600", imitatedTmux) {
			d := shellNamed(name).desk(t)
			writeFiles(t, d.home, "."+shell+"rc", "RC=loaded\n"+text+"\n")
			c := d.start(t, shell, "")
			r := c.eval(`echo "[$RC]"`).prints("[]")
			r.must(strings.Contains(r.Warning, "."+shell+"rc"), "a warning that names the file with "+text)
			c.repl.Session().Stop(0)
		}
	})
}

func TestShellDropsAHalfTypedLineInAnyMode(t *testing.T) {
	inEachShell(t, func(t *testing.T, shell string) {
		for name, c := range map[string]struct{ code, keys string }{
			"ignored interrupt": {"trap '' INT", "v=1 \\\rv=2 "},
			"open quote":        {"trap 'v=3' INT", "v=\"1\r"},
			"here-document":     {"", "read v <<END\r1\r"},
			"search":            {"set -o emacs", "v=1 \x12v"},
			"quoted insert":     {"set -o emacs", "v=1 \x16"},
			"vi command":        {"set -o vi", "v=1 \x1b0d"},
			"vi search":         {"set -o vi", "v=1 \x1b/v"},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				s := startShell(t, shell, "")
				traps := s.eval(c.code + "\ntrap").ok().out
				s.awaitPrompt()
				s.send(c.keys)
				s.keptVariables()
				s.eval("trap").is(traps)
			})
		}
	})
}

func TestShellOutputThroughAFilter(t *testing.T) {
	inEachShell(t, func(t *testing.T, shell string) {
		if runtime.GOOS != "linux" {
			t.Skip("only Linux shows when a filter has passed everything on")
		}
		s := startShell(t, shell, "")
		s.eval("exec > >(cat | tee copy.log) 2>&1").ok()
		var want string
		for n := range 60 {
			line := "line" + strconv.Itoa(n)
			s.eval("echo " + line + " >&" + strconv.Itoa(1+n%2)).ok().is(line)
			want += line + "\n"
		}
		s.enter("echo typed").ok().is("typed")
		s.eval("echo last").ok().is("last")
		if got := s.file("copy.log"); got != want+"typed\nlast\n" {
			t.Errorf("the file has %q", got)
		}
	})
}

func TestShellTraceShowsOnlyTheCode(t *testing.T) {
	inEachShell(t, func(t *testing.T, shell string) {
		s := startShell(t, shell, "")
		s.eval("set -x").ok().is("")
		for _, r := range []result{s.eval("true traced"), s.enter("true traced"), s.eval("true traced")} {
			r.ok().must(strings.HasSuffix(r.out, "true traced") && !strings.Contains(r.out, "\n"), "one line of trace")
		}
		s.eval("set +x")
		s.keptVariables()
	})
}

func TestShellTimeoutUnderErrexit(t *testing.T) {
	inEachShell(t, func(t *testing.T, shell string) {
		s := startShell(t, shell, "")
		for _, code := range []string{"set -e; sleep 60", "while :; do :; done", "x=$(sleep 60)"} {
			s.evalWithin(300*time.Millisecond, code+"; v=0").in(supervisor.Timeout)
			s.keptVariables()
		}
	})
}

func TestShellRecordsTypedTextWhole(t *testing.T) {
	inEachShell(t, func(t *testing.T, shell string) {
		s := startShell(t, shell, map[string]string{
			"bash": "HISTCONTROL=ignoreboth HISTIGNORE='true*'",
			"zsh":  "bindkey -e; setopt hist_ignore_space hist_ignore_dups",
		}[shell])
		s.needBash(5, 1)
		const up, home = "\x10", "\x01"
		for _, c := range [][2]string{
			{"for i in 1 2\rdo echo \"5%0A $i\"\rdone", "for i in 1 2\ndo echo \"5%0A $i\"\ndone"},
			{"rue" + home + "t", "true"},
			{"cho kept" + home + "e", "echo kept"},
			{up, "echo kept"},
			{"echo private" + home + " ", "echo private"},
			{"echo last", "echo last"},
		} {
			r := s.enter(c[0]).ok()
			r.must(r.command.Info().Text == c[1], "the text "+c[1])
		}
		s.eval("fc -l 1").has("echo kept").lacks("private").lacks("__pdk")
	})
}

// The add-on works as bash-preexec does: a DEBUG trap takes the first command after the
// prompt for a typed one, and reads its text from the history.
const imitatedPreexec = `
history -s deploy-last-week
tell() { [[ $armed ]] || return 0; armed=; history 1 >>told; }
__bp_interactive_mode() { armed=1; }
trap tell DEBUG
PROMPT_COMMAND+=$'\n__bp_interactive_mode'`

func TestAddOnsAreNotToldAStaleCommand(t *testing.T) {
	t.Parallel()
	for name, c := range map[string][2]string{
		"bash-preexec":   {"bash", imitatedPreexec},
		"old bash":       {oldBash, imitatedPreexec},
		"PS0":            {"bash", `history -s deploy-last-week; PS0='$(history 1 >>told)'`},
		"PROMPT_COMMAND": {"bash", `PROMPT_COMMAND='history 1 >>told'`},
		"preexec":        {"zsh", `print -s deploy-last-week; preexec() { print -r -- $1 >>told }`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startShell(t, c[0], c[1])
			if name == "PS0" {
				s.needBash(4, 4)
			}
			s.enter("echo typed").prints("typed")
			s.keptVariables()
			s.keptVariables()
			if told := s.file("told"); strings.Count(told, "echo typed") != 1 || strings.Contains(told, "deploy") {
				t.Errorf("it was told %q", told)
			}
			s.history()
		})
	}
}

// Like ble.sh, the add-on attaches at the first prompt, drops what has been typed
// meanwhile, and then runs PROMPT_COMMAND again.
const imitatedBle = `
BLE_VERSION=0.4
ble-bind() { :; }
ble/base/attach-from-PROMPT_COMMAND() {
	[[ $BLE_ATTACHED ]] && return
	sleep 0.5; while read -t 0; do read -r; done
	BLE_ATTACHED=1
	for part in "${PROMPT_COMMAND[@]}"; do eval "$part"; done
}
PROMPT_COMMAND+=$'\n'ble/base/attach-from-PROMPT_COMMAND`

func TestBashWaitsForALineEditorToAttach(t *testing.T) {
	t.Parallel()
	startShell(t, "bash", imitatedBle).keptVariables()
}

func TestZshThatBeginsEachLineInCommandMode(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "zsh")
	d := newDesk(t)
	writeFiles(t, d.home, ".zshrc", "bindkey -v\nzle-line-init() { zle -K vicmd; }\nzle -N zle-line-init\n")
	c := d.start(t, "zsh", "")
	c.eval("v=41").ok()
	c.awaitPrompt()
	c.send("iv=0")
	c.eval("echo $v").prints("41")
}
