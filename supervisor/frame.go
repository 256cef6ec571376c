package supervisor

import (
	"context"
	"io"
)

// A Frame is the next thing for a viewer to show.
type Frame struct {
	// Data is for a terminal of Cols by Rows. If Repaint is set, the viewer
	// resets its terminal first. What comes from pipes suits any size.
	Data       []byte
	Repaint    bool
	Cols, Rows int
	// Position is what the viewer has seen, this frame included.
	Position int64
}

// nextFrame waits for the frame that follows last, and returns io.EOF when the session
// has ended and none does. After the zero Frame, or one that is too far behind,
// comes a repaint. To resume, Position alone is enough. Terminal queries have
// been answered, and are left out.
func (s *Session) nextFrame(ctx context.Context, last Frame, anySize, redraws bool) (Frame, error) {
	for {
		printed, changed, live := s.Printed(), s.Changed(), s.Live() || s.output.screenIsHeld()
		ended := s.endedPosition()
		if !live && last.Position == ended && last.Cols != 0 && s.output.screen.Load() == nil {
			return last, io.EOF // The viewer has had the one repaint that there is.
		}
		screen, err := s.borrowScreen()
		if err != nil {
			return last, err
		}
		var frame Frame
		frame.Cols, frame.Rows = screen.Size()
		since := screen.Since
		if anySize || !screen.onTerminal {
			since = screen.SinceAnySize
		} else if redraws {
			since = screen.SinceWithResizes
		}
		frame.Data, frame.Position, frame.Repaint = since(last.Position - screen.base)
		frame.Position += screen.base
		if frame.Repaint {
			s.returnScreen(screen)
			if s.output.screen.Load() == nil {
				frame.Position = ended
			}
		}
		if len(frame.Data) > 0 || frame.Repaint || frame.Cols != last.Cols || frame.Rows != last.Rows {
			return frame, nil
		}
		if !live {
			return frame, io.EOF
		}
		select {
		case <-printed:
		case <-changed:
		case <-ctx.Done():
			return frame, ctx.Err()
		}
	}
}

// endedPosition is where a viewer stands that has seen an ended session whose screen is not
// kept. It is below any screen's positions, and moves on if the session runs again, however briefly.
func (s *Session) endedPosition() int64 {
	if newest := s.history.newest(); newest != nil {
		return int64(newest.Info().Number) + 2
	}
	return 1
}
