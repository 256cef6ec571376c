// Package picture makes a PNG or JPEG picture small enough for a reply.
package picture

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"

	"github.com/paddock/paddock/supervisor"
)

const (
	// MaxSide is the most pixels on a side of a fitted picture.
	MaxSide = 1568
	// MaxBytes is the size that takes a million characters as base64.
	MaxBytes = 750_000
	// maxPixels and maxSourceSide bound the memory for decoding and scaling, which a small
	// file could otherwise make as large as it liked.
	maxPixels     = supervisor.MaxPicturePixels
	maxSourceSide = 1 << 16
	jpegQuality   = 85
)

// decoding has a value while a large picture is in memory, so that calls at the same time
// do not multiply that memory.
var decoding = make(chan struct{}, 1)

// Fit returns a picture within MaxSide and MaxBytes, and its media type. One that fits comes
// back as it is. All of it is decoded even then, because a client may refuse a whole reply
// for one damaged picture.
func Fit(ctx context.Context, data []byte) (fitted []byte, mediaType string, err error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, "", fmt.Errorf("it is damaged (%w)", err)
	}
	side := max(size.Width, size.Height)
	if side > maxSourceSide || size.Width*size.Height > maxPixels || min(size.Width, size.Height) == 0 {
		return nil, "", fmt.Errorf("it has %dx%d pixels, which no reply can carry", size.Width, size.Height)
	}
	if side > MaxSide {
		select {
		case decoding <- struct{}{}:
			defer func() { <-decoding }()
		case <-ctx.Done():
			return nil, "", ctx.Err()
		}
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, "", fmt.Errorf("it is damaged (%w)", err)
	}
	if side <= MaxSide && len(data) <= MaxBytes {
		return data, "image/" + format, nil
	}
	return encode(shrink(decoded, MaxSide), format == "png")
}

// encode gives up as little as it must to stay within MaxBytes: first the exactness and the
// transparency of a PNG, and then pixels.
func encode(picture image.Image, asPNG bool) (data []byte, mediaType string, err error) {
	var out bytes.Buffer
	if asPNG {
		if err := png.Encode(&out, picture); err != nil || out.Len() <= MaxBytes {
			return out.Bytes(), "image/png", err
		}
	}
	picture = flatten(picture)
	for side := longerSide(picture); ; side = side * 3 / 4 {
		out.Reset()
		if err := jpeg.Encode(&out, shrink(picture, side), &jpeg.Options{Quality: jpegQuality}); err != nil || out.Len() <= MaxBytes {
			return out.Bytes(), "image/jpeg", err
		}
	}
}
