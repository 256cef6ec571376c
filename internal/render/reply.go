// Package render turns replies, tables and details into text.
package render

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/paddock/paddock/internal/api"
)

// Status gives the keys that say something, as in "[id=k3x9qa state=done exit=0]".
func Status(s api.Status) string {
	var pairs []string
	for field, value := range reflect.ValueOf(s).Fields() {
		if value.IsZero() {
			continue
		}
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		text := fmt.Sprint(reflect.Indirect(value))
		if value.Kind() == reflect.Slice {
			text = strings.ReplaceAll(strings.Trim(text, "[]"), " ", ",")
		}
		pairs = append(pairs, key+"="+Quote(text))
	}
	return "[" + strings.Join(pairs, " ") + "]"
}

// Quote makes text one word on one line, as JSON if need be.
func Quote(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r == '"' || r == ']' || (r >= 0x7f && r <= 0xa0) }) {
		return text
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // Encoding a string cannot fail.
	return strings.TrimSuffix(quoted.String(), "\n")
}

// Reply is the reply as an agent gets it. One with Blocks has no status line of its own:
// it is those, one after the other, and then its note on any that did not fit.
func Reply(r api.Reply) string {
	if len(r.Blocks) > 0 {
		var texts []string
		for i, block := range r.Blocks {
			if i == 0 && r.Warning != "" {
				block.Warning = strings.TrimPrefix(block.Warning+"; "+r.Warning, "; ")
			}
			texts = append(texts, Reply(block))
		}
		return strings.TrimSuffix(strings.Join(texts, "\n")+"\n"+strings.TrimSuffix(r.Output, "\n"), "\n")
	}
	if r.Output == "" {
		return Status(r.Status)
	}
	return Status(r.Status) + "\n" + strings.TrimSuffix(r.Output, "\n")
}
