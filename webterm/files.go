package webterm

import (
	"net/http"
	"path"
)

// file serves an embedded file. The types are spelled out, because package mime
// takes them from the machine, and some Windows registries have scripts as text.
func file(name string) http.HandlerFunc {
	kind := map[string]string{
		".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".mjs": "text/javascript", ".svg": "image/svg+xml",
		"": "text/plain", // The licence files have no extension.
	}[path.Ext(name)]
	return func(w http.ResponseWriter, r *http.Request) {
		data, err := assets.ReadFile(name)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", kind+"; charset=utf-8")
		_, _ = w.Write(data) // A browser that has gone needs no file.
	}
}
