package mcptool

import (
	"context"
	"sync"
	"time"
)

// MinPatience is the least that a call waits for the one ahead of it.
const MinPatience = time.Second

// A Recipient is the arguments that say which session a call is for.
type Recipient struct{ ID, Session, SessionID, Preset, Host string }

// An Order keeps the sequence in which calls arrived, which their goroutines would
// lose: clients send several at once, and mean them to run in turn.
type Order struct {
	defaultSession string
	oneQueue       bool

	mu sync.Mutex
	// last has a channel for each queue, which closes when its last call has replied.
	last map[queue]chan struct{}
}

// NewOrder returns an Order for one client's calls of these tools.
func (s Set) NewOrder() *Order {
	return &Order{defaultSession: s.DefaultSession, oneQueue: s.OneQueue, last: map[queue]chan struct{}{}}
}

// A queue is the calls of one scope for one session. Only SameTool has a tool.
type queue struct {
	scope Scope
	tool  string
	Recipient
}

// A Scope is which of a session's earlier calls one waits for. As a context's key,
// it has a channel that closes when they have replied.
type Scope uint8

// The scopes.
const (
	SameTool Scope = iota
	AnyTool
	// Unadmitted is like AnyTool, but a call also leaves it by Admit.
	Unadmitted
)

// admitKey is the context's key for the function that Admit calls.
type admitKey struct{}

// Admit lets the calls that wait in the scope Unadmitted go on before this one has replied.
// It is for a call that has taken its place in a queue of its toolset's own.
func Admit(ctx context.Context) {
	if admit, ok := ctx.Value(admitKey{}).(func()); ok {
		go admit() // It may have to wait for the calls ahead.
	}
}

// Join puts a call behind the earlier ones for its session. The transport gives the
// context to the tool, and calls leave once it has sent the reply.
func (o *Order) Join(ctx context.Context, tool string, to Recipient) (_ context.Context, leave func()) {
	if o.oneQueue {
		to = Recipient{}
	}
	if to.Session != "" {
		to.Preset = ""
	}
	if to.SessionID == o.defaultSession {
		to.SessionID = ""
	}
	ctx, leaveTool := o.enter(ctx, queue{SameTool, tool, to})
	ctx, leaveAll := o.enter(ctx, queue{AnyTool, "", to})
	ctx, admit := o.enter(ctx, queue{Unadmitted, "", to})
	admit = sync.OnceFunc(admit)
	return context.WithValue(ctx, admitKey{}, admit), func() {
		admit()
		leaveTool()
		leaveAll()
	}
}

func (o *Order) enter(ctx context.Context, key queue) (_ context.Context, leave func()) {
	done := make(chan struct{})
	o.mu.Lock()
	defer o.mu.Unlock()
	ahead := o.last[key]
	o.last[key] = done
	return context.WithValue(ctx, key.scope, ahead), func() {
		if ahead != nil {
			<-ahead // A call that gives up must not let those behind it overtake.
		}
		close(done)
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.last[key] == done {
			delete(o.last, key)
		}
	}
}

// InOrder makes a tool wait for the calls ahead, for at most patience. A tool that
// may be what those calls are waiting for must have MinPatience.
func InOrder(among Scope, patience time.Duration, call Call) Call {
	return func(ctx context.Context, a Arguments) (string, error) {
		among.Await(ctx, patience)
		if err := ctx.Err(); err != nil {
			return "", err
		}
		return call(ctx, a)
	}
}

// Await reports whether the calls ahead have replied within patience. No calls are
// ahead on a transport that keeps no Order.
func (among Scope) Await(ctx context.Context, patience time.Duration) bool {
	ahead, _ := ctx.Value(among).(chan struct{})
	if ahead == nil {
		return true
	}
	select {
	case <-ahead:
		return true
	case <-ctx.Done():
	case <-time.After(patience):
	}
	return false
}
