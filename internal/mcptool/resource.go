package mcptool

import "context"

// A Resource is a text that a client can read by its URI.
type Resource struct {
	// URI may be a template with variables, such as "repl://sessions/{name}". It then
	// stands for every URI of that form, and is listed among the resource templates.
	URI               string
	Name, Description string
	// MediaType is a type such as "text/markdown".
	MediaType string
	// Read returns the text, given the decoded values of the URI's variables.
	Read func(ctx context.Context, variables map[string]string) (string, error)
}

// A Prompt is a message for the model, which a person picks in the client.
type Prompt struct {
	Name, Description string
	// Params are texts, so only their Name, Help and Required count.
	Params []Param
	// Text words the message. Each required argument is there and not empty.
	Text func(arguments map[string]string) string
}
