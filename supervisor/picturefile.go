package supervisor

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"

	"github.com/paddock/paddock/platform"
)

// A picture with more bytes or more pixels than this is not kept.
const (
	MaxPictureBytes  = 32 << 20
	MaxPicturePixels = 32 << 20
)

// pictureFormats are named here, because package image would also take any format that
// the program around this library has registered.
var pictureFormats = []struct {
	name, mediaType, magic string
	decodeConfig           func(io.Reader) (image.Config, error)
	decode                 func(io.Reader) (image.Image, error)
}{
	{"PNG", "image/png", "\x89PNG", png.DecodeConfig, png.Decode},
	{"JPEG", "image/jpeg", "\xff\xd8", jpeg.DecodeConfig, jpeg.Decode},
}

func readPictureFile(folder *platform.Folder, name string) ([]byte, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxPictureBytes {
		return nil, fmt.Errorf("it has %d bytes, and the limit is %d MB", info.Size(), MaxPictureBytes>>20)
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// checkPicture decodes all of data, since a header says nothing of what follows it.
func checkPicture(data []byte) (mediaType string, err error) {
	if len(data) == 0 {
		return "", errors.New("it is empty")
	}
	for _, format := range pictureFormats {
		if !bytes.HasPrefix(data, []byte(format.magic)) {
			continue
		}
		size, err := format.decodeConfig(bytes.NewReader(data))
		if err == nil && int64(size.Width)*int64(size.Height) > MaxPicturePixels {
			return "", fmt.Errorf("it has %dx%d pixels, and the limit is %d in all", size.Width, size.Height, MaxPicturePixels)
		}
		if err == nil && size.Width*size.Height == 0 {
			return "", errors.New("it has no pixels")
		}
		if err == nil {
			_, err = format.decode(bytes.NewReader(data))
		}
		if err != nil {
			return "", fmt.Errorf("it is a corrupt %s: %w", format.name, err)
		}
		return format.mediaType, nil
	}
	return "", errors.New("it is neither PNG nor JPEG")
}
