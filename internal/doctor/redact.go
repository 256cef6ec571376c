package doctor

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// A name shorter than distinctLength is hidden only as a whole word, and a variable's
	// value not at all: such text is part of too many ordinary words.
	distinctLength = 6
	// A part of a user's name, as of DOMAIN\jane.doe, is hidden by itself from leastPartLength on.
	leastPartLength = 3
)

// A folder's name may have several words, but none that ends a bracket early or begins another path.
const (
	folderWord  = `[^\s\\/:"]+`
	folderWords = `[^\s\\/:")]+(?: [^\s\\/:"~<$][^\s\\/:")]*)+\)?`
)

var (
	versionNumber = regexp.MustCompile(`^v?\d+(?:\.\d+){0,2}$`)
	// settingsText is where an error about a TOML file quotes a line, or names a remote host.
	settingsText = regexp.MustCompile(`(?m)(\.toml:\d+: )(?:(hosts\.)[^:]+|(.*?, in: ).*$)`)
	// shortName is a Windows 8.3 name, which has the first six letters of the long one.
	shortName = regexp.MustCompile(`[\pL\d_.-]{1,6}~\d\b`)
	// innerFolders matches a path up to its last element.
	innerFolders = regexp.MustCompile(`((?:^|[\s"'(=])(?:~|<\w+>|\$\w+|[A-Za-z]:)?)([\\/]+)(?:(?:` + folderWord + `|` + folderWords + `)[\\/]+)+`)
	// pathRoot is the start of a path that names no folder: a label, a drive or only a separator.
	pathRoot   = regexp.MustCompile(`^(?:~|<\w+>|\$\w+|PADDOCK_HOME|[A-Za-z]:)?[\\/]+`)
	separators = regexp.MustCompile(`[\\/]+`)
	// systemFolders are the same on everyone's machine, and tell one build of a program from another.
	systemFolders = regexp.MustCompile(`(?i)^[\s"'(=]?(?:(?:/usr|/usr/local|/opt/homebrew)?/bin/|[a-z]:\\(?:windows\\system32|program files\\git(?:\\usr)?\\bin)\\)$`)
)

// A redactor takes an identity out of text.
type redactor struct {
	// places are folders and variables' values. Each list has its longest entries first.
	places, names []secret
	// paths match the identity's paths, as what stands before, the folders and the last element.
	paths []*regexp.Regexp
}

// A secret is text to hide, and the label that takes its place.
type secret struct {
	pattern *regexp.Regexp
	label   string
	// wholeWord spares the text where it is part of a longer word.
	wholeWord bool
	length    int
}

func newRedactor(id identity) *redactor {
	r := &redactor{}
	for path, label := range id.folders {
		if elements := pathElements(path); len(elements) > 0 {
			r.places = append(r.places, newSecret(pathPattern(elements), label, path, true))
		}
	}
	for _, path := range slices.SortedFunc(slices.Values(id.paths), func(a, b string) int { return len(b) - len(a) }) {
		elements := separators.Split(strings.TrimRight(path, `\/`), -1)
		for i, element := range elements {
			elements[i] = spellings(element)
		}
		if last := len(elements) - 1; last > 0 {
			folders := strings.Join(elements[:last], `[\\/]+`) + `[\\/]+`
			r.paths = append(r.paths, regexp.MustCompile(`(?i)(^|[\s"'(=])(`+folders+`)(`+elements[last]+`)`))
		}
	}
	for _, variable := range id.env {
		name, value, _ := strings.Cut(variable, "=")
		_, isFolder := id.folders[value]
		if !isFolder && !isCommonplace(value) {
			r.places = append(r.places, newSecret(spellings(value), "$"+name, value, true))
		}
	}
	for _, user := range id.users {
		r.addName(user, "<user>")
		for _, part := range strings.FieldsFunc(user, func(r rune) bool { return strings.ContainsRune(`\.,@ `, r) }) {
			if utf8.RuneCountInString(part) >= leastPartLength {
				r.addName(part, "<user>")
			}
		}
	}
	for _, host := range id.hosts {
		short, _, _ := strings.Cut(host, ".")
		r.addName(host, "<host>")
		r.addName(short, "<host>")
	}
	longestFirst := func(a, b secret) int { return cmp.Or(b.length-a.length, strings.Compare(b.label, a.label)) }
	slices.SortFunc(r.places, longestFirst)
	slices.SortFunc(r.names, longestFirst)
	return r
}

// isCommonplace reports whether a variable's value tells nothing of its owner, and is
// needed in a report: a short word, a version, or a program of the system, as in SHELL.
func isCommonplace(value string) bool {
	folders := value[:strings.LastIndexAny(value, `\/`)+1]
	return len(value) < distinctLength || versionNumber.MatchString(value) || systemFolders.MatchString(folders)
}

func newSecret(pattern, label, text string, wholeWord bool) secret {
	return secret{regexp.MustCompile(pattern), label, wholeWord, len(text)}
}

func (r *redactor) addName(name, label string) {
	// A short number is no name, and is in every version.
	if len(name) >= distinctLength || strings.ContainsFunc(name, unicode.IsLetter) {
		r.names = append(r.names, newSecret("(?i)"+spellings(name), label, name, len(name) < distinctLength))
	}
}

// pathElements leaves out a drive, which has too many spellings.
func pathElements(path string) []string {
	elements := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	return slices.DeleteFunc(elements, func(element string) bool { return strings.HasSuffix(element, ":") })
}

// pathPattern matches a path in any case and with any separators, also as Git Bash, WSL and Cygwin write it.
func pathPattern(elements []string) string {
	pattern := `(?i)(?:[a-z]:|(?:/mnt|/cygdrive)?/[a-z])?`
	for _, element := range elements {
		pattern += `[\\/]+` + spellings(element)
	}
	return pattern
}

// spellings matches text with composed or separate accents, with its backslashes doubled, and as in a URL.
func spellings(text string) string {
	forms := []string{norm.NFC.String(text), norm.NFD.String(text), strings.ReplaceAll(text, `\`, `\\`), url.PathEscape(text)}
	for i, form := range forms {
		// In a regular expression, the replacement character matches any byte that is not UTF-8.
		forms[i] = regexp.QuoteMeta(string([]rune(form)))
	}
	return "(?:" + strings.Join(slices.Compact(forms), "|") + ")"
}

// redact hides the identity, and of any other path all but the last element.
func (r *redactor) redact(text string) string {
	text = settingsText.ReplaceAllString(text, "$1$2$3…")
	for _, path := range r.paths {
		text = path.ReplaceAllStringFunc(text, func(match string) string {
			parts := path.FindStringSubmatch(match)
			return parts[1] + r.hideFolders(parts[2]) + parts[3]
		})
	}
	text = r.hidePlaces(text)
	// Any path that is left is known only by its looks.
	text = innerFolders.ReplaceAllStringFunc(text, func(folders string) string {
		if systemFolders.MatchString(folders) {
			return folders
		}
		return innerFolders.ReplaceAllString(folders, "$1$2…$2")
	})
	return r.hideNames(shortName.ReplaceAllString(text, "…"))
}

// hideFolders takes a path without its last element, and leaves only its root.
func (r *redactor) hideFolders(folders string) string {
	if systemFolders.MatchString(folders) {
		return folders
	}
	folders = r.hidePlaces(folders)
	root := pathRoot.FindString(folders)
	if root == folders {
		return root
	}
	return root + "…" + folders[len(strings.TrimRight(folders, `\/`)):]
}

func (r *redactor) hidePlaces(text string) string {
	for _, place := range r.places {
		text = place.hide(text)
	}
	return text
}

func (r *redactor) hideNames(text string) string {
	for _, name := range r.names {
		text = name.hide(text)
	}
	return text
}

func (s secret) hide(text string) string {
	var hidden strings.Builder
	copied := 0
	for _, match := range s.pattern.FindAllStringIndex(text, -1) {
		before, _ := utf8.DecodeLastRuneInString(text[:match[0]])
		after, _ := utf8.DecodeRuneInString(text[match[1]:])
		isLabel := before == '<' && after == '>' // A user may well be called "user".
		if isLabel || (s.wholeWord && (unicode.IsLetter(before) || unicode.IsLetter(after))) {
			continue
		}
		hidden.WriteString(text[copied:match[0]] + s.label)
		copied = match[1]
	}
	return hidden.String() + text[copied:]
}
