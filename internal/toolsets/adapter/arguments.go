package adapter

import (
	"context"
	"strings"

	"github.com/paddock/paddock/internal/mcptool"
)

// IgnoreUnknownArguments makes the tools carry out a call that has arguments which they lack,
// as their originals do. Unlike those, they end the reply with the arguments' names.
func IgnoreUnknownArguments(tools []mcptool.Tool) {
	for i, tool := range tools {
		tools[i].IgnoresUnknown = true
		tools[i].Call = func(ctx context.Context, a mcptool.Arguments) (string, error) {
			text, err := tool.Call(ctx, a)
			if ignored := a.Ignored(); ignored != nil {
				text = JoinLines(text, "[These arguments are unknown, and were ignored: "+Clip(strings.Join(ignored, ", "))+"]")
			}
			return text, err
		}
	}
}
