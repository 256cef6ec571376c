package plan

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestProcfile(t *testing.T) {
	dir := files{
		"app/Procfile": "# shop\nweb:serve -p $PORT # a: b\n\n  # note\nwork_er-2: \t sleep 1  \n",
		"app/.env":     "MODE=file\nLEVEL=file",
		".env":         "ELSEWHERE=1",
	}.write(t)
	source := Source{Dir: dir, File: "app/Procfile", Env: []string{"MODE=caller"}, Overrides: map[string]string{"LEVEL": "call"}}
	services := mustLoad(t, source).Services
	equal(t, "names", names(services), "web work_er-2")
	equal(t, "command", services[0].Command, Command{Script: "serve -p $PORT # a: b", Shell: procfileShell, Dir: filepath.Join(dir, "app")})
	equal(t, "script", services[1].Command.Script, "sleep 1")
	equal(t, "env", services[1].Env, []string{"LEVEL=call", "MODE=file", "PORT=5100", "PS=work_er-2.1"})

	equal(t, "caller's PORT", files{"Procfile": "a: x"}.load(t, "PORT=3000").Services[0].Port, 3000)
	equal(t, ".env's PORT", files{"Procfile": "a: x", ".env": "PORT=4000"}.load(t, "PORT=3000").Services[0].Port, 4000)
	equal(t, "a folder called .env", files{"Procfile": "a: x", ".env/pyvenv.cfg": ""}.load(t).Services[0].Port, 5000)
}

func TestWrongProcfiles(t *testing.T) {
	var many strings.Builder
	for i := range maxServices + 1 {
		fmt.Fprintf(&many, "s%d: x\n", i)
	}
	for text, want := range map[string]string{
		"a: x\n b: x":       "Procfile:2: expected NAME: COMMAND",
		"a: npm\u00a0start": "Procfile:1: the command has a no-break space",
		"a.b: x":            "Procfile:1: expected",
		"a:  ":              "Procfile:1: expected",
		"a: x\n\na: y":      `Procfile:3: "a" is already on line 1`,
		"# none":            "no services",
		many.String():       "Procfile:501: a stack may have at most 500",
	} {
		files{"Procfile": text}.refused(t, want)
	}
	files{"Procfile": "a: x", ".env": "PORT=$SECRET"}.refused(t, "PORT", "must be a number")
	files{"Procfile": "a: x\nb: x", ".env": "PORT=65500"}.refused(t, "Procfile:2:", "lower PORT")
}

func TestAssignPorts(t *testing.T) {
	services := files{"Procfile": `a: x $PORT '${PORT}' $PORTAL \$PORT` + "\nb: x"}.load(t).Services
	assigned, err := AssignPorts(services, func(port int) bool { return port < 5100 })
	equal(t, "error", err, nil)
	equal(t, "ports", []int{assigned[0].Port, assigned[1].Port}, []int{5101, 5100})
	equal(t, "script", assigned[0].Command.Script, `x 5101 '5101' $PORTAL \$PORT`)
	equal(t, "env", assigned[0].Env, []string{"PORT=5101", "PS=a.1"})
	equal(t, "digest", assigned[0].Digest, services[0].Digest)
	equal(t, "the plan's own env", services[0].Env, []string{"PORT=5000", "PS=a.1"})
	if _, err := AssignPorts(services, func(int) bool { return true }); err == nil {
		t.Error("a port was found where none is free")
	}
}

func TestDotenv(t *testing.T) {
	t.Setenv("DAEMONS", "must not be seen")
	for text, want := range map[string]string{
		`A=b`:                             "b",
		`export  A = b c  `:               "b c",
		`A: b`:                            "b",
		"A=1\nA=2":                        "2",
		`A=`:                              "",
		`A= # note`:                       "",
		`A=#fff`:                          "#fff",
		"A=b\t# one # two":                "b",
		`A=b#c=d`:                         "b#c=d",
		`A="b # c" # d`:                   "b # c",
		`A=it's "so"`:                     `it's "so"`,
		`A="say \"hi\""`:                  `say "hi"`,
		`A="C:\\dir\\"`:                   `C:\dir\`,
		`A=C:\new\table`:                  `C:\new\table`,
		`A='C:\new\'`:                     `C:\new\`,
		`A="a\nb\rc\$d"`:                  "a\nb\rc$d",
		`A="C:\Users\bob\app\files"`:      `C:\Users\bob\app\files`,
		`A="\temp\v1\0123\c\é\\bin"`:      `\temp\v1\0123\c\é\bin`,
		"A=\"one\n# two\nB=3\"":           "one\n# two\nB=3",
		"A='one\n\ntwo'":                  "one\n\ntwo",
		`A={"k": [1, 2]}`:                 `{"k": [1, 2]}`,
		`A=voilà`:                         "voilà",
		"low=1\nA=$low/${low}":            "1/1",
		`A=$HOME/x`:                       "/home/me/x",
		"HOME=here\nA=\"${HOME}\"":        "here",
		"B='$HOME'\nA=$B":                 "$HOME",
		`A='$HOME ${HOME}'`:               "$HOME ${HOME}",
		`A=\$HOME`:                        "$HOME",
		`A="\$HOME"`:                      "$HOME",
		`A=${NONE:-x}${NONE-y}${NONE}`:    "xy",
		`A=${DAEMONS}`:                    "",
		`A=pa$sword`:                      "pa$sword",
		`A=pa$$word$`:                     "pa$$word$",
		`A="$2b$10$abc.def"`:              "$2b$10$abc.def",
		`A=$(date)`:                       "$(date)",
		`A=${NONE:-${HOME}/a} ${NONE:-b}`: "/home/me/a b",
	} {
		env := files{"Procfile": "a: x", ".env": text}.load(t, "HOME=/home/me").Services[0].Env
		if !slices.Contains(env, "A="+want) {
			t.Errorf("%s gives %q, want A=%q", text, env, want)
		}
	}
}

func TestWrongDotenv(t *testing.T) {
	for _, line := range []string{`hunter2`, `A="hunter2`, `A='hunter2'x`, `A B=hunter2`, `=hunter2`, `A=${hunter2`, `A=${NONE:?$SECRET}`} {
		files{"Procfile": "a: x", ".env": "FINE=\"1\n2\"\n" + line}.refused(t, ".env:3:")
	}
	files{"Procfile": "a: x", ".env": "A=xx\n" + strings.Repeat("A=$A$A\n", 60)}.refused(t, "1 MiB")
}
