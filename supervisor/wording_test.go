package supervisor

import "testing"

func TestLooksLikePrompt(t *testing.T) {
	for line, want := range map[string]bool{
		"Password: ": true, "(gdb) ": true, "user@host:~$ ": true, "host% ": true, "Continue? [y/N]": true, ">>> ": true,
		"Press any key": true, "? Pick one": true, "root@host:/# ": true,
		"Overwrite [y,n,q]": true, "Press Enter to exit": true, "Press y to confirm": true,
		"Watch Usage: Press w to show more.": false, "Press Ctrl+C to stop": false, "press h + enter to show help": false,
		"Press Enter to stop the server": false,
		"Downloading...":                 false, " 45% ": false, "[=====>": false, "copied 3 of 9": false, "[####    ]": false, "(3/9)": false,
	} {
		if looksLikePrompt(line) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func TestReadsAsQuestion(t *testing.T) {
	for line, want := range map[string]bool{
		"What is your name?": true, "Overwrite? (yes/no)": true, "Enter a number:": true, "Password:": true, "Project name:": true,
		"Press Enter to continue...": true, "warning: delete all? [y/N]": true, "続けますか？": true,
		"Routes:": false, "Listening on:": false, "GET /search?": false, "???": false, "serving": false, "": false,
		"10:02:11 [vite] Does the file exist?": false, "[warn] is the database up?": false, "Unknown key. Did you mean port?": false,
		" › Press Enter to trigger a test run.": false, "  ➜  press h + enter to show help": false,
	} {
		if readsAsQuestion(line) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func TestMayBeREPLPrompt(t *testing.T) {
	for line, want := range map[string]bool{
		"db> ": true, "(Pdb) ": true, "foo=# ": true, "In [3]: ": true, "MariaDB [shop]> ": true, "user=> ": true, "odd[1]~ ": true,
		"  DB<1> ": true, "?- ": true, "lua>": true, "127.0.0.1:6379> ": true, "~/src ❯ ": true,
		"name? ": false, "Continue? [y/N] ": false, "(y/n) ": false, "Password: ": false, "Enter a name> ": false, "Sure? > ": false,
		" 45% ": false, "[=====> ": false, "[####] ": false, "(3/9) ": false, "<html>": false, "Compiling... ": false, "": false,
	} {
		if mayBeREPLPrompt(line) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}
