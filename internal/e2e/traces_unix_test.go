//go:build unix

package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func TestRealTracesAreShortened(t *testing.T) {
	for _, language := range []struct{ command, file, link, rest string }{
		{"python3", "deep.py", "def f%d(): f%d()\n", "def f80(): raise KeyError('cracked')\nf0()\n"},
		{"node --stack-trace-limit=200", "deep.js", "function f%d() { f%d() }\n", "function f80() { throw new Error('cracked') }\nf0()\n"},
		{"ruby", "deep.rb", "def f%d; f%d; end\n", "def f80; raise 'cracked'; end\nf0\n"},
		{"go run", "deep.go", "func f%d() { f%d() }\n", "func f80() { panic(\"cracked\") }\nfunc main() { f0() }\n"},
	} {
		t.Run(language.file, func(t *testing.T) {
			testkit.Need(t, strings.Fields(language.command)[0])
			p := newPaddock(t)
			p.configure("reply_bytes = 2400\n")
			source := ""
			if language.file == "deep.go" {
				source = "package main\n"
			}
			for i := range 80 {
				source += fmt.Sprintf(language.link, i, i+1)
			}
			// Functions of their own names keep the frames from being folded as repeats.
			command := language.command + " " + p.write(language.file, source+language.rest)
			a := p.agent()
			r := a.call("run", args{"command": command, "env": args{"GOCACHE": goCache(t)}, "wait_s": long}).has("cracked", "more frames in the log", "f80").lacks("f40")
			a.call("read", args{"id": r.id, "grep": "f40"}).has("f40")
		})
	}
}

// goCache returns this user's build cache, without which go run would first compile the runtime.
func goCache(t *testing.T) string {
	path, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(path))
}
