package plan

import (
	"testing"
	"time"
)

func TestShutdownKeys(t *testing.T) {
	for written, want := range map[string]string{
		`q`:                 "q",
		`' '`:               " ",
		`'\e:q!\r'`:         "\x1b:q!\r",
		`'\x03\xFF\0'`:      "\x03\xff\x00",
		`"\x03\r"`:          "\x03\r",
		`'\n\t\a\b\f\v'`:    "\n\t\a\b\f\v",
		`'\\n\q\xg1\é\x0\'`: `\n\q\xg1\é\x0\`,
	} {
		p := files{composeFile: "processes:\n  a:\n    command: x\n    is_tty: true\n    shutdown:\n      send_keys: " + written}.load(t)
		equal(t, written, p.Services[0].Shutdown, Shutdown{Keys: []byte(want), Timeout: 10 * time.Second})
	}
}
