package digest

import "bytes"

// bracketed reads a time, a level or a name in square brackets.
func bracketed(b []byte) prefix {
	if end := max(timestampEnd(b, 1), elapsedEnd(b, 1)); end > 0 && at(b, end) == ']' {
		return bracketedTime(b, end+1)
	}
	end := skip(b, 1, func(c byte) bool { return isNameByte(c) || c == ':' })
	name := b[1:end]
	end = skip(b, end, isSpace)
	size := afterMark(b, end, ']')
	if size == 0 {
		return prefix{}
	}
	if p := gradleTags(name, b, size); p.size > 0 {
		return p
	}
	switch string(name) {
	case "error":
		return prefix{size: size, level: "error"}
	case "warn", "war", "wrn":
		return prefix{size: size, level: "warning"}
	case "info", "inf", "debug", "dbg", "trace", "INFO", "DEBUG", "TRACE":
		return prefix{size: size, level: "info"}
	}
	isIndex := len(name) > 0 && skip(name, 0, isDigit) == len(name)
	if !isIndex && !isName(name) {
		return prefix{}
	}
	if hasAt(b, size, "  |") && bytes.IndexByte(name, '/') > 0 && !hasAt(name, 0, "pod/") {
		// This is act's "[workflow/job]   | text". After kubectl's name the bar is the text's own.
		return prefix{size: max(size, afterSpace(b, size+3)), name: name}
	}
	return prefix{size: size, name: name, isTag: true}
}

// bracketedTime reads what follows the bracket, which ends at i. TeamCity puts a flag, a colon and
// the step there: "[15:04:05]W:\t [Step 1/2] text".
func bracketedTime(b []byte, i int) prefix {
	if hasAt(b, i, "[Step ") {
		return teamCityStep(b, i)
	}
	if at(b, i) == '[' {
		return prefix{size: i}
	}
	if !hasAt(b, i+1, ":\t") {
		return prefix{size: max(afterSpace(b, i), afterMark(b, i, ':'))}
	}
	i = skip(b, i+2, func(c byte) bool { return c == ' ' || c == '\t' })
	if !hasAt(b, i, "[Step ") {
		return prefix{size: i}
	}
	return teamCityStep(b, i)
}

func teamCityStep(b []byte, i int) prefix {
	end := skip(b, i+len("[Step "), isNameByte)
	return prefix{size: afterMark(b, end, ']'), name: b[i+1 : end]}
}

// gradleTags reads the logger that follows a level under --debug: "[ERROR] [system.err] text".
// The logger starts at i.
func gradleTags(level, b []byte, i int) prefix {
	if !hasAt(b, i, "[org.gradle.") && !hasAt(b, i, "[system.") && !hasAt(b, i, "[class org.gradle.") {
		return prefix{}
	}
	end := bytes.IndexByte(b[i:], ']')
	if end < 0 {
		return prefix{}
	}
	p := prefix{size: afterSpace(b, i+end+1)}
	switch string(level) {
	case "ERROR":
		p.level = "error"
	case "WARN":
		p.level = "warning"
	case "QUIET", "LIFECYCLE", "INFO", "DEBUG":
		p.level = "info"
	default:
		return prefix{}
	}
	// Gradle logs all that a task writes to stderr as an error, and its own report line by line.
	if hasAt(b, i, "[system.") || hasAt(b, i, "[org.gradle.internal.buildevents.") {
		p.level = ""
	}
	return p
}

// indented reads the prefixes that start with spaces.
func (s *prefixScanner) indented(b []byte) prefix {
	const (
		antColumn = len("    [javac]") // Ant right-aligns its tags to end here.
		nixQuote  = "       >"         // Nix quotes the last lines of a failed build after this.
		buildKit  = " => => #"         // BuildKit on a terminal shows a step's output after this.
	)
	start := skip(b, 0, isSpace)
	switch c := at(b, start); {
	case c == '[' && skip(b, start+1, isNameByte) == antColumn-1:
		if name := b[start+1 : antColumn-1]; isName(name) {
			return prefix{size: afterMark(b, antColumn-1, ']'), name: name}
		}
	case isDigit(c):
		return msbuildNode(b, start)
	case start == len(machineArrow) && isLetter(c):
		return s.machine(b)
	case hasAt(b, 0, nixQuote):
		return prefix{size: afterSpace(b, len(nixQuote))}
	case hasAt(b, 0, buildKit):
		return prefix{size: afterSpace(b, len(buildKit))}
	}
	return prefix{}
}

// numbered reads CTest's "3: ", BuildKit's "0.301 ", pm2's "0|web  | " and MSBuild's "12>".
func numbered(b []byte) prefix {
	end := skip(b, 0, isDigit)
	switch at(b, end) {
	case ':':
		if size := afterSpace(b, end+1); size > 0 {
			return prefix{size: size, name: b[:end]}
		}
	case '.':
		// BuildKit's clock has four digits, and from 1,000 seconds one decimal.
		last := skip(b, end+1, isDigit)
		if decimals := last - end - 1; decimals == 3 || decimals == max(4-end, 1) {
			return prefix{size: afterSpace(b, last)}
		}
	case '|':
		last := skip(b, end+1, isNameByte)
		if name := b[end+1 : last]; isName(name) {
			return prefix{size: afterMark(b, skip(b, last, isSpace), '|'), name: name}
		}
	}
	return msbuildNode(b, 0)
}

// msbuildNode reads "12>" or "1:7>" at i. No space follows it.
func msbuildNode(b []byte, i int) prefix {
	end := skip(b, i, isDigit)
	if hasShape(b, end, ":0") {
		end = skip(b, end+1, isDigit)
	}
	if at(b, end) != '>' || hasAt(b, end, ">&") || hasAt(b, end, ">= ") {
		return prefix{}
	}
	return prefix{size: end + 1, name: b[i:end]}
}

// annotation reads the tag that GitHub and Azure put before a tool's line when they take it for a diagnostic.
func annotation(b []byte) prefix {
	switch {
	case hasAt(b, 0, "##[error]"):
		return prefix{size: len("##[error]"), level: "error"}
	case hasAt(b, 0, "##[warning]"):
		return prefix{size: len("##[warning]"), level: "warning"}
	}
	return prefix{}
}

// dockerStep reads "#8 0.301 ". Without the clock the line is Docker's own, as "#8 ERROR: " is.
func dockerStep(b []byte) prefix {
	step := skip(b, 1, isDigit)
	if step == 1 || !hasShape(b, step, " 0") {
		return prefix{}
	}
	point := skip(b, step+1, isDigit)
	if !hasShape(b, point, ".0") {
		return prefix{}
	}
	return prefix{size: afterSpace(b, skip(b, point+1, isDigit)), name: b[:step]}
}

// capitalised reads the prefixes of mock, Cloud Build, klog and logcat's brief format.
func (s *prefixScanner) capitalised(b []byte) prefix {
	switch {
	case hasAt(b, 0, "DEBUG "):
		file := skip(b, len("DEBUG "), isNameByte)
		line := skip(b, file+1, isDigit)
		if hasShape(b, file-len(".py"), ".py:0") && at(b, line) == ':' {
			return prefix{size: s.mockGap.end(b, line+1)}
		}
	case hasAt(b, 0, "BUILDSTDERR:"):
		return prefix{size: afterSpace(b, len("BUILDSTDERR:"))}
	case hasShape(b, 0, "Step #0"):
		end := skip(b, len("Step #"), isDigit)
		if hasAt(b, end, ` - "`) {
			end = skip(b, end+len(` - "`), func(c byte) bool { return c != '"' }) + 1
		}
		if size := afterMark(b, end, ':'); size > 0 {
			return prefix{size: size, name: b[:end]}
		}
	case hasShape(b, 1, "0000 00:00:00.0") && levelOfLetter(b[0]) != "":
		end := skip(b, 0, func(c byte) bool { return c != ']' })
		return prefix{size: afterMark(b, end, ']'), level: levelOfLetter(b[0])}
	case at(b, 1) == '/' && levelOfLetter(b[0]) != "":
		tag := skip(b, 2, isNameByte)
		open := skip(b, tag, isSpace)
		pid := skip(b, skip(b, open+1, isSpace), isDigit)
		if at(b, open) == '(' && hasAt(b, pid, "):") && bytes.IndexByte(b[2:tag], '.') < 0 {
			return prefix{size: afterSpace(b, pid+2), name: b[2:tag], level: levelOfLetter(b[0])}
		}
	}
	return prefix{}
}

// logcatFields reads what follows the time in logcat's usual format: " 1234  1235 E Tag  : ".
func logcatFields(b []byte) prefix {
	i := 0
	for range 2 {
		start := skip(b, i, isSpace)
		i = skip(b, start, isDigit)
		if i == start || at(b, i) != ' ' {
			return prefix{}
		}
	}
	level := levelOfLetter(at(b, i+1))
	if level == "" || at(b, i+2) != ' ' {
		return prefix{}
	}
	tag := skip(b, i+3, isNameByte)
	return prefix{size: afterMark(b, skip(b, tag, isSpace), ':'), name: b[i+3 : tag], level: level}
}

func levelOfLetter(c byte) string {
	switch c {
	case 'E', 'F':
		return "error"
	case 'W':
		return "warning"
	case 'I', 'D', 'V':
		return "info"
	}
	return ""
}
