package api

import "strings"

// FeatureSeveral is the feature of Several.
const FeatureSeveral = "several"

// AllServices is the id that means the workspace's services.
const AllServices = "*"

// Several names the sessions of a request in place of its Target, whose ID is then empty.
// The reply has Blocks. Its own status is that of the session that ended the wait, and
// otherwise only a State: Running if any of the sessions is live, or else Done.
type Several struct {
	// Host is the machine that has the sessions. The client acts on it, and does not send it.
	Host string `json:"-"`
	// IDs are ids or names. One that no session has may be a list with commas, or AllServices.
	IDs []string `json:",omitempty" feature:"several"`
	// Services is AllServices, even if a session has that name.
	Services bool `json:",omitempty" feature:"several"`
	// Unshared gives each block the room of a whole reply, so that none is left out.
	Unshared bool `json:",omitempty" feature:"several"`
	// ReplyBytes, if positive, is the room that the blocks share in place of reply_bytes.
	ReplyBytes int `json:",omitempty" feature:"several"`
}

// NamesAny reports whether the request is about several sessions, and not about its Target.
func (s Several) NamesAny() bool { return len(s.IDs) > 0 || s.Services }

// MayBeSeveral reports whether an id that no session has would mean several.
func MayBeSeveral(id string) bool {
	return strings.Contains(id, ",") || id == AllServices || strings.HasSuffix(id, ":"+AllServices)
}

// FrameLines holds Lines. It takes the place of FrameStdout in the logs of Several.
const FrameLines FrameKind = 'L'

// Lines are a part of one session's log. Each session is first announced by Lines without
// Text.
type Lines struct {
	// ID has the host before it, and Name has not.
	ID   string
	Name string `json:",omitempty"`
	// Text is whole lines, each with its newline.
	Text []byte `json:",omitempty"`
}
