package terminal

import (
	"testing"

	"github.com/paddock/paddock/internal/terminal/terminaltest"
)

func BenchmarkScreenWrite(b *testing.B) {
	terminaltest.EachOutput(b, func(b *testing.B, raw []byte) {
		s := NewScreen(132, 43)
		for b.Loop() {
			s.Write(raw)
		}
	})
}

func BenchmarkScreenTextAfterFlood(b *testing.B) {
	s, raw := NewScreen(132, 43), []byte(terminaltest.Numbered(1, 100000, "\r\n"))
	for b.Loop() {
		s.Write(raw)
		s.Text()
	}
}

func BenchmarkCleanPrompt(b *testing.B) {
	for raw := []byte("\x1b[?2004h\x1b[32m$\x1b[0m ls\r\n"); b.Loop(); {
		Clean(raw)
	}
}
