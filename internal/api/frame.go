package api

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
)

// A FrameKind says what a frame holds.
type FrameKind byte

// The frames. Those that are not raw bytes are JSON.
const (
	FrameRequest FrameKind = 'Q'
	FrameInput   FrameKind = 'i' // raw
	FrameEOF     FrameKind = 'z' // empty
	FrameSize    FrameKind = 's' // a Size

	FrameStarted FrameKind = 'S' // raw: the session's id
	FrameStdout  FrameKind = '1' // raw
	FrameStderr  FrameKind = '2' // raw
	FrameRepaint FrameKind = 'P' // raw: output for a terminal that has been reset
	FrameReply   FrameKind = 'R'
	FrameError   FrameKind = 'E' // an Error

	// These come only if the RunRequest asks for them.
	FrameSendFiles FrameKind = 'F' // raw: the folder in config.Home.Run where platform.ReceiveFiles listens
	FrameSuspended FrameKind = 'Z' // empty: the command has been suspended
)

// A Size is the size of a terminal, in characters.
type Size struct{ Cols, Rows int }

// maxFrame has room for MaxInput with every byte escaped.
const maxFrame = 7 * MaxInput

// AppendFrame appends a kind, a length and the data.
func AppendFrame(buffer []byte, kind FrameKind, data []byte) []byte {
	return append(binary.BigEndian.AppendUint32(append(buffer, byte(kind)), uint32(len(data))), data...)
}

// JSONFrame is a frame that holds v, which must be plain data.
func JSONFrame(kind FrameKind, v any) []byte {
	data, _ := json.Marshal(v)
	return AppendFrame(nil, kind, data)
}

// ReadFrame returns the next frame. The error is io.EOF only between frames.
func ReadFrame(r io.Reader) (FrameKind, []byte, error) {
	var head [5]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(head[1:])
	if size > maxFrame {
		return 0, nil, fmt.Errorf("a message of %d bytes is over the limit", size)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(r, data); err != nil {
		return 0, nil, fmt.Errorf("a message was cut short: %w", io.ErrUnexpectedEOF)
	}
	return FrameKind(head[0]), data, nil
}
