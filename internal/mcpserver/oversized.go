package mcpserver

import (
	"encoding/json"
	"maps"
	"slices"
)

// oversizedEnds is how many bytes are kept of each end of a message that is too large.
const oversizedEnds = 2 << 10

// An oversized message is too large to hold, so only its ends are kept. They suffice to
// refuse it by its id, which clients write either before the parameters or after them.
type oversized struct{ head, tail []byte }

func (o *oversized) add(data []byte) {
	o.head = append(o.head, data[:min(len(data), oversizedEnds-len(o.head))]...)
	o.tail = append(o.tail, data[max(len(data)-oversizedEnds, 0):]...)
	o.tail = slices.Delete(o.tail, 0, max(len(o.tail)-oversizedEnds, 0))
}

// envelope returns a JSON object of the message's members that lie wholly within its ends.
// An end that is cut at a comma and given a brace is valid only if that comma is at the top level.
func (o *oversized) envelope() []byte {
	members := map[string]json.RawMessage{}
	addIfValid := func(parts ...[]byte) {
		var found map[string]json.RawMessage
		if json.Unmarshal(slices.Concat(parts...), &found) == nil {
			maps.Copy(members, found)
		}
	}
	for i, b := range o.head {
		if b == ',' {
			addIfValid(o.head[:i], []byte("}"))
		}
	}
	for i, b := range o.tail {
		if b == ',' {
			addIfValid([]byte("{"), o.tail[i+1:])
		}
	}
	data, _ := json.Marshal(members) // Each value has just been parsed.
	return data
}
