package digest

import (
	"bytes"
	"math/bits"
	"regexp"
	"sync"
	"unicode"
)

// traits is what a line looks like, whichever tool printed it.
type traits uint16

const (
	examined    traits = 1 << iota
	routine            // It is progress, success, advice or decoration.
	complains          // It has a word for something that went wrong.
	mentions           // It has a word that complaints use, but other lines too.
	compares           // It is an assertion, or a value that was wanted or got.
	located            // It names a line of a source file.
	inLibrary          // It names code that the user did not write.
	stackFrame         // It is a frame of a stack trace.
	leadsUp            // It is a frame of a kind that comes before its error.
	causedBy           // It gives the cause of the exception above.
	minor              // It calls itself a warning, a note or the like.
	interrupted        // It starts as progress, and ends as a complaint.
)

// traitTable is matched against a line in lower case, without its indentation.
// Only the few lines around a failure are examined.
var traitTable = []struct {
	trait traits
	regex string
}{
	{routine, `^(?:ok|pass|passed|--- pass:|--- skip:|=== (?:run|cont|pause|name)|✓|✔|√)(?:\s|$)`},
	{routine, `(?:\.\.\. ?(?:ok|done|yes|no|skipped)|\bpassed(?: +\[ *\d+%\]| +[\d.]+ sec)?| up-to-date| no-source| from-cache| skipped|: pass|\b0 \w+ (?:failed|aborted) *\]|, done\.)$`},
	{routine, `^(?:\[ *\d+%\]|\[ *[\d,]+ ?/ ?[\d,]+\]|\[ +ok \]|\[ run +\]|get:\d|hit:\d|checking (?:for|whether|if) |requirement already satisfied|remote: (?:counting|compressing|enumerating))`},
	{routine, `^(?:go: )?(?:download(?:ing|ed)|compiling|collecting|unpacking|extracting|fetching|installing|setting up|selecting previously|preparing to unpack|using cached|copying|creating|removing|cleaning) `},
	{routine, `\d ?% ?[|\[]|\] +\d+%|[kmg]i?b/s|━━━|███|===>? *\]`},
	{routine, `(?:entering|leaving) directory|waiting for unfinished jobs|not remade because of|: in function |^\+{1,4} (?:rm|cd|exit|set|trap|export|umask|echo|cleanup|kill|true|return|local|popd|pushd|\[|'\[')(?: |$)|^\+{1,4} \w+=`},
	{routine, `^(?:##\[(?:group|endgroup|debug|section|command)\]|::(?:group|endgroup|debug)::|\[command\]|travis_(?:time|fold)|section_(?:start|end):|\[pipeline\]|shell: /|done\. your build)`},
	{routine, `for more (?:information|details|info)|a complete log of this run|^> run with --|^[>*] get more help|\| +[\d.]+ \| +[\d.]+ \| |^\* try:|^(?:total time|finished at|time elapsed|duration|real|user|sys):?\s+\d|rust_backtrace=|^node\.js v\d|^info visit |actionable tasks?:`},
	{routine, `^(?:traceback \(most recent|stack ?(?:back)?trace:|goroutine \d+ \[|\.\.\. \d+ (?:more|common frames)|during handling of the above|the above exception was|compilation terminated|fail$|test: +\t|--- expected$|\+\+\+ actual$|@@ -\d|finished in \d|ran all test suites|time: +\d)`},
	{complains, `\b(?:cannot|can't|can not|could not|couldn't|unable to|failed to|fails to|not found|no such|denied|refused|timed out|does not|doesn't|did not|is not|are not|was not|isn't|must be|must have)\b`},
	{complains, `\b(?:no match(?:ing)?|nothing provides|unmet|unresolved|undefined|unrecognized|unrecognised|unsupported|unexpected|unknown \w+|invalid|illegal|incompatible|mismatch|missing|conflicts?|forbidden|unauthorized|unreachable)\b`},
	{complains, `\b(?:out of memory|no space left|killed|segmentation|core dumped|aborting|aborted|giving up|corrupt(?:ed)?|exceeded|exceeds|too (?:many|large|long|old)|already (?:exists|in use)|not (?:allowed|permitted|supported|installed|available|defined|set|met|satisfied)|is required|out of date|no \w+ (?:found|named|available))\b`},
	{complains, `(?:error|exception|fatal|panic|problem|reason)(?: \d+)?:|[a-z](?:error|exception)(?: \(| at |$)|^(?:●|✗|✘|✖|×|⨯|❌|e:)`},
	{complains, `^\W*fail(?:ed|ure)?:? +\w|[a-z)\]] failed$`},
	{mentions, `(?:^|[\s\[(])(?:errors?|fail|fails|failed|failures?|failing|fatal|exception|timeout|crashed|bad|wrong|broken|requires?|needs|but|not)(?:$|[\s\]:,!)]|\.$|\. )`},
	{compares, `\b(?:expected|expecting|actual|received|want|wanted|got|but was|but found|not equal|to equal|to be|should)\b|^(?:left|right|have|evaluated|expression|which is|error|messages?) ?:|assert`},
	{located, `\w\.[a-z]{1,6}(?::\d|\(\d+[,)]|:line \d|", line \d| line \d)`},
	{inLibrary, `site-packages|dist-packages|node_modules|node:|/usr/(?:local/)?(?:lib|include|go|share)|/lib/python\d|/gems/|/lib/ruby/|/rustc/|\.cargo/|/pkg/mod/|/vendor/|<frozen |<internal:|hostedtoolcache|/src/(?:runtime|testing|reflect|net/http)/|/go[\d.]+/src/|/include/c\+\+/`},
	{inLibrary, `^(?:at )?(?:\S+/)?(?:java|javax|jdk|sun|kotlin|kotlinx|scala|junit|system|microsoft|xunit|nunit|org\.(?:junit|apache|gradle|springframework|testng|assertj|hamcrest|mockito|opentest4j|scalatest|codehaus|hibernate))\.\S+\(`},
	{stackFrame, `^(?:at \S.*(?:\)|:\d+|:line \d+)(?: \{| ~?\[.*\])?$|from \S+:\d+|file ".*", line \d|# \S+:\d+|#\d+ +(?:0x|/)|\S+\.go:\d+(?: \+0x\w+)?$|\d+: +\S.*::|❯ .*:\d+$|@ \S+ \S+:\d+|(?:\S+ \(\S+\) )?\S+:\d+:in [\x60'][^']*'$|\S+\((?:\w+\.(?:java|kt|scala):\d+|native method|unknown source)\)$|\S+\((?:\{?0x.*|\.\.\.)\)$|created by \S+\.)|required from `},
	{interrupted, `^(?:go: )?[a-z]+ing .*(?:: |\.\.\. ?)(?:error|fatal|cannot|could not|unable|failed|permission|connection|no such|no space)`},
	{minor, `^\W*(?:warn(?:ing)?|info|note|notice|hint|debug)\b|\bdeprecat`},
	{leadsUp, `^file ".*", line \d|required from |^in file included from |^from \S+:\d+[,:]$`},
	{causedBy, `^(?:caused by\b|\[cause\]:|---> [a-z]+\.)`},
}

type traitMatcher struct {
	filter      *prefilter
	expressions []func() *regexp.Regexp
}

var sharedTraitMatcher = sync.OnceValue(func() traitMatcher {
	var m traitMatcher
	var sources []string
	for _, row := range traitTable {
		sources = append(sources, row.regex)
		m.expressions = append(m.expressions, sync.OnceValue(func() *regexp.Regexp { return compile(row.regex).re }))
	}
	m.filter = newPrefilter(sources)
	return m
})

func traitsOf(text []byte) traits {
	if !hasWordOrValue(text) {
		return routine
	}
	m, lower := sharedTraitMatcher(), bytes.ToLower(text)
	var found traits
	for set := m.filter.candidates(lower); set != 0; set &= set - 1 {
		i := bits.TrailingZeros64(set)
		if i < len(traitTable) && found&traitTable[i].trait == 0 && m.expressions[i]().Match(lower) {
			found |= traitTable[i].trait
		}
	}
	if found&interrupted != 0 {
		found &^= routine
	}
	return found
}

// hasWordOrValue is false for rules, carets, brackets and rows of dots.
func hasWordOrValue(text []byte) bool {
	return bytes.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}
