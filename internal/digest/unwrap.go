package digest

import "bytes"

// minBroken keeps a bare tag, such as "[INFO] ", from passing for a broken line.
const minBroken = 9

// An unwrapper joins the lines into which Windows PowerShell breaks a program's standard
// error. It breaks after a space where it can, and otherwise at the console's width.
type unwrapper struct {
	// isOn is set once the log has had one of PowerShell's error records.
	isOn bool
	// width is the length of the longest line that was broken after a space.
	width int
	// held is a line whose rest is still to come, and number is that of its first part.
	held   []byte
	number int64
}

// add takes the next line, and gives each line that is complete to visit.
func (u *unwrapper) add(number int64, line []byte, visit func(int64, []byte)) {
	if !u.isOn {
		u.isOn = hasAt(line, 0, "At ") && bytes.Contains(line, []byte(" char:")) || hasAt(line, indentOf(line), "+ CategoryInfo")
		visit(number, line)
		return
	}
	if indentOf(line) > 0 || len(line) == 0 || len(u.held)+len(line) > maxLine {
		u.flush(visit)
	}
	isBroken := len(line) >= minBroken && line[len(line)-1] == ' ' && line[len(line)-2] != ' '
	if isBroken {
		u.width = max(u.width, len(line))
	}
	if len(line) > maxLine {
		visit(number, line)
		return
	}
	if len(u.held) == 0 {
		u.number = number
	}
	u.held = append(u.held, line...)
	if len(line) == 0 {
		visit(number, line)
	} else if !isBroken && len(line) != u.width {
		u.flush(visit)
	}
}

func (u *unwrapper) flush(visit func(int64, []byte)) {
	if len(u.held) > 0 {
		visit(u.number, u.held)
		u.held = u.held[:0]
	}
}
