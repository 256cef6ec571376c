//go:build unix

package trace

import (
	"bytes"
	"io"
	"testing"

	"github.com/paddock/paddock/platform/internal/proc"
)

func TestCensusForTheFirstRelease(t *testing.T) {
	var member Member
	member.ID = proc.ID{PID: 0x0102, Start: 0x0304}
	var answer bytes.Buffer
	owner := struct {
		io.Reader
		io.Writer
	}{bytes.NewReader([]byte{0}), &answer}
	ServeCensus(owner, func(Query) []Member { return []Member{member} })
	if want := []byte{1, 0, 0, 0, 2, 1, 0, 0, 4, 3, 0, 0, 0, 0, 0, 0}; !bytes.Equal(answer.Bytes(), want) {
		t.Errorf("the answer is %v, want %v", answer.Bytes(), want)
	}
}
