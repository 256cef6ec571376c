package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/server"

	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/mcptool"
)

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`

// answers returns what each transport says to initialize and then to one request.
func answers(t *testing.T, options Options, method, params string) map[string]string {
	t.Helper()
	request := fmt.Sprintf(`{"jsonrpc":"2.0","id":2,"method":%q,"params":%s}`, method, params)
	var stdout strings.Builder
	if err := ServeStdio(t.Context(), options, strings.NewReader(initialize+"\n"+request), &stdout); err != nil {
		t.Fatal(err)
	}
	h := &httpClients{options: options, byID: map[string]*httpClient{}}
	defer h.closeAll()
	greeting := post(h, "", initialize)
	answer := post(h, greeting.Header().Get(server.HeaderKeySessionID), request)
	return map[string]string{"stdio": stdout.String(), "HTTP": greeting.Body.String() + answer.Body.String()}
}

func TestResourcesAndPrompts(t *testing.T) {
	greet := func(_ context.Context, variables map[string]string) (string, error) {
		if variables["name"] == "nobody" {
			return "", errors.New("there is no such person")
		}
		return "hello " + variables["name"], nil
	}
	options := Options{Tools: func(*client.Client) (mcptool.Set, error) {
		return mcptool.Set{
			Resources: []mcptool.Resource{
				{URI: "my_scheme://all", Name: "all", MediaType: "text/plain", Read: greet},
				{URI: "people://greeting/{name}", Name: "one", Read: greet},
			},
			Prompts: []mcptool.Prompt{{
				Name: "ask", Params: []mcptool.Param{{Name: "topic", Required: true}},
				Text: func(arguments map[string]string) string { return "explain " + arguments["topic"] },
			}},
		}, nil
	}}
	for _, c := range []struct{ method, params, want string }{
		{"ping", `{}`, `"prompts":{},"resources":{}`},
		{"resources/list", `{}`, `"resources":[{"uri":"my_scheme://all","name":"all","mimeType":"text/plain"}]`},
		{"resources/templates/list", `{}`, `"uriTemplate":"people://greeting/{name}"`},
		{"resources/read", `{"uri":"my_scheme://all"}`, `"mimeType":"text/plain","text":"hello "`},
		{"resources/read", `{"uri":"people://greeting/a%20b,c"}`, `"text":"hello a b,c"`},
		{"resources/read", `{"uri":"people://greeting/nobody"}`, "there is no such person"},
		{"resources/read", `{"uri":"my_scheme://none"}`, "resource not found"},
		{"prompts/list", `{}`, `"arguments":[{"name":"topic","required":true}]`},
		{"prompts/get", `{"name":"ask","arguments":{"topic":"pipes"}}`, `"text":"explain pipes"`},
		{"prompts/get", `{"name":"ask"}`, "needs the argument topic"},
	} {
		for transport, got := range answers(t, options, c.method, c.params) {
			if !strings.Contains(got, c.want) {
				t.Errorf("%s %s on %s lacks %s:\n%s", c.method, c.params, transport, c.want, got)
			}
		}
	}
}

func TestPaddockAdvertisesOnlyTools(t *testing.T) {
	for transport, got := range answers(t, Options{Tools: PaddockTools}, "ping", `{}`) {
		if !strings.Contains(got, `"capabilities":{"tools":{}}`) {
			t.Errorf("on %s: %s", transport, got)
		}
	}
}
