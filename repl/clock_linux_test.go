package repl

import "time"

// StopClock keeps time from passing for the conversation with the present process. After
// it, a prompt whose end the hook fails to tell never counts as drawn, so no eval can follow.
func (r *REPL) StopClock() {
	p := r.current()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	p.timer = time.AfterFunc(0, func() {})
}
