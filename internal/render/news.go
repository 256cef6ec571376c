package render

import (
	"strings"

	"github.com/paddock/paddock/internal/api"
)

// WithNews adds the status key news to the first line of a reply's text. A text that has
// no status line, such as a list or an error, gets one.
func WithNews(text, news string) string {
	if news == "" {
		return text
	}
	status := Status(api.Status{News: news})
	first, _, _ := strings.Cut(text, "\n")
	isStatus := strings.HasPrefix(first, "[id=") || strings.HasPrefix(first, "[name=") || strings.HasPrefix(first, "[state=")
	if !isStatus || !strings.HasSuffix(first, "]") {
		return status + "\n" + text
	}
	return strings.TrimSuffix(first, "]") + " " + strings.TrimPrefix(status, "[") + text[len(first):]
}
