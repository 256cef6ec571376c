package supervisor

import (
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/platform"
)

// A Picture is a PNG or JPEG file that a REPL has shown, and that is kept with its log. Its
// fields are the file's Path, its MediaType, its size in Bytes and the Offset of its line in
// the log. Its method Line returns that line, "[image: PATH]".
//
// Pictures count towards the log's cap, and the oldest are dropped as the oldest text is.
// Text that merely looks like such a line is no Picture.
type Picture = logstore.Picture

// Pictures returns the kept pictures whose lines start in span, oldest first. There are
// none if the log cannot be opened, for which Output gives the reason.
func (s *Session) Pictures(span Span) []Picture {
	log, err := s.Log()
	if err != nil || span.Stream == Stderr {
		return nil
	}
	return log.Pictures(span.From.Offset, span.To.Offset)
}

func (s *Session) allPictures() []Picture { return s.Pictures(Span{To: Pos{Offset: math.MaxInt64}}) }

// PicturesIn returns the session's kept pictures whose lines occur in text, oldest first.
func (s *Session) PicturesIn(text string) []Picture {
	return slices.DeleteFunc(s.allPictures(), func(p Picture) bool { return !strings.Contains(text, p.Line()) })
}

// LostPicturesIn counts the lines in text that stand for a picture of this session which is
// no longer kept.
func (s *Session) LostPicturesIn(text string) int {
	log, err := s.Log()
	if err != nil {
		return 0
	}
	return log.LostPicturesIn(text)
}

// Pictures returns the kept pictures that the command has shown so far, oldest first.
func (c *Command) Pictures() []Picture { return c.session.Pictures(c.Span()) }

// ReadPicture returns the contents of the kept picture whose Path has that last element.
// For any other name the error wraps fs.ErrNotExist. It reads nothing outside the session's
// folder, whatever a program has put in the file's place, and at most MaxPictureBytes.
func (s *Session) ReadPicture(name string) ([]byte, error) {
	if !slices.ContainsFunc(s.allPictures(), func(p Picture) bool { return filepath.Base(p.Path) == name }) {
		return nil, problem.Errorf("session %s keeps no picture %.80q: %w", problem.Session(s.id), name, fs.ErrNotExist)
	}
	folder, err := platform.OpenFolder(s.sup.options.Dir, s.id)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return readPictureFile(folder, name)
}

// ShowPicture takes over the file of that name in the DriverFolder: it keeps a copy with the
// log, and adds the picture's line to the log and the screen. It deletes the file even if that is
// no picture. It reads and writes files, so a Driver must hold no lock of its own.
//
// Deprecated: It exists only for package repl.
func (s *Session) ShowPicture(name string) error {
	folder, err := platform.OpenFolder(s.sup.options.Dir, s.id, DriverFolder)
	if err != nil {
		return err
	}
	defer folder.Close()
	data, err := readPictureFile(folder, name)
	_ = folder.Remove(name) // What stays goes with the DriverFolder.
	if err != nil {
		return err
	}
	mediaType, err := s.pictureChecker.check(data, s.history.newest())
	if err != nil {
		return err
	}
	return s.output.addPicture(data, mediaType)
}

// addPicture goes around the filters. The line is Paddock's own, so a secret that happens to
// be part of the path would be given away by the gap, and the path would be useless.
func (o *output) addPicture(data []byte, mediaType string) error {
	o.settle(false)
	picture, err := o.log.Load().AddPicture(data, mediaType)
	if err != nil {
		return err
	}
	if screen := o.screen.Load(); screen != nil && !screen.Modes().AltScreen {
		line := picture.Line() + "\r\n"
		if o.cursorRow() != "" {
			line = "\r\n" + line
		}
		o.writeScreen([]byte("\r" + line))
	}
	o.printed.fire()
	return nil
}
