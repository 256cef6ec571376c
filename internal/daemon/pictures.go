package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/picture"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/supervisor"
)

// foundPictures are those of one session in a reply, oldest first. None is read until the
// whole reply is known, because only its last few are sent.
type foundPictures struct {
	*handle
	// shown have their lines in the reply, and omitted in the output that it shortens.
	shown, omitted []supervisor.Picture
}

// findPictures notes the pictures of a reply's content, if the client wants them, and warns
// of those that the log no longer has.
func (h *handle) findPictures(status *api.Status, body content) {
	if !h.out.wantsPictures {
		return
	}
	if lost := h.session.LostPicturesIn(body.Text); lost > 0 {
		addWarning(status, pictureCount(lost)+" no longer on disk")
	}
	found := foundPictures{handle: h}
	switch {
	case body.cursor != "":
		found.shown = h.session.PicturesIn(strings.ReplaceAll(body.Text, "\n", "")) // A screen wraps long lines.
	case body.searched != nil:
		found.shown, found.omitted = reading.PicturesOf(h.session, body.searched, body.Text)
		if !body.isSummary {
			found.omitted = nil // The caller has asked for other lines.
		}
	default:
		found.shown, found.omitted = reading.PicturesOf(h.session, body.read, body.Text)
	}
	if len(found.shown)+len(found.omitted) > 0 {
		h.out.pictures = append(h.out.pictures, found)
	}
}

// withPictures gives an operation's result the last pictures that its text names.
func (r *responder) withPictures(result any, err error) (any, error) {
	reply, ok := result.(api.Reply)
	if err != nil || !ok || (len(r.pictures) == 0 && len(reply.Blocks) == 0) {
		return result, err
	}
	room := api.MaxPictures
	for i := range slices.Backward(reply.Blocks) {
		room -= r.attachPictures(&reply.Blocks[i], room)
	}
	if len(reply.Blocks) == 0 {
		r.attachPictures(&reply, room)
	}
	return reply, nil
}

// attachPictures leaves one session's reply with at most room pictures, and returns how many.
func (r *responder) attachPictures(reply *api.Reply, room int) int {
	if i := slices.IndexFunc(r.pictures, func(f foundPictures) bool { return f.session.ID() == reply.ID }); i >= 0 {
		r.pictures[i].attach(reply, room)
	} else if extra := len(reply.Pictures) - room; extra > 0 { // Another daemon has attached these.
		addHint(&reply.Status, morePicturesHint(extra, reply.Pictures[0].Line))
		reply.Pictures = reply.Pictures[extra:]
	}
	return len(reply.Pictures)
}

func (f foundPictures) attach(reply *api.Reply, room int) {
	extra := max(0, len(f.shown)-room)
	for _, stored := range f.shown[extra:] {
		loaded, err := f.load(stored)
		if err != nil {
			addWarning(&reply.Status, fmt.Sprintf("%s is not attached: %v", filepath.Base(stored.Path), err))
		} else {
			reply.Pictures = append(reply.Pictures, loaded)
		}
	}
	if left := slices.Concat(f.shown[:extra], f.omitted); len(left) > 0 {
		first := slices.MinFunc(left, func(a, b supervisor.Picture) int { return cmp.Compare(a.Offset, b.Offset) })
		addHint(&reply.Status, morePicturesHint(len(left), reading.PictureLine(f.log, first)))
	}
}

func (f foundPictures) load(stored supervisor.Picture) (api.Picture, error) {
	data, err := f.session.ReadPicture(filepath.Base(stored.Path))
	if errors.Is(err, fs.ErrNotExist) {
		return api.Picture{}, errors.New("it is no longer on disk")
	}
	if err != nil {
		return api.Picture{}, err
	}
	data, mediaType, err := picture.Fit(f.ctx, data)
	return api.Picture{Line: reading.PictureLine(f.log, stored), MediaType: mediaType, Data: data}, err
}

// morePicturesHint names the read that gets pictures which a reply lacks, from the first one's line on.
func morePicturesHint(count int, line int64) string {
	way := fmt.Sprintf("read with grep=^.image: from=%d lines=%d", line, min(count, api.MaxPictures))
	if count > api.MaxPictures {
		way += ", and so on"
	}
	return pictureCount(count) + " not attached: " + way
}

// pictureCount begins a sentence about so many pictures.
func pictureCount(count int) string {
	if count == 1 {
		return "1 picture is"
	}
	return fmt.Sprintf("%d pictures are", count)
}
