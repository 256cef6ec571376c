package supervisor

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// lazily compiles a pattern at its first use, so that starting the binary does not.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// offeredAnswers matches an end such as "[y/N]", "(yes/no)?" or "[y,n,q,a]:".
	offeredAnswers = lazily(`(?i)[\[(](?:y|yes|n|no)(?: ?[/,|] ?[\w\[\]?]+)+[\])][ :?]*$`)
	// askingWords matches a request, or the label of something that only a person can give.
	askingWords = lazily(`(?i)^\W*(?:please|enter|re-?enter|type|retype|choose|select|pick|provide|paste|confirm|your|what|which)\b|` +
		`\b(?:(?:user)?name|password|passphrase|e-?mail|token|choice|answer|pin)(?: for .*)?[:：]\s*$`)
	secretWords = lazily(`(?i)\b(?:password|passphrase|passcode|pin|secret|token|api[ _-]?key|input is (?:masked|hidden))\b`)
	// aboutASecret matches the words for something that belongs to a secret and is none itself.
	aboutASecret = lazily(`(?i)\b(?:password|passphrase|passcode|pin|secret|token|api[ _-]?key)(?:'s)? ` +
		`(?:name|label|id|description|length|size|count|type|scopes?|hint|policy|file|path|url|endpoint|lifetime|ttl|expir\w+)\b|` +
		`\b(?:name|label|description|length|size|type|path|lifetime) (?:of|for|to) (?:\w+ ){0,2}?(?:password|passphrase|passcode|pin|secret|token|api[ _-]?key)\b`)
	// request matches a sentence that asks without a question mark or a colon.
	request = lazily(`(?i)^\W*(?:(?:now |please,? )(?:re-?)?(?:enter|type|input|choose|select|pick|provide|paste|confirm|answer)\b|` +
		`(?:re-?)?(?:enter|type|input|choose|select|pick|provide|paste|confirm|tell (?:me|us))(?: in)? ` +
		`(?:your|an?|the|one|two|some|new|(?:user|file)?name|password|passphrase|e-?mail|number|text)\b|what(?: is|'s) your\b)`)
	// keyToGoOn matches a pause. A server's or a watcher's list of shortcuts has other verbs.
	keyToGoOn = lazily(`(?i)\b(?:press|hit) .*\bto (?:continue|proceed|confirm|begin|go on)\b`)
	anyKey    = lazily(`(?i)\b(?:press|hit) \W?(?:any key|enter|return)\b`)
	shortcut  = lazily(`(?i)\bto (?:stop|shut|restart|reload|re-?run|trigger|show)\b`)
	// logEntry matches the time, level or request with which a log's line begins, and a compiler's guess.
	logEntry = lazily(`(?i)^\W*(?:\d+[-/:]\d+|(?:get|post) /|(?:trace|debug|info|warn|warning|error|hint|help|note)\s*[]:])|\bdid you (?:mean|forget)\b`)
	progress = lazily(`\d ?%|[#=.*-]{3,}[> .-]*[]|]|==>|[█▏▎▍▌▋▊▉░▒▓━⠁-⣿]|\d/\d+[])]? *$`)
	// replPrompt matches such prompts as "db> ", "shop=# ", "(Pdb) ", "In [1]: " and "?- ". After
	// other words, a number in brackets is a question's default.
	replPrompt   = lazily(`(?:[>$#%~❯»λ➜] |^[\w.:-]*[>❯»]|^\([\w.:+-]+\) |^(?:In ?|[a-z][\w.-]*)?\[\d+\]:? |^(?:\?-|\*) ) *$`)
	numberedItem = lazily(`^\s*[\[(]?\d+[]).:] +\S`)
)

// looksLikePrompt judges an unfinished last line. A progress bar is one too, so
// a closing bracket or a percent sign counts only before a space.
func looksLikePrompt(line string) bool {
	trimmed := strings.TrimRight(line, " ")
	for _, end := range []string{":", "?", ">", "$", "❯", "»", "›", "：", "？", "(END)"} {
		if strings.HasSuffix(trimmed, end) && !strings.HasSuffix(trimmed, "==>") {
			return true
		}
	}
	oneSpaceFollows := len(line) == len(trimmed)+1 && trimmed != ""
	if oneSpaceFollows && strings.ContainsAny(trimmed[len(trimmed)-1:], "#%])") {
		percentage := strings.HasSuffix(trimmed, "%") && strings.ContainsAny(trimmed[max(0, len(trimmed)-2):], "0123456789")
		return !percentage
	}
	return strings.HasPrefix(line, "? ") || plainlyAsks(line) || requests(line) || (anyKey().MatchString(line) && !shortcut().MatchString(line))
}

// plainlyAsks reports whether a line says which answer or key it waits for.
func plainlyAsks(line string) bool {
	return offeredAnswers().MatchString(line) || keyToGoOn().MatchString(line)
}

// requests reports whether a line tells its reader to give something, as "Please enter your name" does.
func requests(line string) bool {
	return request().MatchString(line) && !shortcut().MatchString(line)
}

// namesASecret reports whether a question is for a secret, and not for its name or length.
func namesASecret(line string) bool {
	return secretWords().MatchString(aboutASecret().ReplaceAllString(line, ""))
}

// isSelectPrompt reports whether a line is the prompt of select in bash, ksh or zsh.
func isSelectPrompt(line string) bool { return line == "#? " || line == "?# " }

// readsAsQuestion judges a finished line. More is asked of it than of an unfinished one,
// since any program that falls silent has printed some line last.
func readsAsQuestion(line string) bool {
	line = strings.TrimSpace(line)
	switch {
	case plainlyAsks(line):
		return true
	case logEntry().MatchString(line):
		return false
	case requests(line):
		return true
	case strings.HasSuffix(line, ":"), strings.HasSuffix(line, "："):
		return askingWords().MatchString(line)
	}
	sentence := strings.TrimRight(line, "?？")
	return sentence != line && hasLetter(sentence)
}

// mayBeREPLPrompt judges an unfinished last line.
func mayBeREPLPrompt(line string) bool {
	const longest = 120
	asks := strings.Contains(line, "? ") || offeredAnswers().MatchString(line) ||
		(strings.Contains(strings.TrimSpace(line), " ") && askingWords().MatchString(line))
	return len(line) <= longest && replPrompt().MatchString(line) && !asks && !progress().MatchString(line)
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
