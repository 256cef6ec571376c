package api

// PicturesHeader asks for a Reply's Pictures. It is a preference, and so needs no feature: a
// daemon that does not know it has stored none.
const PicturesHeader = "Paddock-Pictures"

// MaxPictures is the most Pictures in a reply and its Blocks together.
const MaxPictures = 4

// A Picture is what a line of a Reply's Output stands for, scaled to fit a reply.
type Picture struct {
	// Line is that line's number in the log.
	Line      int64  `json:"line"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}
