package mcpserver

import (
	"slices"
	"strings"
	"testing"
)

func TestEnvelopeOfAnOversizedMessage(t *testing.T) {
	params := `"params":{"id":"decoy","text":"` + strings.Repeat(`x,\"id\":1}`, oversizedEnds) + `","id":"decoy"}`
	for _, c := range []struct{ message, want string }{
		{`{"id":7,"method":"m",` + params + "}\n", `{"id":7,"method":"m"}`},
		{`{"method":"m",` + params + `, "id": "a,b"}` + "\r\n", `{"id":"a,b","method":"m"}`},
		{`{` + params + `}`, `{}`},
		{strings.Repeat("x,", 2*oversizedEnds), `{}`},
	} {
		for _, size := range []int{7, len(c.message)} {
			var long oversized
			for piece := range slices.Chunk([]byte(c.message), size) {
				long.add(piece)
			}
			if got := string(long.envelope()); got != c.want {
				t.Errorf("%.30s in pieces of %d: got %s, want %s", c.message, size, got, c.want)
			}
		}
	}
}
