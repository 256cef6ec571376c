package e2e

import (
	"strings"
	"testing"
)

func TestToolsetsRefuseBadSettings(t *testing.T) {
	p := newPaddock(t)
	env := p.env
	for _, c := range []struct{ set, variable, want string }{
		{"other", "UNUSED=", "repl-mcp, pwsh-repl or agentrepl"},
		{"pwsh-repl", "PWSH_MCP_TIMEOUT_DEFAULT=soon", "PWSH_MCP_TIMEOUT_DEFAULT must be a number"},
		{"agentrepl", "JULIA_REPL_VIEWER=window", "JULIA_REPL_VIEWER is auto"},
	} {
		p.env = append(env[:len(env):len(env)], c.variable)
		if r := p.cli("mcp", "--tools", c.set); r.status != 125 || !strings.Contains(r.stderr, c.want) {
			t.Errorf("%+v: %+v", c, r)
		}
	}
}

func TestRefusalsAreBounded(t *testing.T) {
	r := newPaddock(t).agent("--tools", "repl-mcp").call("create_session", args{strings.Repeat("x", 50_000): 1})
	r.isBounded().isRefused("unknown argument")
}

func TestToolsetsListTheirTools(t *testing.T) {
	p := newPaddock(t)
	for set, want := range map[string]string{
		"repl-mcp": "create_session destroy_repl_session get_clean_text get_full_output get_session_details list_repl_configurations " +
			"list_repl_sessions mark_session_failed send_input_to_session send_signal_to_session set_session_ready wait_for_session",
		"pwsh-repl": "list_sessions pwsh pwsh_output stdio",
		"agentrepl": "activate eval info log_viewer mode pkg reset revise session",
	} {
		listed, err := p.agent("--tools", set).ListTools(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, tool := range listed.Tools {
			names = append(names, tool.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s has %s", set, got)
		}
	}
}

func (r reply) isBounded() reply {
	r.t.Helper()
	if len(r.text) > 20_000 {
		r.fail("want a bounded reply, not %d bytes", len(r.text))
	}
	return r.lacks("read id=")
}
