package repl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock/paddock/supervisor"
)

// transcript looks at what another supervisor shows of a copy of the session's files.
func (s subject) transcript() {
	evaluated, typed := fmt.Sprintf(s.language.print, `"evaluated"`), fmt.Sprintf(s.language.print, s.language.v)
	first, second := s.eval(evaluated).prints("evaluated"), s.enter(typed).prints("41")
	session, dir := s.repl.Session(), s.TempDir()
	session.Sync()
	entries, _ := os.ReadDir(session.Folder())
	for _, entry := range entries {
		if data, err := os.ReadFile(filepath.Join(session.Folder(), entry.Name())); err == nil {
			writeFiles(s.T, filepath.Join(dir, session.ID()), entry.Name(), string(data))
		}
	}
	sup, err := supervisor.Open(supervisor.Options{Dir: dir})
	if err != nil {
		s.Fatal(err)
	}
	defer sup.Close()
	lines, _, _, err := sup.Sessions()[0].Screen()
	want := fmt.Sprintf("> %s\n%s\n> %s\n%s", evaluated, first.out, typed, second.out)
	if got := strings.Join(lines, "\n"); err != nil || !strings.Contains(got, want) {
		s.Errorf("%v: want\n%s\nin\n%s", err, want, got)
	}
}
