package render

import "strings"

// WithNews adds the status key news to the first line of a reply's text. A text that has
// no status line, such as a list or an error, gets one.
func WithNews(text, news string) string {
	if news == "" {
		return text
	}
	pair := "news=" + Quote(news)
	first, _, _ := strings.Cut(text, "\n")
	isStatus := strings.HasPrefix(first, "[id=") || strings.HasPrefix(first, "[name=") || strings.HasPrefix(first, "[state=")
	if !isStatus || !strings.HasSuffix(first, "]") {
		return "[" + pair + "]\n" + text
	}
	bracket := len(first) - 1
	return text[:bracket] + " " + pair + text[bracket:]
}
