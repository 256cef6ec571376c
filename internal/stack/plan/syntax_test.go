package plan

import (
	"fmt"
	"strings"
	"testing"
)

func TestASyntaxErrorNamesItsLine(t *testing.T) {
	const (
		above = "processes:\n  a:\n    entrypoint: [x,\n      y]\n    working_dir: 'here'\n"
		below = "\n  b:\n    command: z\n  c:\n    command: z\n"
	)
	for _, sixth := range []string{
		"   is_tty: true", " is_tty: true", "     is_tty: true", "\tis_tty: true", "    - is_tty",
		"    is_tty true", "    command: a: b", `    command: "open`, "    command: \x01",
	} {
		t.Run(sixth, func(t *testing.T) {
			files{composeFile: above + sixth + below}.refused(t, composeFile+":6: not valid YAML", "indentation")
			files{composeFile: strings.ReplaceAll("# note\n"+above+sixth, "\n", "\r\n")}.refused(t, composeFile+":7: not valid YAML")
		})
	}
	for text, line := range map[string]int{
		"a: 'open\nb: c\nd: e\n":       1,
		"a: b\nc: [d, e\nf: g\nh: i\n": 2,
		"# not *b\na: *b\nc: d\n":      2,
	} {
		files{composeFile: text}.refused(t, fmt.Sprintf("%s:%d: ", composeFile, line))
	}
}
