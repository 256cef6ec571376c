package digest

// timed reads a timestamp, and with it the fields that only ever follow one.
func (s *prefixScanner) timed(b []byte) prefix {
	end := timestampEnd(b, 0)
	if end == 0 {
		return prefix{}
	}
	if size := afterMark(b, end, ':'); size > 0 {
		return prefix{size: size}
	}
	size := afterSpace(b, end)
	if size == 0 {
		return prefix{}
	}
	if p := afterTimestamp(b[size:]); p.size > 0 {
		p.size += size
		return p
	}
	if end == len("15:04:05") {
		// Jenkins puts two spaces after a bare clock.
		size = s.clockGap.end(b, end)
	}
	return prefix{size: size}
}

// afterTimestamp reads the fields of GitLab, container runtimes, logcat and syslog.
func afterTimestamp(b []byte) prefix {
	switch {
	case hasShape(b, 0, "00O+") || hasShape(b, 0, "00E+"):
		return prefix{size: len("00O+")}
	case hasShape(b, 0, "00O") || hasShape(b, 0, "00E"):
		return prefix{size: afterSpace(b, len("00O"))}
	case hasAt(b, 0, "stdout F") || hasAt(b, 0, "stderr F") || hasAt(b, 0, "stdout P") || hasAt(b, 0, "stderr P"):
		return prefix{size: afterSpace(b, len("stdout F"))}
	case isLetter(at(b, 0)):
		return syslogFields(b)
	}
	return logcatFields(b)
}

// syslogFields reads "host program[123]: ", "host kernel: " and Heroku's "app[web.1]: ".
func syslogFields(b []byte) prefix {
	host := skip(b, 0, isNameByte)
	if at(b, host) == '[' && isLetter(at(b, host+1)) && !isVerdict(b[:host]) {
		end := skip(b, host+1, isNameByte)
		if hasAt(b, end, "]:") && (string(b[:host]) == "app" || string(b[:host]) == "heroku") {
			return prefix{size: afterSpace(b, end+2), name: b[host+1 : end]}
		}
	}
	if at(b, host) != ' ' {
		return prefix{}
	}
	end := skip(b, host+1, isNameByte)
	program := b[host+1 : end]
	if string(program) != "kernel" {
		pid := skip(b, end+1, isDigit)
		if len(program) == 0 || at(b, end) != '[' || pid == end+1 || at(b, pid) != ']' {
			return prefix{}
		}
		end = pid + 1
	}
	if isVerdict(b[:host]) || isVerdict(program) {
		return prefix{}
	}
	return prefix{size: afterMark(b, end, ':'), name: program}
}

// timestampEnd returns the end of the timestamp that starts at i, or 0 if none does.
// A timestamp has a clock, and may have a weekday, a date and a zone.
func timestampEnd(b []byte, i int) int {
	hasWeekday := isAbbreviation(b, i, "MonTueWedThuFriSatSun")
	if hasWeekday {
		i += len("Mon")
		if at(b, i) == ',' {
			i++
		}
		i = skip(b, i, isSpace)
	}
	if date := dateEnd(b, i); date > 0 {
		switch {
		case hasAt(b, date, ", "):
			i = date + 2
		case hasAt(b, date, " - "):
			i = date + 3
		case at(b, date) == 'T' || at(b, date) == ' ' || at(b, date) == '_' || at(b, date) == ':':
			i = date + 1
		}
	}
	end := clockEnd(b, i)
	if end == 0 {
		return 0
	}
	end = zoneEnd(b, end, hasWeekday)
	if hasWeekday && hasYear(b, end) {
		end += len(" 2006")
	}
	return end
}

// hasYear reports whether a space and a year that stands alone are at i.
func hasYear(b []byte, i int) bool {
	return hasShape(b, i, " 0000") && !isNameByte(at(b, i+len(" 2006")))
}

const months = "JanFebMarAprMayJunJulAugSepOctNovDec"

// dateEnd returns the end of a date such as 2006-01-02, 1/2/2006, 01-02, 02-Jan-2006 or Jan 2, or 0.
func dateEnd(b []byte, i int) int {
	if isAbbreviation(b, i, months) {
		day := skip(b, i+len("Jan"), isSpace)
		end := skip(b, day, isDigit)
		switch {
		case end == day:
			return 0
		case hasShape(b, end, ", 0000"):
			return end + len(", 2006")
		case hasShape(b, end, " 0000"):
			return end + len(" 2006")
		}
		return end
	}
	first := skip(b, i, isDigit)
	mark := at(b, first)
	if first == i || mark != '-' && mark != '/' && mark != '.' && mark != ' ' {
		return 0
	}
	second := skip(b, first+1, isDigit)
	switch {
	case isAbbreviation(b, first+1, months):
		second += len("Jan")
	case second == first+1 || mark == ' ':
		return 0
	}
	if at(b, second) == mark && isDigit(at(b, second+1)) {
		return skip(b, second+1, isDigit)
	}
	if mark == '-' {
		return second
	}
	return 0
}

// clockEnd returns the end of a clock such as 15:04:05.000 or 3:04:05 PM, or 0.
func clockEnd(b []byte, i int) int {
	switch {
	case hasShape(b, i, "00:00:00"):
		i += len("15:04:05")
	case hasShape(b, i, "0:00:00"):
		i += len("3:04:05")
	default:
		return 0
	}
	if hasShape(b, i, ".0") || hasShape(b, i, ",0") || hasShape(b, i, ":000") {
		i = skip(b, i+1, isDigit)
	}
	if (hasAt(b, i, " AM") || hasAt(b, i, " PM")) && !isLetter(at(b, i+3)) {
		i += len(" PM")
	}
	return i
}

// zoneEnd returns the end of the zone after a clock, or i if there is none. Any word in capitals could
// be a zone's name, so one other than UTC or GMT counts only before the year that date(1) prints.
func zoneEnd(b []byte, i int, hasWeekday bool) int {
	if at(b, i) == 'Z' {
		return i + 1
	}
	sign := i
	if at(b, i) == ' ' {
		sign++
	}
	if at(b, sign) == '+' || at(b, sign) == '-' {
		switch {
		case hasShape(b, sign+1, "00:00"):
			i = sign + len("+07:00")
		case hasShape(b, sign+1, "0000") && !isDigit(at(b, sign+5)):
			i = sign + len("+0700")
		case sign == i && hasShape(b, sign+1, "00"):
			i = sign + len("+07")
		}
	}
	if at(b, i) != ' ' {
		return i
	}
	end := skip(b, i+1, isUpper)
	name := b[i+1 : end]
	if string(name) == "UTC" || string(name) == "GMT" || hasWeekday && len(name) > 0 && len(name) <= 4 && hasYear(b, end) {
		return end
	}
	return i
}

// elapsedEnd returns the end of the time since a start, as in the kernel's "   12.345678", the
// Open Build Service's "  12s" or "01:02", or 0.
func elapsedEnd(b []byte, i int) int {
	start := skip(b, i, isSpace)
	end := skip(b, start, isDigit)
	if end == start {
		return 0
	}
	whole := end
	if hasShape(b, end, ".0") || hasShape(b, end, ":00") {
		end = skip(b, end+1, isDigit)
	}
	if at(b, end) == 's' {
		end++
	}
	if end == whole {
		return 0
	}
	return end
}

func startsWithISOTime(b []byte) bool { return hasShape(b, 0, "0000-00-00T00:00:00") }

// isAbbreviation reports whether the word at i is one of the three-letter names in all.
func isAbbreviation(b []byte, i int, all string) bool {
	if !isUpper(at(b, i)) || i+3 > len(b) || isLetter(at(b, i+3)) {
		return false
	}
	for ; all != ""; all = all[3:] {
		if string(b[i:i+3]) == all[:3] {
			return true
		}
	}
	return false
}
