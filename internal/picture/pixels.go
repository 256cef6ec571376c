package picture

import (
	"image"
	"image/color"

	"golang.org/x/image/draw"
)

// bandPixels is the breadth of the bands in which a picture is scaled.
const bandPixels = 128

func longerSide(picture image.Image) int { return max(picture.Bounds().Dx(), picture.Bounds().Dy()) }

// shrink scales a picture whose origin is 0,0 down to at most side pixels each way.
//
// The scaler holds 32 bytes for each pixel of its work. So it is given bands, in one direction
// at a time, which leaves no seams.
func shrink(picture image.Image, side int) image.Image {
	from, longer := picture.Bounds().Size(), longerSide(picture)
	if longer <= side {
		return picture
	}
	to := image.Pt(max(1, from.X*side/longer), max(1, from.Y*side/longer))
	narrowed := image.NewRGBA(image.Rect(0, 0, to.X, from.Y))
	for top := 0; top < from.Y; top += bandPixels {
		bottom := min(top+bandPixels, from.Y)
		draw.CatmullRom.Scale(narrowed, image.Rect(0, top, to.X, bottom), picture, image.Rect(0, top, from.X, bottom), draw.Src, nil)
	}
	shrunk := image.NewRGBA(image.Rectangle{Max: to})
	for left := 0; left < to.X; left += bandPixels {
		right := min(left+bandPixels, to.X)
		draw.CatmullRom.Scale(shrunk, image.Rect(left, 0, right, to.Y), narrowed, image.Rect(left, 0, right, from.Y), draw.Src, nil)
	}
	return shrunk
}

// flatten puts a picture on a backdrop, because JPEG would make what is transparent black.
func flatten(picture image.Image) image.Image {
	flat := image.NewRGBA(picture.Bounds())
	draw.Draw(flat, flat.Rect, image.NewUniform(backdrop(picture)), image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, picture, image.Point{}, draw.Over)
	return flat
}

// backdrop is white, or black if what borders on the transparent parts is nearly white, as
// the labels of a plot in a dark theme are.
func backdrop(picture image.Image) color.Color {
	var light, others int
	size := picture.Bounds().Size()
	for y := range size.Y {
		wasClear := false
		for x := range size.X {
			r, g, b, alpha := picture.At(x, y).RGBA()
			isClear := alpha < 0x8000
			switch {
			case isClear || !wasClear:
			case min(r, g, b) > alpha*3/4:
				light++
			default:
				others++
			}
			wasClear = isClear
		}
	}
	if light > others {
		return color.Black
	}
	return color.White
}
