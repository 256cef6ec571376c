package api

// OneTime is the Value that asks the action "url" for a link that works once.
const OneTime = "one-time"

// An AttachRequest shows a session on a person's terminal of this Size.
type AttachRequest struct {
	Target
	Size
	// ReadOnly takes no input, and leaves the session's size alone.
	ReadOnly bool `json:",omitempty"`
}
