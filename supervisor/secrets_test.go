package supervisor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock/paddock/internal/conceal"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/terminal"
)

// A printer is a session's output path with a real log and screen, and no program.
type printer struct {
	output
	dir    string
	driven bool
}

func newPrinter(t *rapid.T, parent, secret string) *printer {
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		t.Fatal(err)
	}
	p := &printer{dir: dir, driven: rapid.Bool().Draw(t, "driven")}
	p.init(func(cause any) { t.Errorf("the output path panicked: %v", cause) }, func([]byte) {}, func(*logstore.Log, int64, int64) []byte { return nil })
	log, err := p.openLog(func() (*logstore.Log, error) { return logstore.Open(dir, logstore.Options{}) })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.closeLog)
	p.openScreen(log, true)
	p.secrets.AddValues(secret)
	return p
}

// printInPieces calls between after each piece of raw.
func (p *printer) printInPieces(t *rapid.T, raw string, between func()) {
	for raw != "" {
		n := rapid.IntRange(1, min(len(raw), 12)).Draw(t, "size")
		if p.driven {
			p.print(ToLog|ToScreen, []byte(raw[:n]))
		} else {
			p.toLogAndScreen(Stdout, []byte(raw[:n]))
		}
		raw = raw[n:]
		if rapid.Bool().Draw(t, "pause") {
			p.showPrompt()
		}
		between()
	}
	p.settle(false)
}

func (p *printer) logText() string {
	log := p.log.Load()
	return string(log.Slice(0, log.End().Offset, Both))
}

// everything returns what a reply, a viewer and the disk would give now.
func (p *printer) everything(t *rapid.T) string {
	frame, _, _ := p.screen.Load().Since(0)
	all := p.logText() + "\n" + string(frame) + "\n" + terminal.Clean(frame)
	p.syncLog()
	files, _ := filepath.Glob(filepath.Join(p.dir, "*.txt"))
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		all += "\n" + string(data)
	}
	return all
}

func coloured(t *rapid.T, text string) (raw string) {
	sequences := rapid.SampledFrom([]string{"", "", "\x1b[1m", "\x1b[38;5;208m", "\x1b[m\x1b[K", "\x1b(B", "\x1b]8;;x\x1b\\"})
	for _, r := range text {
		raw += sequences.Draw(t, "sequence") + string(r)
	}
	return raw
}

var someSecret = rapid.StringMatching(`[A-Dé][A-Dé-]{2,20}Z`)

func TestNoSplitPauseOrColourRevealsASecret(t *testing.T) {
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		secret := someSecret.Draw(t, "secret")
		p := newPrinter(t, parent, secret)
		commandsEnd := rapid.Bool().Draw(t, "commands end")
		p.printInPieces(t, "<"+coloured(t, secret)+">\r\n", func() {
			if commandsEnd && rapid.Bool().Draw(t, "end") {
				p.settle(false)
			}
			hidden := secret
			if !commandsEnd {
				hidden = secret[:min(len(secret)/2, len(conceal.Marker))+1]
			}
			if all := p.everything(t); strings.Contains(all, hidden) {
				t.Fatalf("%q shows in %q", hidden, all)
			}
		})
		if got := p.logText(); !commandsEnd && got != "<[secret]>\n" {
			t.Fatalf("the log ends up as %q", got)
		}
	})
}

func TestTextThatBeginsLikeASecretIsUnchanged(t *testing.T) {
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		secret := []rune(someSecret.Draw(t, "secret"))
		p := newPrinter(t, parent, string(secret))
		var text string
		for range rapid.IntRange(1, 3).Draw(t, "words") {
			text += string(secret[:rapid.IntRange(0, len(secret)-1).Draw(t, "length")])
			text += rapid.SampledFrom([]string{"", " ", "x", "\n"}).Draw(t, "end")
		}
		p.printInPieces(t, coloured(t, text), func() {})
		if got := p.logText(); got != text {
			t.Fatalf("%q became %q", text, got)
		}
	})
}
