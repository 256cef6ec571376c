package picture

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"
)

func asPNG(t *testing.T, picture image.Image) []byte {
	var out bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, picture); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// fit returns the fitted picture, which it checks against the limits and its media type.
func fit(t *testing.T, data []byte, wantType string) image.Image {
	t.Helper()
	fitted, mediaType, err := Fit(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	picture, format, err := image.Decode(bytes.NewReader(fitted))
	if err != nil || mediaType != wantType || mediaType != "image/"+format {
		t.Fatalf("want %s, got %s that decodes as %s: %v", wantType, mediaType, format, err)
	}
	if size := base64.StdEncoding.EncodedLen(len(fitted)); size > 1_000_000 || longerSide(picture) > 1568 {
		t.Fatalf("%d bytes, %v", size, picture.Bounds())
	}
	return picture
}

func grey(c color.Color) int { return int(color.GrayModel.Convert(c).(color.Gray).Y) }

func noise(width, height int) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix)
	for i := 3; i < len(picture.Pix); i += 4 {
		picture.Pix[i] = 0xff
	}
	return picture
}

func TestWhatFitsIsUntouched(t *testing.T) {
	t.Parallel()
	var photo bytes.Buffer
	if err := jpeg.Encode(&photo, noise(40, 30), nil); err != nil {
		t.Fatal(err)
	}
	for want, data := range map[string][]byte{"image/png": asPNG(t, noise(MaxSide, 2)), "image/jpeg": photo.Bytes()} {
		if fitted, mediaType, err := Fit(t.Context(), data); err != nil || mediaType != want || !bytes.Equal(fitted, data) {
			t.Errorf("%s: got %d of %d bytes as %s: %v", want, len(fitted), len(data), mediaType, err)
		}
	}
}

func TestScalingKeepsTheShape(t *testing.T) {
	t.Parallel()
	for from, want := range map[image.Point]image.Point{{1569, 1}: {1568, 1}, {20, 3136}: {10, 1568}, {30000, 2}: {1568, 1}} {
		if got := fit(t, asPNG(t, image.NewGray(image.Rectangle{Max: from})), "image/png").Bounds().Size(); got != want {
			t.Errorf("%v became %v", from, got)
		}
	}
}

func TestThinLinesAreBlendedWithoutSeams(t *testing.T) {
	t.Parallel()
	checks := image.NewGray(image.Rect(0, 0, 2*MaxSide, 3*bandPixels))
	for y := range checks.Rect.Dy() {
		for x := range checks.Rect.Dx() {
			checks.SetGray(x, y, color.Gray{Y: uint8((x + y) % 2 * 0xff)})
		}
	}
	shrunk := fit(t, asPNG(t, checks), "image/png")
	for y := 2; y < shrunk.Bounds().Dy()-2; y++ {
		for x := 2; x < MaxSide-2; x++ {
			if got := grey(shrunk.At(x, y)); got < 126 || got > 129 {
				t.Fatalf("%d at %d,%d", got, x, y)
			}
		}
	}
}

func TestAScaledPNGStaysTransparent(t *testing.T) {
	t.Parallel()
	if _, _, _, alpha := fit(t, asPNG(t, image.NewNRGBA(image.Rect(0, 0, 2000, 9))), "image/png").At(5, 5).RGBA(); alpha != 0 {
		t.Errorf("the alpha is %d", alpha)
	}
}

func TestInkShowsOnTheBackdropOfAJPEG(t *testing.T) {
	t.Parallel()
	for _, ink := range []color.Color{color.Black, color.White} {
		picture := noise(640, 600)
		draw.Draw(picture, image.Rect(0, 0, 640, 64), image.Transparent, image.Point{}, draw.Src)
		draw.Draw(picture, image.Rect(100, 16, 200, 48), image.NewUniform(ink), image.Point{}, draw.Src)
		flat := fit(t, asPNG(t, picture), "image/jpeg")
		if drawn, behind := grey(flat.At(150, 32)), grey(flat.At(400, 32)); max(drawn-behind, behind-drawn) < 240 {
			t.Errorf("ink %v is %d on %d", ink, drawn, behind)
		}
	}
}

func TestNoiseLosesPixelsUntilItFits(t *testing.T) {
	t.Parallel()
	if side := longerSide(fit(t, asPNG(t, noise(1100, 1100)), "image/jpeg")); side != 825 {
		t.Errorf("the side is %d", side)
	}
}

func TestBadPicturesAreRefused(t *testing.T) {
	t.Parallel()
	whole := asPNG(t, noise(50, 50))
	// This is the start of a JPEG file, up to its size of 60,000 pixels each way.
	vast := []byte("\xff\xd8\xff\xc0\x00\x0b\x08\xea\x60\xea\x60\x01\x01\x11\x00\xff\xda\x00\x08")
	for want, samples := range map[string][][]byte{"damaged": {nil, []byte("text"), whole[:len(whole)/2]}, "60000x60000 pixels": {vast}} {
		for _, data := range samples {
			if _, _, err := Fit(t.Context(), data); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.20q: want %q, got %v", data, want, err)
			}
		}
	}
}
