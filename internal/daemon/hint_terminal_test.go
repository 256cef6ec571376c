package daemon

import (
	"strings"
	"testing"
)

func TestComplaintsOfAFailedProgram(t *testing.T) {
	trace := strings.Repeat("    at frame (app.js:1:1)\n", 20)
	for output, want := range map[string]string{
		"Vim: Warning: Output is not to a terminal\n" + strings.Repeat("~\n", 30):         ttyHint,
		"the input device is not a TTY\n":                                                 ttyHint,
		"su: must be run from a terminal\n":                                               ttyHint,
		"sudo: a terminal is required to read the password\nsudo: a password is required": ttyHint,
		"top: failed tty get\n":                                                           ttyHint,
		"stty: 'standard input': Inappropriate ioctl for device\n":                        ttyHint,
		"sh: 1: cannot open /dev/tty: No such device or address\n":                        ttyHint,
		"Permission denied, please try again.\nme@box: Permission denied (password).\n":   ttyHint,
		"  ERROR Raw mode is not supported on the current process.stdin\n" + trace:        ttyHint,
		"TypeError: process.stdin.setRawMode is not a function\n" + trace:                 ttyHint,
		"name? Traceback:\nEOFError: EOF when reading a line\n":                           stdinHint,
		"Do you want to continue? [Y/n] Abort.\n":                                         stdinHint,
		"TERM environment variable needs set.\n":                                          ttyHint,
		"Failed to open terminal.\n":                                                      ttyHint,
		"AssertionError: stdin must be a tty\n":                                           ttyHint,
		"error: \"stdin is not a tty\"\n":                                                 ttyHint,

		"": "",
		"AssertionError: expected \"not a tty\" got \"x\"\n":                                         "",
		"E   assert 'not a tty' in 'x'\n":                                                            "",
		"Expected: not a terminal\nReceived: x\n":                                                    "",
		"not ok 3 - refuses without a terminal\n":                                                    "",
		"stty: Inappropriate ioctl for device\n" + trace + "no rule to make all\n":                   "",
		"mesg: ttyname failed: Inappropriate ioctl for device\nno such file\n":                       "",
		"Pseudo-terminal will not be allocated because stdin is not a terminal.\nno route to host\n": "",
		"pickle.load(file)\nEOFError: Ran out of input\n":                                            "",
		"cannot open /dev/ttyUSB0: No such device\n":                                                 "",
		"me@box: Permission denied (publickey).\n":                                                   "",
	} {
		if got := complaintHint([]byte(output), []byte(output)); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}
