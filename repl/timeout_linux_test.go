package repl_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func TestTimeoutEndsOrphansThatLostTheirTag(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "bash", "setsid")
	ways := map[string]string{"ulimit": `(ulimit -Sx unlimited; setsid HOLD &)`}
	if os.Geteuid() == 0 {
		testkit.Need(t, "su")
		ways["su"] = `su -c "setsid HOLD &"`
	}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newDesk(t).start(t, "bash", "")
			detach := func(child testkit.Child) string {
				return strings.Replace(way, "HOLD", "'"+strings.Join(child.Argv(), "' '")+"'", 1)
			}
			earlier, doomed := testkit.NewChild(t, "earlier"), testkit.NewChild(t, "doomed")
			c.eval(detach(earlier)).ok()
			testkit.Eventually(t, "the earlier child starts", earlier.Started)
			for limit := 300 * time.Millisecond; !doomed.Started(); limit *= 2 {
				r := c.evalWithin(limit, detach(doomed)+"; sleep 50").in(supervisor.Timeout)
				r.must(!doomed.Alive() && earlier.Alive() && limit < testkit.Patience, "only its own child to be gone")
			}
		})
	}
}
