package webterm

import (
	"math"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/paddock/paddock/supervisor"
)

// picturesShown is how many of a session's latest pictures its page loads.
const picturesShown = 24

func allPictures(session *supervisor.Session) []supervisor.Picture {
	return session.Pictures(supervisor.Span{To: supervisor.Pos{Offset: math.MaxInt64}})
}

// latestPictures returns the pictures for a session's page, oldest first.
func latestPictures(session *supervisor.Session) []supervisor.Picture {
	all := allPictures(session)
	return all[max(0, len(all)-picturesShown):]
}

func pictureNames(session *supervisor.Session) []string {
	names := []string{}
	for _, picture := range latestPictures(session) {
		names = append(names, filepath.Base(picture.Path))
	}
	return names
}

func (s *Server) servePicture(w http.ResponseWriter, r *http.Request) {
	session, err := s.sup.Find("", r.PathValue("id"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	name, pictures := r.PathValue("name"), allPictures(session)
	i := slices.IndexFunc(pictures, func(p supervisor.Picture) bool { return filepath.Base(p.Path) == name })
	data, err := session.ReadPicture(name)
	if i < 0 || err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", pictures[i].MediaType)
	_, _ = w.Write(data) // A browser that has gone needs no picture.
}
