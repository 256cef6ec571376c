package mcpserver

import (
	"bytes"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/paddock/paddock/internal/mcptool"
)

// argumentsOf returns a call's decoded arguments. In an object that may hold anything, each
// number is a json.Number: the tool passes it on, and a float64 would round a 64-bit id.
func argumentsOf(tool mcptool.Tool, request mcp.CallToolRequest) any {
	given, _ := request.Params.Arguments.(map[string]any)
	for _, param := range tool.Params {
		if param.Kind != mcptool.Object || param.Fields != nil || given[param.Name] == nil {
			continue
		}
		var members map[string]json.RawMessage
		_ = json.Unmarshal(request.Params.RawArguments, &members) // It has been decoded before.
		source := members[param.Name]
		if text, ok := given[param.Name].(string); ok {
			source = []byte(text) // Some clients send an object as JSON in a string.
		}
		decoder := json.NewDecoder(bytes.NewReader(source))
		decoder.UseNumber()
		var exact map[string]any
		if json.Valid(source) && decoder.Decode(&exact) == nil && exact != nil {
			given[param.Name] = exact
		}
	}
	return request.Params.Arguments
}
