//go:build unix

package repl_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// serveLogins is as much of a PostgreSQL server as psql needs to show its prompt.
func serveLogins(t *testing.T, d *desk) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	d.setenv("PGHOST=127.0.0.1", fmt.Sprint("PGPORT=", listener.Addr().(*net.TCPAddr).Port), "PGUSER=shop", "PGSSLMODE=disable", "PGGSSENCMODE=disable")
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				var size uint32
				_ = binary.Read(conn, binary.BigEndian, &size)
				_, _ = io.CopyN(io.Discard, conn, int64(size)-4)
				_, _ = io.WriteString(conn, "R\x00\x00\x00\x08\x00\x00\x00\x00"+"Z\x00\x00\x00\x05I") // Logged in, and ready.
				_, _ = io.Copy(io.Discard, conn)
			}()
		}
	}()
}

// readSQLiteRCFromHome is needed because sqlite3 itself looks in the account's real home.
func readSQLiteRCFromHome(t *testing.T, d *desk) {
	preset, err := presets.Load("", "sqlite3")
	if err != nil {
		t.Fatal(err)
	}
	command, _ := json.Marshal(slices.Insert(preset.Command, 1, "-init", "{startup}"))
	writeFiles(t, d.presets, "sqlite3/preset.toml", fmt.Sprintf("extends = 'sqlite3'\nstartup_files = ['~/.sqliterc']\ncommand = %s\n", command))
}

func TestStartUpFilesOfPresetsWithoutHooks(t *testing.T) {
	t.Parallel()
	const inputrc = "set editing-mode vi\nset show-mode-in-prompt on\nset keymap vi-insert\n\"jk\": vi-movement-mode\nset keymap emacs\n\"(\": \"\\C-v()\\e[D\"\n"
	for _, c := range []struct {
		preset, file, meddling, fatal string
		prepare                       func(*testing.T, *desk)
		// read prints "(jk) loaded" if the file was read, and where the working directory.
		read, where string
	}{
		{"psql", ".psqlrc", "\\set PROMPT1 '%[%033[1m%]%n ❯ '\n\\cd /\n\\pset pager always\n\\set rc loaded", "\\! kill $PPID", serveLogins, "\\echo (jk) :rc", "\\! pwd"},
		{"sqlite3", ".sqliterc", ".prompt '❯ ' '… '\n.cd /\n.nullvalue loaded", ".exit 3", readSQLiteRCFromHome, ".separator ' '\nselect\n'(jk)', null;", ".shell pwd"},
		{"gdb", ".gdbinit", "set prompt ❯ \ncd /\nset $rc = \"loaded\"", "quit", nil, `printf "(jk) %s\n", $rc`, "shell pwd"},
	} {
		t.Run(c.preset, func(t *testing.T) {
			t.Parallel()
			testkit.Need(t, c.preset)
			d := newDesk(t)
			if c.prepare != nil {
				c.prepare(t, d)
			}
			writeFiles(t, d.home, c.file, c.meddling+"\n", ".inputrc", inputrc)
			console := d.start(t, c.preset, "")
			r := console.eval(c.read).in(supervisor.Done).is("(jk) loaded")
			r.must(r.Warning == "", "no warning")
			console.eval(c.where).has("my work")

			writeFiles(t, d.home, c.file, c.fatal+"\n")
			console.reset()
			r = console.eval(c.where).in(supervisor.Done).has("my work")
			r.must(strings.Contains(r.Warning, filepath.Join(d.home, c.file)), "a warning that names the file")
		})
	}
}

func startToy(t *testing.T, prompt string) console {
	testkit.Need(t, "python3")
	d := newDesk(t)
	sup, err := supervisor.Open(supervisor.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sup.Close)
	code := fmt.Sprintf("import readline\nfor n in range(8, 99): print(eval(input(f%q)), end='')", prompt)
	s, err := sup.Start(supervisor.Spec{Argv: []string{"python3", "-c", code}, Env: d.env, Dir: d.dir, Terminal: true})
	if err != nil {
		t.Fatal(err)
	}
	c := console{T: t, repl: repl.Attach(s), desk: d}
	c.await(supervisor.Wait{Command: s.Last()}).in(supervisor.Input)
	return c
}

func TestTaughtPromptKeepsTheOutputBeforeIt(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{{"toy> ", "toy> "}, {"my toy[{n}]> ", "> "}, {"toy[{n}]> ", `toy\[\d+\]> `}} {
		toy := startToy(t, c[0])
		if err := toy.repl.Teach(c[1]); err != nil {
			t.Fatal(err)
		}
		toy.eval("6 * 7").in(supervisor.Done).is("42")
		toy.eval("'a\\nb'").is("a\nb")
		toy.eval("''").is("")
	}
}

func TestTypedLineIsRecordedWholeWithoutAHook(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "sqlite3")
	c := newDesk(t).start(t, "sqlite3", "")
	line := "select length('" + strings.Repeat("wide ", 60) + "');"
	c.awaitPrompt()
	c.send(line[:200] + "x")
	c.awaitScreen("the line has wrapped", func(row string) bool { return strings.HasSuffix(row, "x") })
	r := c.enter("\x7f" + line[200:]).has("300")
	r.must(r.command.Info().Text == line, "the line as it was entered")
}

func TestResetThatCannotSucceedKeepsTheREPL(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "sqlite3")
	c := newDesk(t).start(t, "sqlite3", "")
	c.eval("create table t as select 41 as v;").in(supervisor.Done)
	if err := os.RemoveAll(c.desk.dir); err != nil {
		t.Fatal(err)
	}
	wantError(t, c.repl.Reset(), "another cwd")
	c.eval("select v from t;").is("41")
}

func TestTimeoutRestartsAREPLWithoutAHook(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "sqlite3")
	c := newDesk(t).start(t, "sqlite3", "")
	for limit := 200 * time.Millisecond; !c.evalWithin(limit, ".shell kill -STOP $PPID").Restarted; limit *= 2 {
		if limit > testkit.Patience {
			t.Fatal("it was never restarted")
		}
	}
	c.eval("select 42;").in(supervisor.Done).is("42")
}

func TestTypingAheadWithoutAHook(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "sqlite3")
	c := newDesk(t).start(t, "sqlite3", "")
	command := c.begin(repl.Request{Code: ".shell echo busy; until [ -e cue ]; do sleep 0.01; done"})
	c.await(supervisor.Wait{Command: command, From: command.Span().From, Until: regexp.MustCompile("(?m)^busy")})
	c.send("select 11;\rselect 22;\rselect 9")
	writeFiles(t, c.desk.dir, "cue", "")
	c.await(supervisor.Wait{Command: command}).in(supervisor.Done).has("\n11\n")
	c.eval("select 1;").is("1")
	var texts []string
	for _, info := range c.repl.Session().History()[1:] {
		texts = append(texts, info.Text)
	}
	if want := []string{"select 11;", "select 22;", "select 1;"}; !slices.Equal(texts, want) {
		t.Errorf("the history goes on with %q", texts)
	}
}
