package supervisor

import (
	"testing"
	"time"
)

func TestAnInnerCommandMayStartInTheTickOfItsOuterOnesEnd(t *testing.T) {
	tick := time.Now()
	outer := &recordedCommand{CommandInfo: CommandInfo{Started: tick, Ended: tick}, To: newRecordedPos(Pos{})}
	for _, nested := range []bool{true, false} {
		later := &recordedCommand{CommandInfo: CommandInfo{Started: tick, Nested: nested}}
		if follows := outer.endedBefore(later); follows == nested {
			t.Errorf("with Nested %t, endedBefore is %t", nested, follows)
		}
	}
}
