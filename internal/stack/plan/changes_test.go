package plan

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const shop = `processes:
  api: {command: x, depends_on: {migrate: {condition: process_completed_successfully}, mail: }}
  migrate: {command: x, depends_on: {schema: {condition: process_completed}, db: }}
  schema: {command: x}
  db: {command: x, namespace: [data, core]}
  mail: {command: x, disabled: true, namespace: data}
  job: {command: x, replicas: 2}
  extra: {command: x, disabled: true, env_file: absent}
`

func TestSelect(t *testing.T) {
	p := files{composeFile: shop}.load(t)
	for only, want := range map[string]string{
		"":           "db schema migrate api job-0 job-1",
		"api":        "mail db schema migrate api",
		"job schema": "schema job-0 job-1",
		"job-1":      "job-1",
		"data":       "db",
	} {
		selected, err := p.Select(strings.Fields(only))
		equal(t, "error", err, nil)
		equal(t, only, names(selected), want)
	}
	all, _ := p.Select(nil)
	equal(t, "without the disabled dependency", all[3].DependsOn, []Dependency{{"migrate", Succeeded}})
	for name, want := range map[string]string{"nope": `no service "nope" (it has mail, db`, "extra": "cannot read absent"} {
		if _, err := p.Select([]string{name}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestCompare(t *testing.T) {
	p := files{composeFile: shop}.load(t)
	selected, _ := p.Select([]string{"migrate"})
	// A state is a name and then live, ok or failed, with ! if the file has changed since.
	for states, want := range map[string]string{
		"":                                       "||db schema migrate|",
		"db:live schema:ok migrate:ok api:live":  "db schema migrate|||",
		"db:live schema:ok migrate:ok api:ok":    "db||schema migrate|",
		"db:live! schema:ok migrate:live":        "schema migrate|db||",
		"db:live schema:ok migrate:ok! api:live": "db schema||migrate|",
		"db:failed schema:failed migrate:live":   "migrate||db schema|",
		"old:live older:ok job-0:live":           "||db schema migrate|old",
	} {
		var existing []Existing
		for state := range strings.FieldsSeq(states) {
			name, how, _ := strings.Cut(state, ":")
			session := Existing{Name: name, Live: strings.HasPrefix(how, "live"), Succeeded: strings.HasPrefix(how, "ok")}
			if found := p.named(name); len(found) > 0 && !strings.HasSuffix(how, "!") {
				session.Digest = found[0].Digest
			}
			existing = append(existing, session)
		}
		changes := p.Compare(selected, existing)
		var got []string
		for _, list := range [][]string{changes.Keep, changes.Restart, changes.Start, changes.Removed} {
			got = append(got, strings.Join(list, " "))
		}
		equal(t, states+" (keep|restart|start|removed)", strings.Join(got, "|"), want)
	}
}

func TestWhatCountsAsAChange(t *testing.T) {
	dir := t.TempDir()
	digest := func(process string, env ...string) string {
		if err := os.WriteFile(filepath.Join(dir, composeFile), []byte("processes:\n  a: {"+process+"}"), 0o600); err != nil {
			t.Fatal(err)
		}
		return mustLoad(t, Source{Dir: dir, Env: env}).Services[0].Digest
	}
	original := digest("command: x, environment: [A=1, B=2]")
	for process, changed := range map[string]bool{
		"environment: [B=2, A=1], command: 'x', description: new, namespace: n, disabled: true": false,
		"command: y, environment: [A=1, B=2]":                                                   true,
		"command: x, environment: [A=1, B=3]":                                                   true,
		"command: x, environment: [A=1, B=2], shutdown: {signal: 2}":                            true,
	} {
		equal(t, process, digest(process, "UNRELATED=1") != original, changed)
	}
}
