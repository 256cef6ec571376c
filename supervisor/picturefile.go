package supervisor

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/paddock/paddock/platform"
)

// A picture with more bytes or more pixels than this is not kept.
const (
	MaxPictureBytes  = 32 << 20
	MaxPicturePixels = 32 << 20
)

type pictureFormat struct {
	name, mediaType, magic string
	decodeConfig           func(io.Reader) (image.Config, error)
	decode                 func(io.Reader) (image.Image, error)
	isWhole                func([]byte) bool
}

const pngMagic = "\x89PNG\r\n\x1a\n"

// pictureFormats are named here, because package image would also take any format that
// the program around this library has registered.
var pictureFormats = []pictureFormat{
	{"PNG", "image/png", pngMagic, png.DecodeConfig, png.Decode, isWholePNG},
	{"JPEG", "image/jpeg", "\xff\xd8", jpeg.DecodeConfig, jpeg.Decode, isWholeJPEG},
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

// decodingTime is how long one command's pictures are decoded for. A loop can announce
// pictures far faster than that, and its end, even at a timeout, waits behind them all.
const decodingTime = 500 * time.Millisecond

// A pictureChecker keeps bad pictures out. It decodes each one, since a header says nothing
// of what follows it. Once a command has used up its decodingTime, it looks only at the headers
// and the framing, which costs no more than writing the file did.
type pictureChecker struct {
	mu      sync.Mutex
	command *Command
	spent   time.Duration
}

// check returns the media type of data, which has come during or after command.
func (c *pictureChecker) check(data []byte, command *Command) (mediaType string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if command != c.command {
		c.command, c.spent = command, 0
	}
	start := time.Now()
	mediaType, err = checkPicture(data, c.spent < decodingTime)
	c.spent += time.Since(start)
	return mediaType, err
}

func checkPicture(data []byte, decode bool) (mediaType string, err error) {
	if len(data) == 0 {
		return "", errors.New("it is empty")
	}
	i := slices.IndexFunc(pictureFormats, func(f pictureFormat) bool { return bytes.HasPrefix(data, []byte(f.magic)) })
	if i < 0 {
		return "", errors.New("it is neither PNG nor JPEG")
	}
	format := pictureFormats[i]
	size, err := format.decodeConfig(bytes.NewReader(data))
	pixels := int64(size.Width) * int64(size.Height)
	switch {
	case err != nil:
	case pixels > MaxPicturePixels:
		return "", fmt.Errorf("it has %dx%d pixels, and the limit is %d in all", size.Width, size.Height, MaxPicturePixels)
	case pixels == 0:
		err = errors.New("it has no pixels")
	case !format.isWhole(data):
		err = errors.New("it is cut short or damaged")
	case decode:
		_, err = format.decode(bytes.NewReader(data))
	}
	if err != nil {
		return "", fmt.Errorf("it is a corrupt %s: %w", format.name, err)
	}
	return format.mediaType, nil
}

// isWholePNG reports whether every chunk has the right checksum, up to the one that ends a PNG.
func isWholePNG(data []byte) bool {
	const field = 4 // A chunk's length, type and checksum each have this many bytes.
	for rest := data[len(pngMagic):]; len(rest) >= 3*field; {
		length := int64(binary.BigEndian.Uint32(rest))
		if length > int64(len(rest)-3*field) {
			return false
		}
		chunk, checksum := rest[field:2*field+length], rest[2*field+length:]
		if crc32.ChecksumIEEE(chunk) != binary.BigEndian.Uint32(checksum) {
			return false
		}
		if string(chunk[:field]) == "IEND" {
			return true
		}
		rest = checksum[field:]
	}
	return false
}

// isWholeJPEG reports whether the marker that ends a JPEG follows the one that starts a scan.
func isWholeJPEG(data []byte) bool {
	_, scans, _ := bytes.Cut(data, []byte("\xff\xda"))
	return bytes.Contains(scans, []byte("\xff\xd9"))
}
