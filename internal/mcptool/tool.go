// Package mcptool is how a set of MCP tools is declared, apart from any transport:
// the tools, their arguments (arguments.go), the order of their calls (order.go), and
// the resources and prompts that go with them (resource.go). Package mcpserver serves a Set.
package mcptool

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// A Set is the tools that one client sees.
type Set struct {
	// Instructions tell the model how the tools go together.
	Instructions string
	Tools        []Tool
	// Resources and Prompts are advertised only by a set that has some.
	Resources []Resource
	Prompts   []Prompt
	// DefaultSession is the sessionId that a call means if it gives none.
	DefaultSession string
	// OneQueue puts all calls in one queue, whatever session they name. That is for a set in
	// which one call can decide what session another means.
	OneQueue bool
	// News, if set, returns what the client should hear in whichever reply comes next, once.
	News func() string
	// Close, if set, is called when the client has gone. It undoes what the tools did
	// outside their sessions.
	Close func()
}

// A Call carries out a tool and returns its reply's text. An error means that the call
// could not be carried out.
type Call = func(context.Context, Arguments) (string, error)

// An ImageCall is a Call whose reply may have images after its text.
type ImageCall = func(context.Context, Arguments) (string, []Image, error)

// An Image is an encoded picture, with a type such as "image/png".
type Image struct {
	MediaType string
	Data      []byte
}

// A Tool is one tool's declaration and its work.
type Tool struct {
	Name, Description string
	Params            []Param
	// IgnoresUnknown takes a call with arguments that Params lacks. Arguments.Ignored names them.
	IgnoresUnknown bool
	// Title names the tool for people.
	Title string
	// Effect is what a call may do to the machine.
	Effect Effect
	// A tool has either a Call or an ImageCall.
	Call      Call
	ImageCall ImageCall
	// Refusal, if set, words an error, given the arguments if they passed their
	// check, and how long the call took.
	Refusal func(error, Arguments, time.Duration) string
}

// CarryOut makes whichever call the tool has.
func (t Tool) CarryOut(ctx context.Context, args Arguments) (text string, images []Image, err error) {
	if t.ImageCall != nil {
		return t.ImageCall(ctx, args)
	}
	text, err = t.Call(ctx, args)
	return text, nil, err
}

// An Effect is what a tool tells clients of its calls, so that they know when to ask a person.
type Effect uint8

// The effects.
const (
	// Undeclared says nothing, which clients must take for Destructive.
	Undeclared Effect = iota
	// ReadOnly changes nothing.
	ReadOnly
	// Destructive may end or overwrite things, and does so anew with each call.
	Destructive
	// Idempotent is Destructive, except that a call which is repeated does nothing more.
	Idempotent
)

// FirstLines bounds a list of sessions. It keeps the whole lines that fit in budget
// bytes, and counts the rest.
func FirstLines(text string, budget int) string {
	if len(text) <= budget {
		return text
	}
	const noteBytes = 80
	kept := text[:strings.LastIndexByte(text[:max(0, budget-noteBytes)], '\n')+1]
	return fmt.Sprintf("%s[… %d more lines; paddock ls and paddock info show them all]\n", kept, strings.Count(text[len(kept):], "\n"))
}
