package supervisor

import (
	"slices"
	"sync"
)

// maxKeyboards bounds the named keyboards that a session keeps.
const maxKeyboards = 32

// A keyboard holds the state of the line that one person is typing. It outlasts a viewer
// whose connection breaks, so that the line's end is never taken for a whole line.
type keyboard struct {
	name string

	mu    sync.Mutex
	owner *Viewer // is the only one that may type, or nil after it has left
	// line is what has been typed on pipes since the last Enter, unless that is a password.
	line []byte
	// secretAt is where the password that is being typed on pipes was begun, or nil.
	secretAt *promptPlace
	// begunIn is the run whose terminal has got the start of the line, or nil.
	begunIn *Run
	// broken is why a part of the line was not sent, and hence why the rest must not be.
	broken error
}

func (k *keyboard) midLine() bool {
	return len(k.line) > 0 || k.secretAt != nil || k.begunIn != nil || k.broken != nil
}

// keyboards are a session's named ones, with the least recently taken first.
type keyboards struct {
	mu    sync.Mutex
	named []*keyboard
}

// take makes v the owner of the keyboard of that name, which it creates if need be.
func (all *keyboards) take(name string, v *Viewer) *keyboard {
	k := &keyboard{name: name, owner: v}
	if name == "" {
		return k
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if i := slices.IndexFunc(all.named, func(other *keyboard) bool { return other.name == name }); i >= 0 {
		k = all.named[i]
		all.named = slices.Delete(all.named, i, i+1)
		k.mu.Lock()
		k.owner = v
		k.mu.Unlock()
	}
	if len(all.named) == maxKeyboards {
		all.named = slices.Delete(all.named, 0, 1)
	}
	all.named = append(all.named, k)
	return k
}

// leave keeps the keyboard only if there is a line to go on with.
func (all *keyboards) leave(k *keyboard, v *Viewer) {
	all.mu.Lock()
	defer all.mu.Unlock()
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.owner != v {
		return
	}
	k.owner = nil
	if !k.midLine() {
		all.named = slices.DeleteFunc(all.named, func(other *keyboard) bool { return other == k })
	}
}
