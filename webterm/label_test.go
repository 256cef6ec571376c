package webterm

import "testing"

func TestLabels(t *testing.T) {
	for fields, want := range map[string]label{
		`"state": "done", "exit": 0`:                      {"Done", "good"},
		`"state": "exited", "exit": 2`:                    {"Exit 2", "bad"},
		`"state": "done", "exit": 3, "accepted": true`:    {"Exit 3", "good"},
		`"state": "stopped", "exit": 143`:                 {"Stopped", "over"},
		`"state": "done", "exit": 1, "gave_up": true`:     {"Gave up, exit 1", "bad"},
		`"state": "done", "exit": 0, "gave_up": true`:     {"Gave up", "bad"},
		`"state": "done", "exit": 143, "unhealthy": true`: {"Unhealthy", "bad"},
		`"state": "running", "condition": "suspended"`:    {"Suspended", "over"},
		`"state": "input", "hidden": true`:                {"Needs password", "asking"},
		`"state": "lost"`:                                 {"Lost", "bad"},
	} {
		if got := entryOf(t, "a", 2, 1, `"status": {`+fields+`}`).Status.label; got != want {
			t.Errorf("%s is %v, want %v", fields, got, want)
		}
	}
}
