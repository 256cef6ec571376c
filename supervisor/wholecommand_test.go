//go:build unix

package supervisor_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func TestWholeCommandRunsAgainInAShell(t *testing.T) {
	words := []string{"$HOME", "it's", "", "*", "a\nb", "~", "a=b", strings.Repeat("long", 1000)}
	options := supervisor.Options{Dir: t.TempDir()}
	id := ""
	for _, source := range []string{"memory", "the record"} {
		sup, err := supervisor.Open(options)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(sup.Close)
		var s *supervisor.Session
		if id == "" {
			s, err = sup.Start(supervisor.Spec{Argv: append([]string{"printf", "%s|"}, words...), Env: testkit.Env(t), Dir: t.TempDir()})
		} else {
			s, err = sup.Find("", id)
		}
		if err != nil {
			t.Fatal(err)
		}
		id = s.ID()
		command, err := s.WholeCommand()
		if printed, _ := exec.Command("sh", "-c", command).Output(); err != nil || string(printed) != strings.Join(words, "|")+"|" {
			t.Errorf("from %s, %.100q prints %.100q: %v", source, command, printed, err)
		}
		sup.Close()
	}
}
