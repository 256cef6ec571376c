package supervisor

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func FuzzRecord(f *testing.F) {
	f.Add([]byte("\n" + `{"format":1,"machine":"m","session":{"id":"abcdef"}}` + "\n" + `{"command":{"number":2}}` + "\n" + `{"command":{"number":1}}`))
	f.Add([]byte(`{"command":{"number":-9223372036854775808}}` + "\n" + `{"command":{"number":9223372036854775807}}` + "\n{\"format\":"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, commands, _ := readRecord(data)
		for i := 1; i < len(commands); i++ {
			if commands[i-1].Number >= commands[i].Number {
				t.Fatalf("commands out of order: %+v", commands)
			}
		}
		if len(commands) > maxHistory {
			t.Fatalf("%d commands", len(commands))
		}
	})
}

func TestSecretsHoweverSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		printed := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"hunter2", "hunt", "h", "\n", "er", " x "})).Draw(t, "parts"), "")
		var s secrets
		s.add("hunter2\r", true)
		var got strings.Builder
		for rest := printed; rest != ""; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "size")
			s.pass(1, []byte(rest[:n]), func(p []byte) { got.Write(p) })
			rest = rest[n:]
			if s.timer != nil {
				s.timer.Stop()
			}
		}
		s.flush()
		if got.String() != strings.ReplaceAll(printed, "hunter2", concealed) {
			t.Fatalf("%q became %q", printed, &got)
		}
	})
}

func TestLooksLikePrompt(t *testing.T) {
	for line, want := range map[string]bool{
		"Password: ": true, "(gdb) ": true, "user@host:~$ ": true, "host% ": true, "Continue? [y/N]": true, ">>> ": true,
		"Press any key": true, "? Pick one": true, "root@host:/# ": true,
		"Downloading...": false, " 45% ": false, "[=====>": false, "copied 3 of 9": false, "[####    ]": false, "(3/9)": false,
	} {
		if looksLikePrompt(line) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}
