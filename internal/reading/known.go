package reading

import "github.com/paddock/paddock/supervisor"

// KnowsEnd reports whether a reply about the session has told the client how a command ended.
func (c *Cursor) KnowsEnd(command *supervisor.Command) bool { return c.snapshot().reported == command }
