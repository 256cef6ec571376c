package supervisor

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"
)

func samplePictures(t testing.TB) (asPNG, asJPEG []byte) {
	var p, j bytes.Buffer
	blank := image.NewGray(image.Rect(0, 0, 40, 30))
	if err := errors.Join(png.Encode(&p, blank), jpeg.Encode(&j, blank, nil)); err != nil {
		t.Fatal(err)
	}
	return p.Bytes(), j.Bytes()
}

// claimingSize returns a PNG whose header gives another size, with the right checksum.
func claimingSize(data []byte, width, height uint32) []byte {
	data = bytes.Clone(data)
	binary.BigEndian.PutUint32(data[16:], width)
	binary.BigEndian.PutUint32(data[20:], height)
	binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
	return data
}

func TestPictureCutAnywhereIsRefused(t *testing.T) {
	asPNG, asJPEG := samplePictures(t)
	for want, data := range map[string][]byte{"image/png": asPNG, "image/jpeg": asJPEG} {
		for _, decode := range []bool{true, false} {
			if got, err := checkPicture(data, decode); got != want {
				t.Errorf("a whole %s is %q: %v", want, got, err)
			}
			for n := range len(data) {
				if _, err := checkPicture(data[:n], decode); err == nil {
					t.Errorf("%d of the %d bytes of %s pass, with decode %v", n, len(data), want, decode)
				}
			}
		}
	}
}

func TestPictureWithALyingHeaderIsRefused(t *testing.T) {
	data, _ := samplePictures(t)
	for reason, lie := range map[string][]byte{
		"not enough pixel data": claimingSize(data, 400, 300),
		"too much pixel data":   claimingSize(data, 40, 3),
		"60000x60000 pixels":    claimingSize(data, 60000, 60000),
	} {
		if _, err := checkPicture(lie, true); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("want %q, got %v", reason, err)
		}
	}
}

func TestPictureDecodingIsBoundedForEachCommand(t *testing.T) {
	data, _ := samplePictures(t)
	lie, flooding := claimingSize(data, 400, 300), &Command{}
	checker := pictureChecker{command: flooding, spent: decodingTime}
	if _, err := checker.check(lie, flooding); err != nil {
		t.Errorf("it was decoded after the time was up: %v", err)
	}
	if _, err := checker.check(lie, &Command{}); err == nil {
		t.Error("the next command's picture was not decoded")
	}
}
