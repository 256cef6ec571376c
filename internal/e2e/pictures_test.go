package e2e

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"path/filepath"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// inks are the colours in which the tests draw.
var inks = map[string]color.RGBA{
	"red": {0xff, 0, 0, 0xff}, "green": {0, 0xff, 0, 0xff}, "blue": {0, 0, 0xff, 0xff},
	"cyan": {0, 0xff, 0xff, 0xff}, "magenta": {0xff, 0, 0xff, 0xff}, "yellow": {0xff, 0xff, 0, 0xff},
}

// paint writes a PNG file of one ink in the workspace, and returns its path.
func (p *paddock) paint(name, ink string, width, height int) string {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(picture, picture.Rect, image.NewUniform(inks[ink]), image.Point{}, draw.Src)
	var data bytes.Buffer
	if err := png.Encode(&data, picture); err != nil {
		p.t.Fatal(err)
	}
	return filepath.ToSlash(p.write(name, data.String()))
}

// shows checks that the reply has a picture for each ink, within the limits, and that the ink
// covers at least a twentieth of it.
func (r reply) shows(wanted ...string) reply {
	r.t.Helper()
	if r.is(""); len(r.images) != len(wanted) {
		r.fail("want the pictures %q, got %d", wanted, len(r.images))
	}
	for i, block := range r.images {
		picture, format, err := image.Decode(bytes.NewReader(block.Data))
		if err != nil || block.MIMEType != "image/"+format {
			r.fail("picture %d is a %s that decodes as %q: %v", i, block.MIMEType, format, err)
		}
		size, inked := picture.Bounds().Size(), 0
		if max(size.X, size.Y) > 1568 || base64.StdEncoding.EncodedLen(len(block.Data)) > 1_000_000 {
			r.fail("picture %d has %v pixels and %d bytes", i, size, len(block.Data))
		}
		for at := range size.X * size.Y {
			if color.RGBAModel.Convert(picture.At(at%size.X, at/size.X)) == inks[wanted[i]] {
				inked++
			}
		}
		if inked < size.X*size.Y/20 {
			r.fail("picture %d has %d %s pixels of %v", i, inked, wanted[i], size)
		}
	}
	return r
}

func TestAValuesPictureReachesTheClient(t *testing.T) {
	testkit.Need(t, "python3")
	p := newPaddock(t)
	p.paint("red.png", "red", 40, 30)
	const code = "import pathlib\nclass Swatch:\n    def _repr_png_(self): return pathlib.Path('red.png').read_bytes()\nSwatch()"
	for _, a := range []*agent{p.agent(), p.serveHTTP().agent()} {
		a.eval("python", code).is("exit=0").shows("red")
		a.eval("python", "6 * 7").prints("42").shows()
	}
}
