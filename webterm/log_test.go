package webterm_test

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func TestLogQuestions(t *testing.T) {
	s := newSite(t)
	session := s.start(false, testkit.Helper("print", "a.c:1:2: error: ÉTÉ (private)")...)
	session.Wait(t.Context(), supervisor.Wait{IgnoreInput: true})
	route, cookie := "POST /session/"+session.ID()+"/log/", map[string]string{"Cookie": s.cookie}
	for question, want := range map[string]string{
		"rows?find=%C3%A9t%C3%A9":    `"parts":["a.c:1:2: error: ","ÉTÉ"," (private)"]`,
		"rows?line=x":                `line is a whole number, not "x"`,
		"part?line=1&offset=22":      `"parts":["(private)"],"before":22`,
		"part?line=2":                "does not have line 2",
		"tally?find=(PRIVATE":        `"count":1`,
		"tally?find=(PRIVATE&case=1": `"count":0`,
		"tally?find=pr.v":            `"count":0`,
		"tally?find=pr.v&regex=1":    `"count":1`,
		"tally?find=(&regex=1":       "not a valid regular expression",
		"tally":                      "nothing to find",
		"findings":                   `"log_line":1`,
	} {
		if _, _, body := s.ask(route+question, "token="+s.token, cookie); !strings.Contains(body, want) {
			t.Errorf("%s: no %s in %s", question, want, body)
		}
		if status, _, _ := s.ask(route+question, "", cookie); status != 401 {
			t.Errorf("%s without the token: %d", question, status)
		}
	}
}
