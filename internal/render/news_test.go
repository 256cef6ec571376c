package render

import "testing"

func TestWithNews(t *testing.T) {
	for _, c := range []struct{ text, news, want string }{
		{"[id=a]\nout", "", "[id=a]\nout"},
		{"[id=a]\n[out]", "db: lost", `[id=a news="db: lost"]` + "\n[out]"},
		{"[state=ready]", "db: lost", `[state=ready news="db: lost"]`},
		{"ID  NAME", "db: lost", `[news="db: lost"]` + "\nID  NAME"},
		{"[abc] is no signal]", "a\"]\n: lost", `[news="a\"]\n: lost"]` + "\n[abc] is no signal]"},
	} {
		if got := WithNews(c.text, c.news); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
