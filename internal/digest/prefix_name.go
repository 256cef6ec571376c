package digest

import (
	"bytes"
	"slices"
)

// named reads the prefixes that start with a name. What follows the name tells them apart.
func (s *prefixScanner) named(b []byte) prefix {
	end := skip(b, 0, isNameByte)
	if end == 0 {
		return prefix{}
	}
	switch at(b, end) {
	case '>':
		// This is Nix's "hello-2.12> ".
		if size := afterSpace(b, end+1); size > 0 && isName(b[:end]) {
			return prefix{size: size, name: b[:end]}
		}
	case ':':
		if p := s.packageAndTask(b, end); p.size > 0 {
			return p
		}
		return service(b, skip(b, end, isTaskByte))
	case ' ':
		if isLower(at(b, end+1)) {
			return s.folderAndScript(b, end)
		}
		if at(b, end+1) == '(' {
			return provisioner(b, end)
		}
		return service(b, end)
	case '[':
		return provisioner(b, skip(b, end, func(c byte) bool { return c != ' ' }))
	}
	return prefix{}
}

// provisioner reads Terraform's "null_resource.db (local-exec): ". The resource ends at i.
func provisioner(b []byte, i int) prefix {
	for _, kind := range [...]string{" (local-exec):", " (remote-exec):"} {
		if hasAt(b, i, kind) {
			return prefix{size: afterSpace(b, i+len(kind)), name: b[:i]}
		}
	}
	return prefix{}
}

const machineArrow = "==> "

// machine reads the "==> web: " of Vagrant and Packer, and the "    web: " that they print after one.
func (s *prefixScanner) machine(b []byte) prefix {
	hasArrow := hasAt(b, 0, machineArrow)
	if !hasArrow && (b[0] != ' ' || s.announcedCount == 0) {
		return prefix{}
	}
	start := len(machineArrow)
	end := skip(b, start, isNameByte)
	size := afterMark(b, end, ':')
	if size == 0 || !isName(b[start:end]) {
		return prefix{}
	}
	name := b[start:end]
	if hasArrow {
		s.announce(name)
	}
	if !s.isAnnounced(name) {
		return prefix{}
	}
	return prefix{size: size, name: name}
}

// service reads "web-1  | ", as Compose, foreman and Paddock print it. The name ends at end.
func service(b []byte, end int) prefix {
	bar := skip(b, end, isSpace)
	size := afterMark(b, bar, '|')
	if size == 0 || bar == end {
		return prefix{}
	}
	name := b[:end]
	// PowerShell heads its excerpts with "Line |", pytest starts lines with E, and a label ends in a colon.
	if !isName(name) || string(name) == "Line" || string(name) == "E" || name[end-1] == ':' {
		return prefix{}
	}
	return prefix{size: size, name: name}
}

// packageAndTask reads Turborepo's "web:build: ", and the "web: " of Lerna and Nx. The package ends at i.
// Any program may start a message with its name and a colon, so a package alone must have a scope,
// or have been followed by a script's banner, as in "web: > web@1.0.0 build".
func (s *prefixScanner) packageAndTask(b []byte, i int) prefix {
	pkg, end := b[:i], i
	for at(b, end) == ':' && isLower(at(b, end+1)) {
		next := skip(b, end+1, isNameByte)
		if task := b[end+1 : next]; isVerdict(task) || bytes.ContainsAny(task, "./") {
			return prefix{}
		}
		end = next
	}
	size := afterMark(b, end, ':')
	isScoped := pkg[0] == '@' && bytes.IndexByte(pkg, '/') > 0
	isPlain := isLower(pkg[0]) && !bytes.ContainsAny(pkg, "./")
	if size == 0 || !isScoped && !isPlain && string(pkg) != "//" || isVerdict(pkg) {
		return prefix{}
	}
	if end == i && !isScoped && string(pkg) != "remote" {
		if hasAt(b, size, "> ") || hasAt(b, size, "$ ") {
			s.announce(pkg)
		}
		if !s.isAnnounced(pkg) {
			return prefix{}
		}
	}
	return prefix{size: size, name: b[:end]}
}

// folderAndScript reads pnpm's "packages/web build: ". The folder ends at i. One without a slash must
// have been in a banner, as in "web build$ tsc".
func (s *prefixScanner) folderAndScript(b []byte, i int) prefix {
	end := skip(b, i+1, isTaskByte)
	if hasAt(b, end, "$ ") {
		s.announce(b[:end])
		return prefix{}
	}
	size := afterMark(b, end-1, ':')
	if size == 0 {
		return prefix{}
	}
	folder, name := b[:i], b[:end-1]
	slash := bytes.LastIndexByte(folder, '/')
	isFolder := string(folder) == "." || slash > 0 && folder[0] != '/' && bytes.IndexByte(folder[slash:], '.') < 0
	if !isFolder && !s.isAnnounced(name) || isVerdict(name[i+1:]) {
		return prefix{}
	}
	return prefix{size: size, name: name}
}

func isTaskByte(c byte) bool { return isNameByte(c) || c == ':' }

// isName reports whether a word can name a source. A number is a compiler's gutter or a count.
func isName(word []byte) bool {
	return (slices.ContainsFunc(word, isLetter) || isForeignWord(word)) && !isVerdict(word)
}

// isForeignWord reports whether a word starts with a character beyond ASCII that is no
// punctuation, arrow or other symbol. Those start with 0xE2 in UTF-8.
func isForeignWord(word []byte) bool { return at(word, 0) > 0xC2 && word[0] != 0xE2 }

// isVerdict reports whether a word, in any case, says that something went wrong. Such a word belongs to the diagnostic.
func isVerdict(word []byte) bool {
	var lower [len("exception")]byte
	if len(word) > len(lower) {
		return false
	}
	for i, c := range word {
		lower[i] = c | ' '
	}
	switch string(lower[:len(word)]) {
	case "error", "errors", "err", "fatal", "panic", "panicked", "critical", "crit", "severe", "emerg", "alert", "exception", "bug",
		"fail", "failed", "failure", "timeout", "warn", "warning", "note":
		return true
	}
	return false
}
