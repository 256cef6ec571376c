package api

// NewsHeader asks for a FrameNews ahead of the reply, if there is anything new. It has a
// word SOURCE=SERIAL for the latest News that the client has had from each daemon, or
// else NoNewsYet. A daemon watches no service for a client that does not send it.
const NewsHeader = "Paddock-News"

// NoNewsYet is the NewsHeader of a client that has had none.
const NoNewsYet = "0"

// FrameNews holds a News. It comes only if the call has a NewsHeader.
const FrameNews FrameKind = 'N'

// A NewsRequest is answered by frames of News from every daemon of the home, and then
// by an empty Reply.
type NewsRequest struct {
	// Resume has the ids of services that were live when the client last heard, to be
	// watched again after a connection or a daemon has gone.
	Resume []string `json:",omitempty"`
	// Follow sends News as it happens, until the call is cut off or a daemon goes.
	Follow bool `json:",omitempty"`
}

// News is all that one daemon has for a client beyond what the NewsHeader named.
// Sending it uses nothing up, so a frame may be lost or doubled.
type News struct {
	// Source tells the daemon from all others, past and present.
	Source string `json:"source"`
	// Serial is the highest of the items.
	Serial uint64     `json:"serial"`
	Items  []NewsItem `json:"items"`
}

// A NewsItem is the latest about one service. It replaces any earlier item of that service.
type NewsItem struct {
	// Status is the service's. A service that has no session has only a Name and a Warning.
	Status
	Serial uint64 `json:"serial"`
	// Live means that the service has processes, or is about to again.
	Live bool `json:"live,omitempty"`
	// Event is the serial of the latest end, restart or failure to start, and Question that
	// of the question which the service is asking. Each is 0 if there is none to tell.
	Event    uint64 `json:"event,omitempty"`
	Question uint64 `json:"question,omitempty"`
}

// StatusesOf returns all that a reply of any operation says of how sessions stand. A list
// of all sessions says nothing, because it may be cut short and an end is easily missed in it.
func StatusesOf(reply any) []Status {
	var statuses []Status
	switch reply := reply.(type) {
	case Reply:
		statuses = append(statuses, reply.Status)
		for _, block := range reply.Blocks {
			statuses = append(statuses, block.Status)
		}
	case StackReply:
		for _, service := range reply.Services {
			statuses = append(statuses, service.Status)
		}
	}
	return statuses
}
