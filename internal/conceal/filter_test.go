package conceal

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// play runs steps through a filter and returns all that it has passed on by their
// end. A step is output, or "2>" and output on Stderr, or PAUSE, FLUSH, SEAL, or "ECHO " and
// secret keys, or "TYPE " and ordinary ones.
func play(secrets []string, steps ...string) string {
	var set Set
	set.SetTyped(secrets, nil)
	var got strings.Builder
	f := NewFilter(&set, func(_ Stream, p []byte) { got.Write(p) })
	for _, step := range steps {
		switch {
		case step == "PAUSE":
			f.Pause()
		case step == "FLUSH":
			f.Flush()
		case step == "SEAL":
			f.Seal()
		case strings.HasPrefix(step, "ECHO "):
			f.ExpectEcho(Typing{Keys: []byte(step[len("ECHO "):]), Secret: true, Prompt: "Pin: "})
		case strings.HasPrefix(step, "TYPE "):
			f.ExpectEcho(Typing{Keys: []byte(step[len("TYPE "):]), Prompt: "Pin: "})
		case strings.HasPrefix(step, "2>"):
			f.Write(Stderr, []byte(step[len("2>"):]))
		default:
			f.Write(Stdout, []byte(step))
		}
	}
	return got.String()
}

func TestFilter(t *testing.T) {
	secrets := []string{"  plum7-orchard9 ", "1234", "correct  horse", "pässwörter", "first-line\r\nsecond-line\n}", "abcd\tWXYZ\tpq"}
	for _, c := range []struct{ name, steps, want string }{
		{"whole and trimmed", "a plum7-orchard9.\n", "a [secret].\n"},
		{"twice", "12341234\n", "[secret][secret]\n"},
		{"spaces squeezed", "correct horse\n", "[secret]\n"},
		{"each line of several", "second-line }\n", "[secret] }\n"},
		{"split", "plum7-o|rchard9\n", "[secret]\n"},
		{"a prompt shows after a pause", "Choose a p|PAUSE", "Choose a p"},
		{"a line shows at once", "stop\n", "stop\n"},
		{"what was shown is printed over", "plum7-o|PAUSE|rchard9\n", "plum7-o\b\b\b\b\b\b\b[secret]\n"},
		{"by its width", "päs|PAUSE|swörter\n", "päs\b\b\b[secret]\n"},
		{"more than half stays held", "x plum7-or|PAUSE", "x "},
		{"until it turns out otherwise", "plum7-or|PAUSE|ange\n", "plum7-orange\n"},
		{"or its line ends", "plum7-or\n|PAUSE", "plum7-or\n"},
		{"but lets a question by", "plum7-or\x1b[6n|PAUSE", "\x1b[6n"},
		{"and the other stream", "plum7-or|2>oh\n|PAUSE", "oh\n"},
		{"split by a command's end", "plum7-o|FLUSH|rchard9\n", "plum7-o[secret]\n"},
		{"lines of two commands", "plum7-o\n|FLUSH|rchard9\n", "plum7-o\nrchard9\n"},
		{"coloured by grep", "pl\x1b[01;31m\x1b[Kum7\x1b[m\x1b[K-orchard9\n", "[secret]\x1b[01;31m\x1b[K\x1b[m\x1b[K\n"},
		{"a command's end inside a colour", "plum7-o\x1b[1|FLUSH|mrchard9", "plum7-o\x1b[1m[secret]"},
		{"after a sequence that was cut off", "\x1b[|SEAL|plum7-orchard9", "\x1b[[secret]"},
		{"in a title", "\x1b]0;plum7-|PAUSE|orchard9\a", "\x1b]0;[secret]\a"},
		{"wrapped with a space", "plum7- \rorchard9\n", "[secret]\n"},
		{"wrapped with a repeat", "plum7- \r\x1b[Ko\rorchard9\n", "[secret]\x1b[K\n"},
		{"wrapped with an indent", "plum7-\r\n    orchard9\n", "[secret]\n"},
		{"wrapped with a gutter", "p\r\n      \x1b[32m⋮ \x1b[0mlum7-orchard9\n", "[secret]\x1b[32m\x1b[0m\n"},
		{"wrapped after the last column", "plum7\r\x1b[131C-\r\n  orchard9\n", "[secret]\n"},
		{"an echo that is painted for each key", "ECHO walnuts\r|wal\x1b[Hwalnut\x1b[Hwalnuts\r\n", "[secret]\r\n"},
		{"a correction that is never painted", "ECHO le|le|ECHO mox\x7fn-tree\r|mon-tree\r\n", "[secret]\r\n"},
		{"wrapped at its own space", "correct \r horse\n", "[secret]\n"},
		{"ordinary lines", "1\n2\n3\n4\n12\n34\n1 2 3 4\n1\r2\r3\r4\n", "1\n2\n3\n4\n12\n34\n1 2 3 4\n1\r2\r3\r4\n"},
		{"around the other stream", "plum7-|2>oh\n|orchard9\n", "[secret]oh\n\n"},
		{"over both streams", "plum7-|2>orch|ard9\n", "[secret]\n"},
		{"with tabs", "abcd\tWXYZ\tpq abcd WXYZ pq WXYZ\n", "[secret] [secret] [secret]\n"},
		{"joined by a backspace", "plum7X\b-orchard9\n", "[secret]\n"},
		{"joined by several", "pä€ü\b\bsswö\b\bwörter\n", "[secret]\n"},
		{"joined in the next write", strings.Repeat("-", 99) + "plum7-orchardX|\b9\n", strings.Repeat("-", 99) + "[secret]\n"},
		{"in man's bold", "1\b12\b23\b34\b4\n", "[secret]\n"},
		{"underlined by man", "_\b1_\b2_\b3_\b4\n", "_\b[secret]\n"},
		{"corrected by readline", "ECHO walnut|walnut|ECHO \x1b[D\x1b[D\x7f|\b\b|PAUSE|\b\x1b[1Put\b\b|ECHO \r|\r\nnut\r\n", "[secret]\r\nnut\r\n"},
		{"corrected by Node", "ECHO walnut|walnut|ECHO \x01\x04|\x1b[1G\x1b[0JPin: alnut\x1b[6G|ECHO \r|\r|PAUSE|\n", "[secret]\r\n"},
		{"corrected in one go", "ECHO wt\x02alnu\r|wt\bat\blt\bnt\but\b\r\n", "[secret]\r\n"},
		{"a move right by printing", "ECHO walnut\x01|walnut\rPin: |PAUSE|ECHO \x05|walnut|PAUSE|ECHO \x03|^C\r\nnut", "[secret]\r\nnut"},
		{"a second row of a repaint", "ECHO walnut\x01|walnut\x1b[6D|ECHO x|xwal\r\n⋮ nut\x1b[A|PAUSE", "[secret]"},
		{"questions and modes pass a repaint", "ECHO walnut\x02|walnut\b\x1b[6n\x1b[?25ht|PAUSE", "[secret]\x1b[6n\x1b[?25h"},
		{"output after single keys", "ECHO ab\x7fc|ab\b \bc|PAUSE|Done\r\n1%\r2%\r\nbb", "[secret]Done\r\n1%\r2%\r\nbb"},
		{"on a row of its own", "ECHO ab\x7fc|ab\b \bc\r\n\rDone\r\n", "[secret]\r\n\rDone\r\n"},
		{"output after Enter with no echo", "ECHO ab\x7f\r|ab\b \bNext? |PAUSE", "[secret]Next? "},
		{"a full screen after the keys", "ECHO ab\x7f|ab\b \b\x1b[?1049h\x1b[Hmenu\x1b[H", "[secret]\x1b[?1049h\x1b[Hmenu\x1b[H"},
		{"stars are no echo", "ECHO ab\x7f\r|**\b \bok\r\n", "**\b \bok\r\n"},
		{"a known secret among ordinary keys", "TYPE x=1234;|x=\x1b[Hx=1\x1b[Hx=12\x1b[Hx=123\x1b[Hx=1234;|TYPE \r|\r\nx\r\n", "x=\x1b[Hx=[secret]\r\nx\r\n"},
		{"which a plain echo keeps", "TYPE a\rx=1234;\r|a\r\nx=1234;\r\n", "a\r\nx=[secret];\r\n"},
		{"a short echo, once", "ECHO ab\r|ab\r\nab\r\n", "[secret]\r\nab\r\n"},
		{"an echo key by key", "ECHO a|a|ECHO b|b|ECHO \r|\r\n", "[secret]\r\n"},
		{"an echo that never comes", "ECHO ab\r|**\r\nab\r\n", "**\r\nab\r\n"},
	} {
		if got := play(secrets, strings.Split(c.steps, "|")...); got != c.want {
			t.Errorf("%s: %q became %q, want %q", c.name, c.steps, got, c.want)
		}
	}
}

func TestSecretsThatOverlap(t *testing.T) {
	if got := play([]string{"abcd", "abcdefgh", "ghij"}, "abcd abcdefgh abcdefghij."); got != "[secret] [secret] [secret]." {
		t.Errorf("got %q", got)
	}
}

func TestNewSecretKeepsWhatIsInDoubt(t *testing.T) {
	var set Set
	set.AddValues("hunter2")
	var got bytes.Buffer
	f := NewFilter(&set, func(_ Stream, p []byte) { got.Write(p) })
	f.Write(Stdout, []byte("hunt"))
	set.SetTyped([]string{"another"}, nil)
	f.Write(Stdout, []byte("er2\n"))
	if got.String() != "[secret]\n" {
		t.Errorf("got %q", &got)
	}
}

func TestWhatIsHeldIsBounded(t *testing.T) {
	flood := strings.Repeat("\x1b[1m", maxHeld)
	got := play([]string{"hunter2"}, "hunter", flood)
	if len(got) < len(flood)-2*maxHeld || strings.Contains(got, "h") {
		t.Errorf("%d of %d bytes came, starting with %.20q", len(got), len(flood), got)
	}
}

func split(t *rapid.T, printed string, between ...string) (steps []string) {
	for printed != "" {
		n := rapid.IntRange(1, len(printed)).Draw(t, "size")
		steps = append(steps, printed[:n], rapid.SampledFrom(between).Draw(t, "between"))
		printed = printed[n:]
	}
	return append(steps, "SEAL")
}

func TestSecretsHoweverSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		printed := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"hunter2", "hunt", "h", "\n", "er", " x "})).Draw(t, "parts"), "")
		if got := play([]string{"hunter2\r"}, split(t, printed, "")...); got != strings.ReplaceAll(printed, "hunter2", Marker) {
			t.Fatalf("%q became %q", printed, got)
		}
	})
}

func TestAnyBytesWithoutASecretAreUnchanged(t *testing.T) {
	parts := []string{"hunter", "hun", "h", "\x1b", "[", "]", "1m", "\\", "\a", "\r", "\n", " ", "\b", "\xff", "é", "\x00"}
	rapid.Check(t, func(t *rapid.T) {
		printed := strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "parts"), "")
		if got := play([]string{"hunter2"}, split(t, printed, "", "FLUSH")...); got != printed {
			t.Fatalf("%q became %q", printed, got)
		}
	})
}

// The quick look of harmlessLength must pass nothing that the matcher would conceal.
func TestOneWriteConcealsAsMuchAsMany(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[ab][ab ]{2,7}[ab]`).Draw(t, "secret")
		parts := []string{"a", "b", "a", "b", " ", ".", "\r", "\n", "\x1b[m", secret[:2], secret[2:]}
		printed := strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "parts"), "")
		printed += strings.Repeat("\n", lookAhead) // The end of a write always gets a close look.
		whole := play([]string{secret}, printed, "FLUSH")
		bytewise := play([]string{secret}, append(strings.Split(printed, ""), "FLUSH")...)
		if strings.Contains(whole, Marker) != strings.Contains(bytewise, Marker) || strings.Contains(withoutSequences(whole), secret) {
			t.Fatalf("%q became %q at once, and %q byte by byte", printed, whole, bytewise)
		}
	})
}

func TestReadings(t *testing.T) {
	for keys, wanted := range map[string][]string{
		"huntéx\x7f\x7fer2":              {"hunter2"},
		"huntx\ber2":                     {"hunter2", "huntx\ber2"},
		"hunt\xe9r2":                     {"hunt\xe9r2"},
		"oops\x15hunter2":                {"hunter2"},
		"one two-tree\x17three":          {"one two-three", "one three"},
		"huner2\x1b[D\x1bOD\x1b[Dt":      {"hunter2", "huner2t"},
		"xunter2\x1b[H\x1b[3~h":          {"hunter2"},
		"\x1b[200~hunter\x1b[201~2":      {"hunter2"},
		"\x7f\x17\x1b[D\x1b[3~\x1bO\x1b": {""},
	} {
		for _, want := range wanted {
			if got := Readings(keys); !slices.Contains(got, want) {
				t.Errorf("%q is read as %q, but not as %q", keys, got, want)
			}
		}
	}
}

func BenchmarkTwentySecrets(b *testing.B) {
	random := rand.NewChaCha8([32]byte{})
	token := func(size int) string {
		data := make([]byte, size)
		_, _ = random.Read(data)
		return base64.StdEncoding.EncodeToString(data)
	}
	var set Set
	for range 20 {
		set.AddValues(token(30))
	}
	for name, line := range map[string]func(int) string{
		"base64":   func(int) string { return token(57) + "\n" },
		"numbers":  func(i int) string { return fmt.Sprint(i, "\r\n") },
		"coloured": func(i int) string { return fmt.Sprint("\x1b[32mINFO\x1b[0m compiled the module in ", i, " ms\r\n") },
	} {
		var flood []byte
		for i := 100000; len(flood) < 64<<10; i++ {
			flood = append(flood, line(i)...)
		}
		b.Run(name, func(b *testing.B) {
			f := NewFilter(&set, func(Stream, []byte) {})
			b.SetBytes(int64(len(flood)))
			for b.Loop() {
				f.Write(Stdout, flood)
			}
		})
	}
}
