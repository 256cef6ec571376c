package conceal

import (
	"bytes"
	"strings"
)

// Typing is keys that are about to be typed on a terminal that may echo them.
type Typing struct {
	Keys []byte
	// Secret means that all of the keys are secret, however few they are. Otherwise
	// only the secrets of the Set among them are.
	Secret bool
	// Prompt is the text on the cursor's row.
	Prompt string
	// FullScreen means that the program is on the alternate screen.
	FullScreen bool
}

// ExpectEcho conceals the next echo of what is secret in some keys, and what a line
// editor paints after that until the line has ended. The Filter must be told of
// all keys, and its Set must have been given a secret.
func (f *Filter) ExpectEcho(typing Typing) {
	r, secret := &f.repaint, typing.Keys
	if !typing.Secret {
		secret = f.set.secretParts(typing.Keys)
	}
	hasSecret := typing.Secret || len(bytes.Trim(secret, LineEnds)) > 0
	switch {
	case r.suspended && hasSecret:
		r.suspended, r.echo = false, f.at+1
		r.beginRun(r.echo)
	case r.suspended:
		r.end()
	}
	if r.echo == 0 && len(f.echo.expected) == 0 {
		if !hasSecret {
			return
		}
		*r = repaint{fullScreen: typing.FullScreen}
		r.addToLine([]byte(typing.Prompt))
	}
	r.addToLine([]byte(strings.ReplaceAll(withoutSequences(string(typing.Keys)), ctrlC, "^C")))
	f.echo.expect(secret)
	f.editedEcho.expectEdited(secret)
}

// secretParts returns each line of keys from its first secret to its last, with its end.
func (s *Set) secretParts(keys []byte) (parts []byte) {
	for len(keys) > 0 {
		end := bytes.IndexAny(keys, LineEnds)
		if end < 0 {
			end = len(keys)
		}
		line := string(keys[:end])
		if concealed := s.Replace(line); concealed != line {
			before := strings.Index(concealed, Marker)
			after := len(concealed) - strings.LastIndex(concealed, Marker) - len(Marker)
			part := line[min(before, len(line)):]
			parts = append(parts, part[:max(0, len(part)-after)]...)
		}
		next := min(end+1, len(keys))
		parts, keys = append(parts, keys[end:next]...), keys[next:]
	}
	return parts
}
