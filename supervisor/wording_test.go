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
		"Please enter your name": true, "Enter a number between 1 and 9.": true, "Choose one of the above": true, "what's your name": true,
		"Please wait": false, "Type rs to restart": false, "Please type rs to restart": false, "SELECT * FROM users": false,
		"Type \".help\" for more information.": false, "Entering the main loop": false, "info: enter the handler": false,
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
		"Port [8080]: ": false, "Number of workers [4]: ": false, "port [80] ": false, "Port[80]: ": false, "calc[2]: ": true, "[1] ": true,
		"name? ": false, "Continue? [y/N] ": false, "(y/n) ": false, "Password: ": false, "Enter a name> ": false, "Sure? > ": false,
		" 45% ": false, "[=====> ": false, "[####] ": false, "(3/9) ": false, "<html>": false, "Compiling... ": false, "": false,
	} {
		if mayBeREPLPrompt(line) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func TestNamesASecret(t *testing.T) {
	for line, want := range map[string]bool{
		"Password: ": true, "API key: ": true, "Enter passphrase for key file id_rsa: ": true, "Type your password: ": true,
		"Password (length 8 or more): ": true, "Token name or token: ": true,
		"Token name: ": false, "Password length [16]: ": false, "Name of the new secret: ": false, "Path to the token file: ": false,
	} {
		if namesASecret(line) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}
