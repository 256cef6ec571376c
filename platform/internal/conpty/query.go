package conpty

import (
	"fmt"
	"regexp"
)

// maxAsked bounds the queries that are remembered while nobody answers them.
const maxAsked = 64

// query passes on a request for the terminal's attributes (c) or status (n).
func (f *Filter) query(sequence []byte, final byte, arg int) {
	const cursorPosition = 6
	if final == 'c' && !f.begun && f.dialect != Wine {
		f.dialect = PassThrough
	}
	f.begun = true
	if final == 'n' && arg == cursorPosition && f.dialect == PassThrough && len(f.asked) < maxAsked {
		f.asked = append(f.asked, point{min(f.at.x, f.cols-1), f.at.y})
	}
	f.pass(sequence)
}

var positionReport = regexp.MustCompile(`\x1b\[\d+;\d+R`)

// CorrectReports returns input for the console, with the cursor's place on the
// console's screen in each answer to a query of it. Whoever answers has not seen
// the marks, and so counts fewer rows; a pass-through console would believe that,
// and paint over old text. The filter does not answer by itself, because answers
// must keep the order of all queries.
func (f *Filter) CorrectReports(input []byte) []byte {
	if len(f.asked) == 0 {
		return input
	}
	return positionReport.ReplaceAllFunc(input, func(report []byte) []byte {
		if len(f.asked) == 0 {
			return report
		}
		at := f.asked[0]
		f.asked = f.asked[1:]
		return fmt.Appendf(nil, "\x1b[%d;%dR", at.y+1, at.x+1)
	})
}
